//! Choosing the host's vector instructions at run time.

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
