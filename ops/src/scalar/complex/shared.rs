//! Complex values in shared memory.

use cubecl::prelude::*;

use super::{Complex, ComplexExpand};
use crate::scalar::real::Real;
use crate::scalar::stored::{load_lanes, store_lanes};

/// An array of complex values that the units of a cube share.
///
/// CubeCL's `Shared` holds only its own primitives, so each value is kept as a vector of two.
#[derive(CubeType)]
pub struct SharedComplex<F: Real> {
    pairs: Shared<[Vector<F, Const<2>>]>,
}

#[cube]
impl<F: Real> SharedComplex<F> {
    /// Declares `len` values, which hold anything until they are written.
    pub fn new(#[comptime] len: usize) -> SharedComplex<F> {
        SharedComplex::<F> { pairs: Shared::new_slice(len) }
    }

    /// The value at `index`.
    pub fn read(&self, index: usize) -> Complex<F> {
        Complex::<F>::from_vector(self.pairs[index])
    }

    /// Sets the value at `index`.
    pub fn write(&mut self, index: usize, value: Complex<F>) {
        self.pairs[index] = value.to_vector::<F>();
    }
}

#[cube]
impl<F: Real> Complex<F> {
    /// Converts a stored pair of parts, of any precision. Only in kernels.
    pub fn from_vector<E: Float>(pair: Vector<E, Const<2>>) -> Complex<F> {
        let parts = load_lanes::<E, Const<2>, F>(pair);
        Complex::<F>::new(parts[0], parts[1])
    }

    /// Rounds to a stored pair of parts, of any precision. Only in kernels.
    pub fn to_vector<E: Float>(self) -> Vector<E, Const<2>> {
        store_lanes::<E, Const<2>, F>(&self.parts(), 0usize)
    }

    /// The real part for zero, and else the imaginary one.
    pub(crate) fn part(self, #[comptime] at: usize) -> F {
        if comptime!(at == 0) { self.re } else { self.im }
    }

    pub(crate) fn parts(self) -> Sequence<F> {
        let mut parts = Sequence::<F>::new();
        parts.push(self.re);
        parts.push(self.im);
        parts
    }
}
