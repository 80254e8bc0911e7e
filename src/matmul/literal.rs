//! The `einsum!` macro, which reads the rank of the result from its equation.

use super::EinsumOperand;
use crate::ComplexTensor;

/// [`ComplexTensor::einsum`] of complex or real tensors, or references to them, without their `into`.
///
/// The equation is a literal. If its output follows `->` and has no `...`, the rank needs no annotation.
///
/// ```
/// # use burn::tensor::{Device, Tensor};
/// # use burn_argand::{Complex, ComplexTensor, einsum};
/// # let device = Device::flex();
/// let matrix = ComplexTensor::<2>::full([2, 3], Complex::new(0.0, 1.0), &device);
/// let product = einsum!("ij,j->i", &matrix, Tensor::<1>::ones([3], &device));
/// assert_eq!(product.into_data().to_vec::<f32>(), [Complex::new(0.0, 3.0); 2]);
/// ```
#[macro_export]
macro_rules! einsum {
    ($equation:literal, $($operand:expr),+ $(,)?) => {
        $crate::__einsum::run::<{ $crate::__einsum::rank($equation) }, _>(
            $equation,
            [$($crate::EinsumOperand::from($operand)),+],
        )
    };
}

/// What an equation says of its rank, which is zero if that takes the operands.
pub struct Output<const RANK: usize>;

/// Leaves the compiler one choice of `D`, where the equation does.
#[diagnostic::on_unimplemented(message = "the equation's result, `{Self}`, cannot have rank {D}")]
pub trait HasRank<const D: usize> {}

impl<const D: usize> HasRank<D> for Output<0> {}

macro_rules! known {
    ($($rank:literal),*) => {$(
        impl HasRank<$rank> for Output<$rank> {}
    )*};
}

known!(1, 2, 3, 4, 5, 6, 7, 8);

/// The parameter of [`Output`]. A scalar has the shape `[1]`.
pub const fn rank(equation: &str) -> usize {
    let (mut rest, mut labels) = (equation.as_bytes(), 0);
    while let [before @ .., last] = rest {
        match last {
            b'>' => return if labels == 0 { 1 } else { labels },
            b'.' => break,
            _ => labels += last.is_ascii_alphabetic() as usize,
        }
        rest = before;
    }
    0
}

/// What the macro calls.
#[track_caller]
pub fn run<const RANK: usize, const D: usize>(
    equation: &str,
    operands: impl IntoIterator<Item = EinsumOperand>,
) -> ComplexTensor<D>
where
    Output<RANK>: HasRank<D>,
{
    ComplexTensor::einsum(equation, operands)
}
