//! Arithmetic that rounds exactly where it is written, whatever compiles it.
//!
//! The host, CUDA and the CPU runtime keep the order of operations and have a true fma, so there
//! these cost one instruction each. So they do in WGSL on NVIDIA's Vulkan driver, which reorders sums
//! but leaves an fma alone. Any other compiler is taken to reorder sums, and to round the product in an
//! fma as Mesa's does: every result is pinned, and exact products are built by hand.

use cubecl::prelude::*;

use super::compiler::Compiler;
use super::{Real, bits::*, per_format, primitives::*};

/// Defines methods of `F`, and those of its expansion that `#[cube]` code turns calls into.
macro_rules! methods {
    ($($(#[$doc:meta])* fn $name:ident / $expand:ident($a:ident $(, $arg:ident)*) {
        host: $host:expr,
        kernel: |$scope:ident| $kernel:expr $(,)?
    })*) => {
        pub(crate) trait Rounded: Real {$(
            $(#[$doc])*
            #[inline(always)]
            fn $name(self $(, $arg: Self)*) -> Self {
                let $a = self;
                $host
            }
        )*}

        impl<F: Real> Rounded for F {}

        pub(crate) trait RoundedExpand: Sized {
            $(fn $expand(self, scope: &Scope $(, $arg: Self)*) -> Self;)*
        }

        impl<F: Real> RoundedExpand for NativeExpand<F> {$(
            fn $expand(self, $scope: &Scope $(, $arg: Self)*) -> Self {
                let $a = self;
                $kernel
            }
        )*}
    };
}

methods! {
    fn plus / __expand_plus_method(a, b) {
        host: a + b,
        kernel: |scope| match Compiler::of(scope) {
            Compiler::KeepsFma => fma::expand(scope, a, pin::expand::<F>(scope, constant::expand(scope, 1.0)), b),
            _ => fixed::<F>(scope, a.__expand_add_method(scope, b)),
        },
    }
    fn minus / __expand_minus_method(a, b) {
        host: a - b,
        kernel: |scope| match Compiler::of(scope) {
            Compiler::KeepsFma => fma::expand(scope, b, pin::expand::<F>(scope, constant::expand(scope, -1.0)), a),
            _ => fixed::<F>(scope, a.__expand_sub_method(scope, b)),
        },
    }
    /// CubeCL and CUDA would contract a plain product into the sum that uses it, but not an fma.
    fn times / __expand_times_method(a, b) {
        host: a * b,
        kernel: |scope| match Compiler::of(scope) {
            Compiler::Reorders => fixed::<F>(scope, a.__expand_mul_method(scope, b)),
            _ => fma::expand(scope, a, b, negative_zero::expand::<F>(scope)),
        },
    }
    fn over / __expand_over_method(a, b) {
        host: a / b,
        kernel: |scope| fixed::<F>(scope, a.__expand_div_method(scope, b)),
    }
    fn root / __expand_root_method(a) {
        host: a.host_sqrt(),
        kernel: |scope| fixed::<F>(scope, F::__expand_sqrt(scope, a)),
    }
    /// `self * b + c`, in which a shader may round the product.
    fn times_plus / __expand_times_plus_method(a, b, c) {
        host: a.host_fma(b, c),
        kernel: |scope| match Compiler::of(scope) {
            Compiler::Reorders => fixed::<F>(scope, fma::expand(scope, a, b, c)),
            _ => fma::expand(scope, a, b, c),
        },
    }
    /// `self * b + c`, with all its digits everywhere if the terms cancel. The factors must be far
    /// from overflow.
    fn exactly_times_plus / __expand_exactly_times_plus_method(a, b, c) {
        host: a.host_fma(b, c),
        kernel: |scope| match Compiler::of(scope) {
            Compiler::Reorders => fixed::<F>(scope, without_fma::expand::<F>(scope, a, b, c)),
            _ => fma::expand(scope, a, b, c),
        },
    }
}

/// A `result` that the compiler cannot rearrange with what follows.
fn fixed<F: Real>(scope: &Scope, result: NativeExpand<F>) -> NativeExpand<F> {
    if is_strict(scope) { result } else { pin::expand::<F>(scope, result) }
}

fn is_strict(scope: &Scope) -> bool {
    Compiler::of(scope) == Compiler::Strict
}

primitive! {
    fn round_even<F>(x: F) -> F {
        host: x.host_round_even(),
        kernel: |scope| if misrounds::<F>(scope) {
            round_by_adding::expand::<F>(scope, x)
        } else {
            F::__expand_round(scope, x)
        },
    }
}

/// Whether the kernel is in `f64` for a software driver. On a processor without AVX-512, the `round`
/// of Mesa's takes ties toward zero and leaves numbers past 2^24 as they are.
fn misrounds<F: Real>(scope: &Scope) -> bool {
    let has_no_card = (scope.state().device_properties.as_ref())
        .is_some_and(|device| device.identity.physical.is_none());
    size_of::<F>() == 8 && has_no_card && !is_strict(scope)
}

/// The nearest integer, halves to even. Adding 2^FRACTION pushes the fraction out.
#[cube]
fn round_by_adding<F: Real>(x: F) -> F {
    let first_whole = comptime!(2f64.powi(F::FRACTION));
    let shift = constant::<F>(first_whole);
    let whole = magnitude::<F>(x).plus(shift).minus(shift);
    select(is_below::<F>(x, first_whole), copy_sign::<F>(whole, x), x)
}

/// Whether a subnormal on the way to a result may turn to zero, as on NVIDIA's Vulkan driver.
#[inline(always)]
pub(crate) fn may_flush() -> bool {
    false
}

pub(crate) mod may_flush {
    use super::*;

    pub(crate) fn expand(scope: &Scope) -> NativeExpand<bool> {
        (!is_strict(scope)).into()
    }
}

/// `x` as two terms, each of half its digits.
#[cube]
fn halves<F: Real>(x: F) -> (F, F) {
    let dropped = widen::<F>(comptime!(F::FRACTION as u32 / 2 + 1));
    let half_unit = widen::<F>(comptime!(1u32 << (F::FRACTION / 2)));
    let high = from_bits::<F>(((to_bits::<F>(x) + half_unit) >> dropped) << dropped);
    (high, x.minus(high))
}

/// `a * b + c` by Dekker's exact product.
#[cube]
fn without_fma<F: Real>(a: F, b: F, c: F) -> F {
    let rounded = a.times(b);
    let (a_high, a_low) = halves::<F>(a);
    let (b_high, b_low) = halves::<F>(b);
    let first = a_high.times_plus(b_low, a_high.times_plus(b_high, -rounded));
    let error = a_low.times_plus(b_low, a_low.times_plus(b_high, first));
    // Where partial products underflow or are flushed, their sum can be more than a rounding error.
    let raised = error * constant::<F>(comptime!(2f64.powi(F::FRACTION + 1)));
    let is_noise = magnitude_bits::<F>(raised) > magnitude_bits::<F>(rounded);
    rounded.plus(c).plus(select(is_noise, F::new(0.0), error))
}

/// The integer nearest to `x * factor`, as a float and in two's complement. It must be below 2^22.
#[cube]
#[inline]
pub(crate) fn nearest_multiple<F: Real>(x: F, #[comptime] factor: f64) -> (F, u32) {
    // Adding 1.5 * 2^FRACTION pushes the fraction out and leaves the integer in the low bits.
    let shift = constant::<F>(comptime!(1.5 * (1u64 << F::FRACTION) as f64));
    let shifted = x.times_plus(constant::<F>(factor), shift);
    let low = narrow::<F>(to_bits::<F>(shifted));
    let offset = comptime!(per_format::<F, u32>(0x4b40_0000, 0).wrapping_neg());
    (shifted.minus(shift), wrapping_add(low, offset))
}
