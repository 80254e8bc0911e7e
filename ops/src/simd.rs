//! The host's vector instructions, which are chosen at run time.

use crate::Real;

/// Runs `work`, which must be inlined, with AVX2 and fma if the processor has them.
///
/// Baseline x86-64 would call a function for each fma. On 64-bit ARM, NEON is part of the baseline. The
/// compiler rounds alike with every instruction set, so results keep their bits.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        return simd.vectorize(work);
    }
    work()
}

/// The pairwise sums of the even `lanes`, and of the odd ones.
#[inline(always)]
pub fn even_and_odd_sums<F: Real>(lanes: [F; 32]) -> [F; 2] {
    let eight: [F; 8] =
        core::array::from_fn(|at| (lanes[at] + lanes[at + 8]) + (lanes[at + 16] + lanes[at + 24]));
    // Otherwise the compiler shapes the caller's loop for the scalar additions that follow.
    let eight = core::hint::black_box(eight);
    [(eight[0] + eight[4]) + (eight[2] + eight[6]), (eight[1] + eight[5]) + (eight[3] + eight[7])]
}
