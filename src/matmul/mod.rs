//! Products of matrices and of tensors. Each is a sum over labelled axes.

mod einsum;
mod equation;
pub mod literal;
mod methods;
mod order;

pub use einsum::EinsumOperand;
pub use methods::MatmulTensorExt;

use argand_backends::{Axes, Factor, MatmulMethod, MatmulSpec, dispatch, shape_of};
use argand_ops::expr::Kind;
use burn_core::backend::DispatchTensor;

use crate::check::{self, or_panic};
use crate::pending::Pending;
use crate::{ComplexTensor, TensorOperand};

/// A tensor, and the labels of its axes.
pub(crate) struct Labelled {
    tensor: Pending,
    kind: Kind,
    axes: Axes,
}

impl Labelled {
    /// Gives each axis the next of `labels`, unless it has a length of one and so may broadcast.
    #[track_caller]
    pub(crate) fn new<const D: usize, T: TensorOperand<D>>(
        op: &'static str,
        tensor: T,
        labels: impl IntoIterator<Item = usize>,
    ) -> Self {
        Self::of(tensor.into_pending(op), T::KIND, labels)
    }

    fn of(tensor: Pending, kind: Kind, labels: impl IntoIterator<Item = usize>) -> Self {
        let axis = |(&len, label)| if len == 1 { Vec::new() } else { vec![label] };
        Self { axes: tensor.shape().iter().zip(labels).map(axis).collect(), tensor, kind }
    }

    /// Evaluates it, apart from a conjugate and a window.
    pub(crate) fn into_factor(self) -> (DispatchTensor, Factor) {
        let (tensor, window, is_conjugated) = self.tensor.into_read();
        (tensor, Factor { kind: self.kind, window, axes: self.axes, is_conjugated })
    }

    /// The product with `other`, summed over the labels that `axes` lacks. One of the two is complex.
    #[track_caller]
    pub(crate) fn times(
        self,
        op: &'static str,
        other: Self,
        axes: Axes,
        lens: &[usize],
        method: MatmulMethod,
    ) -> Self {
        self.product(op, other, Factor::plain(Kind::Complex, axes), lens, method)
    }

    /// [`Self::times`], or its real part if the `result` is real and both factors are complex.
    #[track_caller]
    fn product(
        self,
        op: &'static str,
        other: Self,
        result: Factor,
        lens: &[usize],
        method: MatmulMethod,
    ) -> Self {
        let (kind, axes) = (result.kind, result.axes.clone());
        let placement = self.tensor.placement().joined(op, other.tensor.placement()).clone();
        let shape = shape_of(&axes, lens);
        check::limits(op, &shape);
        or_panic(placement.holds(op, &shape, kind));
        or_panic(placement.table.check_method(op, placement.precision, method));

        let mut own = vec![1; lens.len()];
        self.axes.iter().chain(&other.axes).flatten().for_each(|&label| own[label] = lens[label]);
        let [(left, first), (right, second)] = [self, other].map(Self::into_factor);
        let spec = MatmulSpec { lens: own, factors: [first, second], result, method };
        let stored = dispatch(spec, [left, right]);
        Self { tensor: Pending::placed(stored, kind, placement), kind, axes }
    }

    pub(crate) fn into_tensor<const D: usize>(self) -> ComplexTensor<D> {
        ComplexTensor::new(self.tensor)
    }
}

/// An axis for each label. With none, it is one axis of length one, which is Burn's scalar.
pub(crate) fn apart(labels: impl IntoIterator<Item = usize>) -> Axes {
    let axes: Axes = labels.into_iter().map(|label| vec![label]).collect();
    if axes.is_empty() { vec![Vec::new()] } else { axes }
}

/// The batch that two shapes broadcast to, which is what lies before this many last axes of each.
#[track_caller]
pub(crate) fn batch(op: &str, shapes: [&[usize]; 2], last: [usize; 2]) -> Vec<usize> {
    let [a, b] = [0, 1].map(|side| &shapes[side][..shapes[side].len().saturating_sub(last[side])]);
    let fits = |(&a, &b): (&usize, &usize)| a == b || a == 1 || b == 1;
    assert!(
        a.len() == b.len() && a.iter().zip(b).all(fits),
        "{op}: the shapes {:?} and {:?} have the batches {a:?} and {b:?}, which do not broadcast",
        shapes[0],
        shapes[1],
    );
    a.iter().zip(b).map(|(&a, &b)| if a == 1 { b } else { a }).collect()
}

/// The axes that meet in a product must be equally long.
#[track_caller]
pub(crate) fn check_inner(op: &str, [a, b]: [&[usize]; 2], [first, second]: [usize; 2]) {
    assert!(
        a[first] == b[second],
        "{op}: axis {first} of {a:?} has the length {}, but axis {second} of {b:?} has {}",
        a[first],
        b[second],
    );
}
