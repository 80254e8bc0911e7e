//! The products of two tensors.

use argand_backends::{Factor, MatmulMethod};
use argand_ops::expr::Kind;
use burn_core::tensor::{AsIndex, Tensor};

use super::{Labelled, apart, batch, check_inner};
use crate::{ComplexTensor, MatmulOptions, TensorOperand, check};

impl<const D: usize> ComplexTensor<D> {
    /// Multiplies the matrices in the last two axes: `[.., m, k]` times `[.., k, n]` is `[.., m, n]`.
    /// The other axes broadcast.
    ///
    /// `other` may be real, at half the cost. A transposed, sliced or conjugated operand is read
    /// where it lies. Half precisions add up in `f32`.
    #[doc(alias = "mm", alias = "bmm")]
    #[track_caller]
    pub fn matmul(self, other: impl TensorOperand<D>) -> Self {
        self.matmul_with(other, MatmulOptions::new())
    }

    /// [`Self::matmul`] with options.
    #[track_caller]
    pub fn matmul_with(self, other: impl TensorOperand<D>, options: MatmulOptions) -> Self {
        matmul("matmul", self, other, Kind::Complex, options.method).into_tensor()
    }

    /// The real part of [`Self::matmul`], at half the cost.
    #[track_caller]
    pub fn real_of_matmul(self, other: Self) -> Tensor<D> {
        let product = matmul("real_of_matmul", self, other, Kind::Real, MatmulMethod::default());
        Tensor::from_dispatch(product.tensor.into_stored())
    }

    /// The Kronecker product: a copy of `other` for each element, which multiplies it. Along every
    /// axis, the length is the product of the two.
    #[track_caller]
    pub fn kron(self, other: impl TensorOperand<D>) -> Self {
        let (op, lens) = ("kron", [self.dims(), other.lengths()].concat());
        let axes = (0..D).map(|axis| vec![axis, D + axis]).collect();
        let other = Labelled::new(op, other, D..2 * D);
        Labelled::new(op, self, 0..D)
            .times(op, other, axes, &lens, MatmulMethod::default())
            .into_tensor()
    }

    /// The cross product along `dim`, which has a length of 3. Neither is conjugated, and the other axes broadcast.
    #[track_caller]
    pub fn cross(self, other: impl TensorOperand<D>, dim: impl AsIndex) -> Self {
        let (op, own, others) = ("cross", self.dims(), other.lengths());
        let axis = check::axis(op, dim, D);
        assert!(
            [own[axis], others[axis]] == [3; 2],
            "{op}: axis {axis} of {own:?} and of {others:?} must have a length of 3"
        );
        check::broadcast(op, &own, &others);
        let other = other.into_complex(op);
        let term = |shift: isize| {
            self.clone().roll_dim(-shift, axis) * other.clone().roll_dim(shift, axis)
        };
        term(1) - term(-1)
    }

    /// Sums the products along each of `dims` and the matching one of `other_dims`.
    ///
    /// The result has the remaining axes of `self`, and then those of `other`. If there are none,
    /// its shape is `[1]`.
    #[track_caller]
    pub fn tensordot<const D2: usize, const R: usize>(
        self,
        other: impl TensorOperand<D2>,
        dims: &[impl AsIndex],
        other_dims: &[impl AsIndex],
    ) -> ComplexTensor<R> {
        let (op, own, others) = ("tensordot", self.dims(), other.lengths());
        assert!(
            dims.len() == other_dims.len(),
            "{op}: the axes {dims:?} and {other_dims:?} do not pair up"
        );
        let summed = check::axes(op, dims, D);
        let mut labels: Vec<usize> = (D..D + D2).collect();
        for (&axis, partner) in summed.iter().zip(check::axes(op, other_dims, D2)) {
            check_inner(op, [&own, &others], [axis, partner]);
            labels[partner] = axis;
        }
        let axes = apart((0..D).chain(labels.clone()).filter(|label| !summed.contains(label)));
        let lens = [own.as_slice(), &others].concat();
        check::rank(op, &argand_backends::shape_of(&axes, &lens), R);
        let other = Labelled::new(op, other, labels);
        Labelled::new(op, self, 0..D)
            .times(op, other, axes, &lens, MatmulMethod::default())
            .into_tensor()
    }
}

/// The product of a real tensor and a complex one.
pub trait MatmulTensorExt<const D: usize>: TensorOperand<D> + crate::RealTensorExt<D> {
    /// [`ComplexTensor::matmul`] with a real left factor, at half the cost.
    #[track_caller]
    fn matmul_complex(self, other: ComplexTensor<D>) -> ComplexTensor<D> {
        self.matmul_complex_with(other, MatmulOptions::new())
    }

    /// [`Self::matmul_complex`] with options.
    #[track_caller]
    fn matmul_complex_with(
        self,
        other: ComplexTensor<D>,
        options: MatmulOptions,
    ) -> ComplexTensor<D> {
        matmul("matmul_complex", self, other, Kind::Complex, options.method).into_tensor()
    }
}

impl<const D: usize> MatmulTensorExt<D> for Tensor<D> {}

#[track_caller]
fn matmul<const D: usize>(
    op: &'static str,
    left: impl TensorOperand<D>,
    right: impl TensorOperand<D>,
    kind: Kind,
    method: MatmulMethod,
) -> Labelled {
    let (a, b) = (left.lengths(), right.lengths());
    let ([rows, inner], [_, columns]) = (check::matrices(op, &a), check::matrices(op, &b));
    check_inner(op, [&a, &b], [D - 1, D - 2]);
    let lens = [batch(op, [&a, &b], [2, 2]), vec![rows, columns, inner]].concat();
    let left = Labelled::new(op, left, (0..D - 1).chain([D]));
    let right = Labelled::new(op, right, (0..D - 2).chain([D, D - 1]));
    left.product(op, right, Factor::plain(kind, apart(0..D)), &lens, method)
}
