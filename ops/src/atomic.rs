//! Atomic updates of complex values in global or shared memory.

#![expect(missing_docs, reason = "`#[cube]` adds a module to each function")]

use cubecl::prelude::*;
use half::{bf16, f16};

use crate::combiner::combine;
use crate::{Combiner, Complex, Order, Real};

/// A precision whose two parts fit one atomic word: `f32`, `f16` or `bf16`.
///
/// Bind interleaved storage as a slice of `Atomic<P::Word>`, one word to a complex value.
pub trait Packed: Float + sealed::Sealed {
    /// The integer that holds both parts.
    type Word: Int;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! packed {
    ($($part:ty => $word:ty),*) => {$(
        impl sealed::Sealed for $part {}
        impl Packed for $part {
            type Word = $word;
        }
    )*};
}
packed!(f32 => u64, f16 => u32, bf16 => u32);

#[cube]
fn pack<P: Packed>(value: Complex<f32>) -> P::Word {
    P::Word::reinterpret(value.to_vector::<P>())
}

#[cube]
fn unpack<P: Packed>(word: P::Word) -> Complex<f32> {
    Complex::<f32>::from_vector::<P>(Vector::<P, Const<2>>::reinterpret(word))
}

/// Applies `update` to both parts at once, and returns what the slot held before.
///
/// The loop compares bits, so NaN and -0.0 cannot make it spin. Each failed turn means that
/// another unit succeeded, so it needs no promise of progress between units.
#[cube]
pub(crate) fn atomic_update<P: Packed>(
    slot: &Atomic<P::Word>,
    value: Complex<f32>,
    #[comptime] update: Combiner,
) -> Complex<f32> {
    if comptime!(update == Combiner::Assign) {
        unpack::<P>(slot.exchange(pack::<P>(value)))
    } else {
        let mut held = slot.load();
        let mut pending = true;
        while pending {
            let wanted = pack::<P>(combine::<f32>(unpack::<P>(held), value, update));
            // An update that changes no bit takes effect at the moment the word was read.
            let mut seen = held;
            if wanted != held {
                seen = slot.compare_exchange_weak(held, wanted);
            }
            pending = seen != held;
            held = seen;
        }
        unpack::<P>(held)
    }
}

/// Stores `value`, and returns what the slot held before.
#[cube]
pub fn atomic_exchange<P: Packed>(slot: &Atomic<P::Word>, value: Complex<f32>) -> Complex<f32> {
    atomic_update::<P>(slot, value, Combiner::Assign)
}

/// Adds `value`, and returns what the slot held before.
#[cube]
pub fn atomic_add<P: Packed>(slot: &Atomic<P::Word>, value: Complex<f32>) -> Complex<f32> {
    atomic_update::<P>(slot, value, Combiner::Add)
}

/// Multiplies by `value`, and returns what the slot held before.
#[cube]
pub fn atomic_mul<P: Packed>(slot: &Atomic<P::Word>, value: Complex<f32>) -> Complex<f32> {
    atomic_update::<P>(slot, value, Combiner::Mul)
}

/// Keeps the greater value, and returns what the slot held before.
///
/// A tie is settled lexicographically and NaN wins, so the order of arrival cannot matter.
#[cube]
pub fn atomic_max<P: Packed>(
    slot: &Atomic<P::Word>,
    value: Complex<f32>,
    #[comptime] order: Order,
) -> Complex<f32> {
    atomic_update::<P>(slot, value, comptime!(Combiner::Max(order)))
}

/// Keeps the lesser value, and returns what the slot held before.
///
/// A tie is settled lexicographically and NaN wins, so the order of arrival cannot matter.
#[cube]
pub fn atomic_min<P: Packed>(
    slot: &Atomic<P::Word>,
    value: Complex<f32>,
    #[comptime] order: Order,
) -> Complex<f32> {
    atomic_update::<P>(slot, value, comptime!(Combiner::Min(order)))
}

/// Adds `value` to the complex value at `index` of interleaved `parts`, with two float atomics.
///
/// The total is right once the kernel ends, but another unit may see one part changed and not the
/// other, so there is no old value to return. NVIDIA's `f32` atomic add flushes subnormals.
#[cube]
pub fn atomic_add_parts<F: Real>(parts: &[Atomic<F>], index: usize, value: Complex<F>) {
    parts[2 * index].fetch_add(value.re);
    parts[2 * index + 1].fetch_add(value.im);
}
