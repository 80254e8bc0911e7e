//! Passing numbers between the cubes of one launch.
//!
//! The words start as zeros, and none that is written is zero. So each is its own ready flag, and
//! no fence is needed. The one float that would give zero is a NaN, and becomes another.

use cubecl::prelude::*;
use cubecl::server::Handle;
use cubecl::std::tensor::TensorHandle;

use super::grid::Grid;
use crate::scalar::real::primitives::{from_bits, to_bits, widen};
use crate::{Complex, Real};

/// Room for so many complex numbers.
pub(crate) fn mailboxes<F: Real>(grid: Grid, count: usize) -> Handle {
    TensorHandle::zeros(grid.client, [2 * count], F::elem_type_native()).handle
}

#[cube]
pub(crate) fn post<F: Real>(words: &[Atomic<F::Bits>], at: usize, value: Complex<F>) {
    let parts = value.parts();
    #[unroll]
    for part in 0..2usize {
        let bits = to_bits::<F>(parts[part]) ^ F::MAGNITUDE_MASK;
        words[2 * at + part].store(max(bits, widen::<F>(1u32)));
    }
}

/// A number, and whether it is still missing.
#[cube]
pub(crate) fn poll<F: Real>(words: &[Atomic<F::Bits>], at: usize) -> (Complex<F>, bool) {
    let (re, im) = (words[2 * at].load(), words[2 * at + 1].load());
    let value = Complex::<F>::new(
        from_bits::<F>(re ^ F::MAGNITUDE_MASK),
        from_bits::<F>(im ^ F::MAGNITUDE_MASK),
    );
    (value, min(re, im) == widen::<F>(0u32))
}
