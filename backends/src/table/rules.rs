//! The rules of each runtime. The first rule that fits is used.

use burn_core::tensor::FloatDType::{self, BF16, F16, F32, F64};

use super::{Primitive, Primitive::*, Runtime, Strategy, Strategy::*};

pub(super) const PRECISIONS: &[FloatDType] = &[F16, BF16, F32, F64];

const SCATTERS: &[Primitive] = &[Assign, Add, Mul, MaxMin];
const ACCUMULATIONS: &[Primitive] = &[Add, Mul];

/// A scatter is crowded if it has more than so many updates in all, and so many a slot on average.
/// Below that, copies of the slots cost more than the collisions that they save.
pub(super) const CROWDED: (usize, usize) = (1 << 14, 64);

pub(super) fn is_crowded(updates: usize, slots: usize) -> bool {
    updates > CROWDED.0.max(slots.saturating_mul(CROWDED.1))
}

/// Copies of the slots are made until they have this many in all. That is more than a GPU has units
/// at work, and fits its cache.
pub(super) const ROOM: usize = 1 << 19;

/// A copy is made only for this many updates a slot, so copies take less memory than the values.
pub(super) const LOAD: usize = 4;

/// Atomics on one slot run one after another. So many of them take as long as sorting all the
/// `updates`, or as launching a sort. A contended product tries several times.
pub(super) fn hot_load(primitive: Primitive, updates: usize) -> usize {
    (updates / if primitive == Mul { 1024 } else { 128 }).max(1 << 13)
}

/// A strategy for some primitives. It gives a row for each precision in which the device can do
/// it safely.
pub(super) struct Rule {
    pub(super) primitives: &'static [Primitive],
    pub(super) precisions: &'static [FloatDType],
    pub(super) only_uncrowded: bool,
    pub(super) strategy: Strategy,
}

const fn rule(primitives: &'static [Primitive], strategy: Strategy) -> Rule {
    Rule { primitives, precisions: PRECISIONS, only_uncrowded: false, strategy }
}

const GPU: &[Rule] = &[
    rule(&[Map, Gather], Vectors),
    rule(&[Fold], LookBack),
    rule(&[Fold, Fft], Teams),
    rule(&[Fold, Fft], Vectors),
    // The copies are in `f32`, so half precision is rounded once and not at every update.
    Rule { precisions: &[F16, BF16], ..rule(ACCUMULATIONS, AtomicCopies) },
    Rule { only_uncrowded: true, ..rule(&[Add], AtomicParts) },
    Rule { only_uncrowded: true, ..rule(ACCUMULATIONS, AtomicWord) },
    Rule { precisions: &[F32, F64], ..rule(ACCUMULATIONS, AtomicCopies) },
    rule(&[Assign, MaxMin], AtomicWord),
    rule(SCATTERS, SortedSegments),
];

/// An atomic costs a CPU several plain updates.
const CPU: &[Rule] = &[
    rule(&[Map, Gather, Fold, Fft], Chunks),
    rule(SCATTERS, CoreCopies),
    rule(SCATTERS, AtomicWord),
    Rule { precisions: &[F64], ..rule(&[Add], AtomicParts) },
    rule(SCATTERS, SortedSegments),
];

const FLEX: &[Rule] = &[rule(&[Map, Gather, Fold, Fft], HostLoop), rule(SCATTERS, HostLoop)];

pub(super) fn rules(runtime: Runtime) -> &'static [Rule] {
    match runtime {
        Runtime::Cuda | Runtime::Spirv | Runtime::Wgsl | Runtime::OtherGpu => GPU,
        Runtime::Cpu => CPU,
        Runtime::Flex => FLEX,
    }
}
