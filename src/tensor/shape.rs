//! Changing the shape.

use argand_backends::stored_shape;
use argand_ops::expr::Kind;
use burn_core::backend::Dispatch;
use burn_core::backend::ops::FloatTensorOps;
use burn_core::tensor::{AsIndex, Shape};

use super::ComplexTensor;
use crate::check;

/// The argument of [`ComplexTensor::reshape`]: an array of `D` integers, or a `Shape`.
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
            Some(shape) if shape.len() == D2 => self.reshaped(&shape),
            _ => panic!("reshape: the shape {dims:?} cannot become {lengths:?}, of rank {D2}"),
        }
    }

    /// Inserts an axis of length one, which becomes axis `dim` of the result.
    #[track_caller]
    pub fn unsqueeze_dim<const D2: usize>(self, dim: impl AsIndex) -> ComplexTensor<D2> {
        assert!(D2 == D + 1, "unsqueeze_dim: rank {D} becomes rank {}, not {D2}", D + 1);
        let mut shape = self.dims().to_vec();
        shape.insert(check::axis("unsqueeze_dim", dim, D2), 1);
        self.reshaped(&shape)
    }

    /// Goes to the backend, since `Tensor::reshape` would read a length of zero as "keep".
    fn reshaped<const D2: usize>(self, shape: &[usize]) -> ComplexTensor<D2> {
        let stored =
            Dispatch::float_reshape(self.pending.into_stored(), stored_shape(shape, Kind::Complex));
        ComplexTensor::from_dispatch("reshape", stored)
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
