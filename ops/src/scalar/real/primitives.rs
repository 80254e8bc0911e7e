//! The few operations whose host body differs from their kernel expansion.

use cubecl::ir::{ContextExt, OpInserter, pliron::value::Value};
use cubecl::prelude::*;

use super::Real;

/// Defines a function and the module of the same name that `#[cube]` code expands calls into.
macro_rules! primitive {
    ($(#[$doc:meta])* fn $name:ident$(<$float:ident>)?($($arg:ident: $type:ty),*) -> $out:ty {
        host: $host:expr,
        kernel: |$scope:ident| $kernel:expr $(,)?
    }) => {
        $(#[$doc])*
        #[inline(always)]
        pub(crate) fn $name$(<$float: Real>)?($($arg: $type),*) -> $out {
            $host
        }

        pub(crate) mod $name {
            use super::*;

            pub(crate) fn expand$(<$float: Real>)?(
                $scope: &Scope,
                $($arg: NativeExpand<$type>),*
            ) -> NativeExpand<$out> {
                $kernel
            }
        }
    };
}
pub(super) use primitive;

primitive! {
    fn round_down<F>(x: F) -> F {
        host: x.host_floor(),
        kernel: |scope| F::__expand_floor(scope, x),
    }
}

primitive! {
    /// `a * b + c`, which unlike `times_plus` leaves a shader's compiler a free hand.
    fn multiply_add<F>(a: F, b: F, c: F) -> F {
        host: a.host_fma(b, c),
        kernel: |scope| fma::expand(scope, a, b, c),
    }
}

primitive! {
    fn to_bits<F>(x: F) -> F::Bits {
        host: x.host_to_bits(),
        kernel: |scope| F::Bits::__expand_reinterpret(scope, x),
    }
}

primitive! {
    fn from_bits<F>(bits: F::Bits) -> F {
        host: F::host_from_bits(bits),
        kernel: |scope| F::__expand_reinterpret(scope, bits),
    }
}

primitive! {
    fn widen<F>(word: u32) -> F::Bits {
        host: F::host_widen(word),
        kernel: |scope| F::Bits::__expand_cast_from(scope, word),
    }
}

primitive! {
    /// The low 32 bits.
    fn narrow<F>(bits: F::Bits) -> u32 {
        host: F::host_narrow(bits),
        kernel: |scope| u32::__expand_cast_from(scope, bits),
    }
}

primitive! {
    /// The float nearest to a word's value.
    fn from_word<F>(word: u32) -> F {
        host: F::host_from(i64::from(word)),
        kernel: |scope| F::__expand_cast_from(scope, word),
    }
}

primitive! {
    fn from_int<F>(n: i32) -> F {
        host: F::host_from(n),
        kernel: |scope| F::__expand_cast_from(scope, n),
    }
}

primitive! {
    /// The two's complement of a whole number that an `i32` holds.
    fn to_word<F>(x: F) -> u32 {
        host: x.round_f64() as i32 as u32,
        kernel: |scope| u32::__expand_cast_from(scope, i32::__expand_cast_from(scope, x)),
    }
}

primitive! {
    /// `a - b`, wrapping.
    fn bits_between<F>(a: F::Bits, b: F::Bits) -> F::Bits {
        host: F::host_wrapping_sub(a, b),
        kernel: |scope| a.__expand_sub_method(scope, b),
    }
}

primitive! {
    fn wrapping_add(a: u32, b: u32) -> u32 {
        host: a.wrapping_add(b),
        kernel: |scope| a.__expand_add_method(scope, b),
    }
}

primitive! {
    /// `a + b`, wrapping. It casts the sum, and not `a`: after `a as u32`, CubeCL's LLVM and SPIR-V compilers take
    /// `a` itself for unsigned when they convert it to a float.
    fn unsigned_sum(a: i32, b: i32) -> u32 {
        host: a.wrapping_add(b) as u32,
        kernel: |scope| u32::__expand_cast_from(scope, a.__expand_add_method(scope, b)),
    }
}

primitive! {
    fn low_product(a: u32, b: u32) -> u32 {
        host: a.wrapping_mul(b),
        kernel: |scope| a.__expand_mul_method(scope, b),
    }
}

primitive! {
    fn high_product(a: u32, b: u32) -> u32 {
        host: ((u64::from(a) * u64::from(b)) >> 32) as u32,
        kernel: |scope| a.__expand_mul_hi_method(scope, b),
    }
}

primitive! {
    /// A zero that no kernel compiler can prove to be zero. See [`super::bits::pin`].
    fn hidden_zero() -> u32 {
        host: 0,
        kernel: |scope| HiddenZero::of(scope),
    }
}

/// The kernel's one hidden zero, computed at its entry so that every scope can use it.
struct HiddenZero(Value);

impl HiddenZero {
    fn of(scope: &Scope) -> NativeExpand<u32> {
        // The context cannot be asked whether it has an entry, so the size map holds that flag.
        if scope.resolve_size::<Self>().is_none() {
            let entry = scope.state().entry_func.get_entry_block(scope.ctx());
            let start = scope.child(OpInserter::new_at_block_start(entry));
            let zero = zero_from_the_launch::expand(&start).read_value(&start);
            scope.ctx_mut().set_aux_ty(Self(zero));
            scope.register_size::<Self>(1);
        }
        scope.ctx().aux_ty::<Self>().0.into()
    }
}

/// A square and its own square agree modulo 4. The factor spreads the compiler's doubt over every bit:
/// an OR into bits that a constant has already would vanish, and LLVM would then evaluate an fma of
/// that constant with two roundings. A built-in spares users' kernels an extra argument.
#[cube]
fn zero_from_the_launch() -> u32 {
    let any = CUBE_COUNT_X & 0xff;
    let square = any * any;
    ((square * square - square) & 3) * 0x5555_5555
}

/// A constant with all the digits that `F` holds. CubeCL's `F::new` takes an `f32`.
#[inline(always)]
pub(crate) fn constant<F: Real>(value: f64) -> F {
    F::host_from(value)
}

pub(crate) mod constant {
    use super::*;

    pub(crate) fn expand<F: Real>(scope: &Scope, value: f64) -> NativeExpand<F> {
        F::host_from(value).into_expand(scope)
    }
}

/// `table[index]`. In a kernel it is a chain of selects, so keep it off common paths.
#[inline(always)]
pub(crate) fn look_up(table: &'static [u32], index: u32) -> u32 {
    table[index as usize]
}

pub(crate) mod look_up {
    use super::*;

    pub(crate) fn expand(
        scope: &Scope,
        table: &'static [u32],
        index: NativeExpand<u32>,
    ) -> NativeExpand<u32> {
        (0u32..).zip(table).fold(0u32.into(), |found, (at, &word)| {
            let here = index.__expand_eq_method(scope, &at.into());
            select::expand(scope, here, word.into(), found)
        })
    }
}
