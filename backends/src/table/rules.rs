//! The rules of each runtime. The first rule that fits is used.

use burn_core::tensor::FloatDType::{self, BF16, F16, F32, F64};

use super::Primitive::*;
use super::Strategy::*;
use super::profile::Runtime;
use super::{Primitive, Strategy};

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
/// `updates`, or as launching a sort. A contended product tries several times, and each link of a
/// list waits for memory.
pub(super) fn hot_load(strategy: Strategy, primitive: Primitive, updates: usize) -> usize {
    match (strategy, primitive) {
        (LinkedLists, _) => (updates / 4096).max(1 << 10),
        (_, Mul) => (updates / 1024).max(1 << 13),
        _ => (updates / 128).max(1 << 13),
    }
}

/// A product is tiny if it has no more terms in a sum, or no more rows and no more columns.
pub(super) const TINY: usize = 4;

/// From this length on, a product with a vector gains nothing from sharing it.
pub(super) const VECTOR: usize = 256;

/// A product is large from so many rows and columns, terms in a sum, and multiplications in all.
/// Below that, packing the factors costs more than the tensor cores save.
pub(super) const LARGE: (usize, usize, usize) = (64, 128, 1 << 28);

/// The work that a row is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Size {
    Any,
    Uncrowded,
    Tiny,
    Vector,
    Large,
}

impl Size {
    #[cfg(any(feature = "cube", test))]
    pub(super) fn takes(self, product: argand_ops::plan::matmul::Sizes) -> bool {
        let argand_ops::plan::matmul::Sizes { batch, rows, columns, inner } = product;
        let work = (batch * rows * columns).saturating_mul(inner);
        match self {
            Self::Tiny => inner.min(rows.max(columns)) <= TINY,
            Self::Vector => rows.min(columns) == 1 && inner >= VECTOR,
            Self::Large => rows.min(columns) >= LARGE.0 && inner >= LARGE.1 && work >= LARGE.2,
            Self::Any | Self::Uncrowded => true,
        }
    }
}

/// A strategy for some primitives. It gives a row for each precision in which the device can do
/// it safely.
pub(super) struct Rule {
    pub(super) primitives: &'static [Primitive],
    pub(super) precisions: &'static [FloatDType],
    pub(super) size: Size,
    pub(super) strategy: Strategy,
}

const fn rule(primitives: &'static [Primitive], strategy: Strategy) -> Rule {
    Rule { primitives, precisions: PRECISIONS, size: Size::Any, strategy }
}

const GPU: &[Rule] = &[
    rule(&[Map, Gather], Vectors),
    rule(&[Fold], LookBack),
    rule(&[Fold, Fft, Solve], Teams),
    rule(&[Fold, Fft, Solve], Vectors),
    Rule { size: Size::Tiny, ..rule(&[Matmul], Registers) },
    Rule { size: Size::Vector, ..rule(&[Matmul], Registers) },
    Rule { size: Size::Large, precisions: &[F16, BF16, F32], ..rule(&[Matmul], TensorCores) },
    rule(&[Matmul], Tiles),
    rule(&[Matmul], Registers),
    Rule { precisions: &[F16, BF16], ..rule(ACCUMULATIONS, AtomicCopies) },
    Rule { size: Size::Uncrowded, ..rule(&[Add], AtomicParts) },
    Rule { size: Size::Uncrowded, ..rule(ACCUMULATIONS, AtomicWord) },
    Rule { precisions: &[F32, F64], ..rule(ACCUMULATIONS, AtomicCopies) },
    rule(&[Assign, MaxMin], AtomicWord),
    rule(ACCUMULATIONS, LinkedLists),
    rule(SCATTERS, SortedSegments),
];

/// An atomic costs a CPU several plain updates.
const CPU: &[Rule] = &[
    rule(&[Map, Gather, Fold, Fft, Solve], Chunks),
    Rule { size: Size::Tiny, ..rule(&[Matmul], Registers) },
    rule(&[Matmul], Panels),
    rule(SCATTERS, CoreCopies),
    rule(SCATTERS, AtomicWord),
    Rule { precisions: &[F64], ..rule(&[Add], AtomicParts) },
    rule(ACCUMULATIONS, LinkedLists),
    rule(SCATTERS, SortedSegments),
];

const FLEX: &[Rule] =
    &[rule(&[Map, Gather, Fold, Fft, Matmul, Solve], HostLoop), rule(SCATTERS, HostLoop)];

pub(super) fn rules(runtime: Runtime) -> &'static [Rule] {
    match runtime {
        Runtime::Cuda | Runtime::Spirv | Runtime::Wgsl | Runtime::OtherGpu => GPU,
        Runtime::Cpu => CPU,
        Runtime::Flex => FLEX,
    }
}
