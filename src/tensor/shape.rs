//! Changing the shape, with the elements in the same order.

use burn_core::tensor::{AsIndex, Shape};

use super::ComplexTensor;
use crate::check;

/// The argument of [`ComplexTensor::reshape`] and [`ComplexTensor::expand`]: an array of `D` integers, or a `Shape`.
pub trait ReshapeArgs<const D: usize>: sealed::Lengths {}

mod sealed {
    pub trait Lengths {
        fn lengths(&self) -> Vec<isize>;
    }
}

impl<I: AsIndex, const D: usize> ReshapeArgs<D> for [I; D] {}
impl<I: AsIndex, const D: usize> sealed::Lengths for [I; D] {
    fn lengths(&self) -> Vec<isize> {
        self.iter().map(|len| len.as_index()).collect()
    }
}

impl<const D: usize> ReshapeArgs<D> for Shape {}
impl sealed::Lengths for Shape {
    fn lengths(&self) -> Vec<isize> {
        self.iter().map(|len| len.as_index()).collect()
    }
}

impl<const D: usize> ComplexTensor<D> {
    /// The same elements in another shape.
    ///
    /// One length may be -1, to be inferred. As in Burn, 0 keeps the length of that axis, except
    /// in an empty tensor, where it means zero.
    #[track_caller]
    pub fn reshape<const D2: usize, S: ReshapeArgs<D2>>(self, shape: S) -> ComplexTensor<D2> {
        let (dims, lengths) = (self.dims(), shape.lengths());
        match resolve(&dims, &lengths) {
            Some(shape) if shape.len() == D2 => self.reshaped("reshape", &shape),
            _ => panic!("reshape: the shape {dims:?} cannot become {lengths:?}, of rank {D2}"),
        }
    }

    /// Merges the axes from `start_dim` to `end_dim`, both included.
    #[track_caller]
    pub fn flatten<const D2: usize>(
        self,
        start_dim: impl AsIndex,
        end_dim: impl AsIndex,
    ) -> ComplexTensor<D2> {
        let (start, end) =
            (check::axis("flatten", start_dim, D), check::axis("flatten", end_dim, D));
        assert!(start <= end, "flatten: the first axis, {start}, comes after the last, {end}");
        let dims = self.dims();
        let merged = dims[start..=end].iter().product();
        self.reshaped("flatten", &[&dims[..start], &[merged], &dims[end + 1..]].concat())
    }

    /// Removes every axis of length one.
    #[track_caller]
    pub fn squeeze<const D2: usize>(self) -> ComplexTensor<D2> {
        let mut shape = self.dims().to_vec();
        shape.retain(|&len| len != 1);
        self.reshaped("squeeze", &shape)
    }

    /// Removes an axis of length one.
    #[track_caller]
    pub fn squeeze_dim<const D2: usize>(self, dim: impl AsIndex) -> ComplexTensor<D2> {
        self.without_axes("squeeze_dim", &[dim])
    }

    /// Removes these axes of length one. As in Burn, an empty list means all of them.
    #[track_caller]
    pub fn squeeze_dims<const D2: usize>(self, dims: &[impl AsIndex]) -> ComplexTensor<D2> {
        if dims.is_empty() { self.squeeze() } else { self.without_axes("squeeze_dims", dims) }
    }

    /// Puts axes of length one in front, up to rank `D2`.
    #[track_caller]
    pub fn unsqueeze<const D2: usize>(self) -> ComplexTensor<D2> {
        let shape = [&vec![1; D2.saturating_sub(D)], self.pending.shape()].concat();
        self.reshaped("unsqueeze", &shape)
    }

    /// Inserts an axis of length one, which becomes axis `dim` of the result.
    #[track_caller]
    pub fn unsqueeze_dim<const D2: usize>(self, dim: impl AsIndex) -> ComplexTensor<D2> {
        let axis = check::axis("unsqueeze_dim", dim, D + 1);
        self.with_axes("unsqueeze_dim", vec![axis])
    }

    /// Inserts axes of length one, which become these axes of the result.
    ///
    /// As in Burn, each negative axis counts back from before the negative ones that precede it, so
    /// `[-1, -1]` are the last two, and an axis that is taken moves on to the next.
    #[track_caller]
    pub fn unsqueeze_dims<const D2: usize>(self, dims: &[impl AsIndex]) -> ComplexTensor<D2> {
        let (mut rank, mut axes) = (D + dims.len(), Vec::new());
        for &dim in dims {
            let is_negative = dim.as_index() < 0;
            axes.push(check::axis(
                "unsqueeze_dims",
                dim,
                if is_negative { rank } else { D + dims.len() },
            ));
            rank -= usize::from(is_negative);
        }
        self.with_axes("unsqueeze_dims", axes)
    }

    #[track_caller]
    pub(super) fn with_axes<const D2: usize>(
        self,
        op: &'static str,
        mut axes: Vec<usize>,
    ) -> ComplexTensor<D2> {
        let mut shape = self.dims().to_vec();
        axes.sort_unstable();
        for &axis in &axes {
            assert!(axis <= shape.len(), "{op}: the new axes {axes:?} do not fit rank {D2}");
            shape.insert(axis, 1);
        }
        self.reshaped(op, &shape)
    }

    #[track_caller]
    pub(super) fn without_axes<const D2: usize>(
        self,
        op: &'static str,
        dims: &[impl AsIndex],
    ) -> ComplexTensor<D2> {
        let (axes, own) = (check::axes(op, dims, D), self.dims());
        for &axis in &axes {
            assert!(own[axis] == 1, "{op}: axis {axis} of {own:?} does not have a length of 1");
        }
        let kept = (0..D).filter(|axis| !axes.contains(axis)).map(|axis| own[axis]);
        let kept: Vec<_> = kept.collect();
        self.reshaped(op, if kept.is_empty() && D2 == 1 { &[1] } else { &kept })
    }

    #[track_caller]
    pub(crate) fn reshaped<const D2: usize>(
        self,
        op: &'static str,
        shape: &[usize],
    ) -> ComplexTensor<D2> {
        check::rank(op, shape, D2);
        ComplexTensor::from_storage(op, self.into_storage().reshape(shape))
    }
}

/// The shape that `lengths` asks for, if it has as many elements as `dims`.
fn resolve(dims: &[usize], lengths: &[isize]) -> Option<Vec<usize>> {
    let count: usize = dims.iter().product();
    let mut inferred = None;
    let mut shape = Vec::new();
    for (axis, &len) in lengths.iter().enumerate() {
        shape.push(match len {
            -1 if inferred.replace(axis).is_none() => 1,
            0 if count > 0 => *dims.get(axis)?,
            _ => usize::try_from(len).ok()?,
        });
    }
    let known = shape.iter().try_fold(1usize, |known, &len| known.checked_mul(len))?;
    if let Some(axis) = inferred {
        shape[axis] = count.checked_div(known)?;
    }
    (shape.iter().product::<usize>() == count).then_some(shape)
}
