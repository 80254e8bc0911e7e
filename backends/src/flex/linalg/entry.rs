//! What an entry of a matrix is on the host: one complex number, or one of each of several matrices.

use argand_ops::Complex;
use argand_ops::plan::matmul::RUN;
use bytemuck::Zeroable;

use crate::flex::storage;

/// The types that matrices are factorised in.
pub(super) trait Float: storage::Float {
    /// The standard library's `mul_add`.
    fn fused(self, factor: Self, addend: Self) -> Self;

    /// Exchanges them if the `mask` is all ones. Compilers vectorise this better than a choice.
    fn swap_if(&mut self, other: &mut Self, mask: i32);
}

macro_rules! float {
    ($($type:ty: $bits:ty),*) => {$(
        impl Float for $type {
            #[inline(always)]
            fn fused(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }

            #[inline(always)]
            fn swap_if(&mut self, other: &mut Self, mask: i32) {
                let change = (self.to_bits() ^ other.to_bits()) & mask as $bits;
                *self = Self::from_bits(self.to_bits() ^ change);
                *other = Self::from_bits(other.to_bits() ^ change);
            }
        }
    )*};
}
float!(f32: u32, f64: u64);

/// The entry of one matrix, as `faer` takes it.
pub(super) type Scalar<F> = num_complex::Complex<F>;

/// So many matrices fill the lanes of AVX2 in `f32`.
pub(super) const LANES: usize = 8;

/// All ones or zero, for each lane.
pub(super) type Masks = [i32; LANES];

#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Lanes<F> {
    re: [F; LANES],
    im: [F; LANES],
}

/// Everything is inlined into a caller that is compiled for the processor's vectors.
pub(super) trait Entry: Copy + Send + Sync {
    type Part: Float;
    const LANES: usize;

    fn zero() -> Self;
    fn get(&self, lane: usize) -> Complex<Self::Part>;
    fn set(&mut self, lane: usize, value: Complex<Self::Part>);

    #[inline(always)]
    fn from_fn(value: impl Fn(usize) -> Complex<Self::Part>) -> Self {
        let mut entry = Self::zero();
        for lane in 0..Self::LANES {
            entry.set(lane, value(lane));
        }
        entry
    }

    #[inline(always)]
    fn splat(re: f64) -> Self {
        Self::from_fn(|_| Complex::from_real(faer::traits::math_utils::from_f64(re)))
    }

    /// Exchanges the lanes whose mask is all ones with those of `other`.
    fn swap_where(&mut self, other: &mut Self, masks: &Masks);

    /// `self + a * b`.
    #[inline(always)]
    fn plus_product(self, a: Self, b: Self) -> Self {
        Self::from_fn(
            #[inline(always)]
            |lane| {
                let (z, a, b) = (self.get(lane), a.get(lane), b.get(lane));
                Complex::new(
                    (-a.im).fused(b.im, a.re.fused(b.re, z.re)),
                    a.im.fused(b.re, a.re.fused(b.im, z.im)),
                )
            },
        )
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Self::zero().plus_product(self, other)
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self::from_fn(|lane| {
            Complex::new(
                self.get(lane).re + other.get(lane).re,
                self.get(lane).im + other.get(lane).im,
            )
        })
    }

    /// Multiplies by the real part of `other`.
    #[inline(always)]
    fn scaled(self, other: Self) -> Self {
        Self::from_fn(|lane| {
            Complex::new(
                self.get(lane).re * other.get(lane).re,
                self.get(lane).im * other.get(lane).re,
            )
        })
    }

    #[inline(always)]
    fn conj(self) -> Self {
        Self::from_fn(|lane| Complex::new(self.get(lane).re, -self.get(lane).im))
    }

    #[inline(always)]
    fn negated(self) -> Self {
        Self::from_fn(|lane| Complex::new(-self.get(lane).re, -self.get(lane).im))
    }
}

impl<F: Float> Entry for Scalar<F> {
    type Part = F;
    const LANES: usize = 1;

    #[inline(always)]
    fn zero() -> Self {
        Self::new(Zeroable::zeroed(), Zeroable::zeroed())
    }

    #[inline(always)]
    fn get(&self, _: usize) -> Complex<F> {
        Complex::new(self.re, self.im)
    }

    #[inline(always)]
    fn set(&mut self, _: usize, value: Complex<F>) {
        *self = Self::new(value.re, value.im);
    }

    #[inline(always)]
    fn swap_where(&mut self, other: &mut Self, masks: &Masks) {
        if masks[0] != 0 {
            core::mem::swap(self, other);
        }
    }
}

impl<F: Float> Entry for Lanes<F> {
    type Part = F;
    const LANES: usize = LANES;

    #[inline(always)]
    fn zero() -> Self {
        Self { re: [Zeroable::zeroed(); LANES], im: [Zeroable::zeroed(); LANES] }
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> Complex<F> {
        Complex::new(self.re[lane], self.im[lane])
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, value: Complex<F>) {
        (self.re[lane], self.im[lane]) = (value.re, value.im);
    }

    #[inline(always)]
    fn swap_where(&mut self, other: &mut Self, masks: &Masks) {
        for (own, others) in [(&mut self.re, &mut other.re), (&mut self.im, &mut other.im)] {
            for lane in 0..LANES {
                own[lane].swap_if(&mut others[lane], masks[lane]);
            }
        }
    }
}

/// `target -= factor * source`.
#[inline(always)]
pub(super) fn subtract_multiple<E: Entry>(target: &mut [E], factor: E, source: &[E]) {
    let factor = factor.negated();
    for (target, &source) in target.iter_mut().zip(source) {
        *target = target.plus_product(factor, source);
    }
}

/// The sum of `conj(a) * b`, in runs, so that its error hardly grows with its length.
#[inline(always)]
pub(super) fn dot<E: Entry>(a: &[E], b: &[E]) -> E {
    const SUMS: usize = 8;
    let mut total = E::zero();
    for (a, b) in a.chunks(SUMS * RUN).zip(b.chunks(SUMS * RUN)) {
        let mut run = E::zero();
        // One matrix fills a vector with independent sums.
        let whole = if E::LANES == 1 { a.len() / SUMS * SUMS } else { 0 };
        if whole > 0 {
            let mut sums = [E::zero(); SUMS];
            for (a, b) in a.as_chunks::<SUMS>().0.iter().zip(b.as_chunks::<SUMS>().0) {
                for at in 0..SUMS {
                    sums[at] = sums[at].plus_product(a[at].conj(), b[at]);
                }
            }
            run = sums.into_iter().fold(run, E::plus);
        }
        for (a, &b) in a[whole..].iter().zip(&b[whole..]) {
            run = run.plus_product(a.conj(), b);
        }
        total = total.plus(run);
    }
    total
}
