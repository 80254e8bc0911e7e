//! Atomic updates of complex values in global or shared memory.

#![expect(missing_docs, reason = "`#[cube]` adds a module to each function")]

use cubecl::prelude::*;
use half::{bf16, f16};

use super::combiner::combine;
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
fn atomic_update<P: Packed>(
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

/// The failures of a CAS after which a slot counts as contended.
const CONTENDED: u32 = 3;

/// [`atomic_update`] for a kernel that reads no slot, in a time that contention does not multiply.
///
/// Of many units that try a CAS on one slot, one succeeds and all the others start again. So a unit
/// that keeps failing tosses a coin, and may take the slot's value into its own. It leaves a value
/// that does no harm and that others can foresee. The slots are right once the kernel ends.
#[cube]
pub(crate) fn atomic_merge<P: Packed>(
    slot: &Atomic<P::Word>,
    value: Complex<f32>,
    #[comptime] update: Combiner,
) {
    if comptime!(update == Combiner::Assign) {
        slot.exchange(pack::<P>(value));
    } else {
        let has_identity = comptime!(matches!(update, Combiner::Add | Combiner::Mul));
        let mut identity = pack::<P>(Complex::<f32>::zero().negated());
        if comptime!(update == Combiner::Mul) {
            identity = pack::<P>(Complex::<f32>::from_real(1.0));
        }
        let mut own = value;
        let mut held = slot.load();
        let mut failures = 0u32;
        let mut coins = ABSOLUTE_POS as u32;
        let mut is_taking = false;
        let mut pending = true;
        while pending {
            // Multiplying by one would turn an infinity's other part into NaN.
            let is_empty = has_identity & (failures >= CONTENDED) & (held == identity);
            let merged = combine::<f32>(unpack::<P>(held), own, update);
            let merged = Complex::<f32>::choose(is_empty, own, merged);
            if is_taking {
                held = select(has_identity, identity, pack::<P>(own));
                own = merged;
                is_taking = false;
            } else {
                let wanted = pack::<P>(merged);
                let mut seen = held;
                if wanted != held {
                    seen = slot.compare_exchange_weak(held, wanted);
                }
                pending = seen != held;
                held = seen;
                failures += 1;
                coins = (coins ^ (coins >> 15)) * 0x2c1b_3c6d + failures;
                if pending & (failures >= CONTENDED) & (coins >> 31 == 1) {
                    held = slot.exchange(select(has_identity, identity, pack::<P>(own)));
                    is_taking = true;
                }
            }
        }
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
