//! SIMD packets of complex values, with the plain arithmetic of an FFT.
//!
//! [`Complex`] guards each op against overflow and pins its rounding. Here compilers may contract,
//! and the error is bounded for a line as a whole.

use cubecl::prelude::*;

use crate::{Complex, Real};

/// An element of each of `N` lines. On a GPU, `N` is one.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub(super) struct Packet<F: Real, N: Size> {
    pub(super) re: Vector<F, N>,
    pub(super) im: Vector<F, N>,
}

pub(super) type Packets<F, N> = Sequence<Packet<F, N>>;

#[cube]
impl<F: Real, N: Size> Packet<F, N> {
    pub(super) fn new(re: Vector<F, N>, im: Vector<F, N>) -> Packet<F, N> {
        Packet::<F, N> { re, im }
    }

    pub(super) fn splat(value: Complex<F>) -> Packet<F, N> {
        Packet::<F, N>::new(Vector::<F, N>::new(value.re), Vector::<F, N>::new(value.im))
    }

    pub(super) fn lane(self, #[comptime] lane: usize) -> Complex<F> {
        Complex::<F>::new(self.re.extract(lane), self.im.extract(lane))
    }

    pub(super) fn plus(self, other: Packet<F, N>) -> Packet<F, N> {
        Packet::<F, N>::new(self.re + other.re, self.im + other.im)
    }

    pub(super) fn minus(self, other: Packet<F, N>) -> Packet<F, N> {
        Packet::<F, N>::new(self.re - other.re, self.im - other.im)
    }

    pub(super) fn times(self, other: Packet<F, N>) -> Packet<F, N> {
        Packet::<F, N>::new(
            fma(self.re, other.re, -(self.im * other.im)),
            fma(self.re, other.im, self.im * other.re),
        )
    }

    pub(super) fn scaled(self, factor: F) -> Packet<F, N> {
        let factor = Vector::<F, N>::new(factor);
        Packet::<F, N>::new(self.re * factor, self.im * factor)
    }

    pub(super) fn plus_scaled(self, other: Packet<F, N>, factor: F) -> Packet<F, N> {
        let factor = Vector::<F, N>::new(factor);
        Packet::<F, N>::new(fma(other.re, factor, self.re), fma(other.im, factor, self.im))
    }

    pub(super) fn conj(self) -> Packet<F, N> {
        Packet::<F, N>::new(self.re, -self.im)
    }

    pub(super) fn times_minus_i(self) -> Packet<F, N> {
        Packet::<F, N>::new(self.im, -self.re)
    }
}

/// Lets a kernel copy a value out of a `Sequence`.
impl<F: Real, N: Size> DerefExpand for PacketExpand<F, N> {
    type Target = Self;

    fn __expand_deref_method(&self, scope: &Scope) -> Self {
        Self { re: self.re.__expand_deref_method(scope), im: self.im.__expand_deref_method(scope) }
    }
}

/// Makes a packet of every `N` elements.
#[cube]
pub(super) fn packed<F: Real, N: Size>(elements: &Sequence<Complex<F>>) -> Packets<F, N> {
    let (count, lanes) = (elements.len(), N::value());
    let mut values = Sequence::new();
    #[unroll]
    for at in 0..comptime!(count / lanes) {
        let mut re = Vector::<F, N>::empty();
        let mut im = Vector::<F, N>::empty();
        #[unroll]
        for lane in 0..lanes {
            let element = elements[comptime!(at * lanes + lane)];
            re.insert(lane, element.re);
            im.insert(lane, element.im);
        }
        values.push(Packet::<F, N>::new(re, im));
    }
    values
}

/// The products of each pair, as far as `b` goes.
#[cube]
pub(super) fn products<F: Real, N: Size>(a: &Packets<F, N>, b: &Packets<F, N>) -> Packets<F, N> {
    let mut products = Sequence::new();
    #[unroll]
    for at in 0..b.len() {
        products.push(a[at].times(b[at]));
    }
    products
}

#[cube]
pub(super) fn conjugates<F: Real, N: Size>(values: &Packets<F, N>) -> Packets<F, N> {
    let mut conjugates = Sequence::new();
    #[unroll]
    for at in 0..values.len() {
        conjugates.push(values[at].conj());
    }
    conjugates
}

#[cube]
pub(super) fn single<T: CubeType>(item: T) -> Sequence<T> {
    let mut sequence = Sequence::<T>::new();
    sequence.push(item);
    sequence
}
