//! The dispatch rules of each primitive. The first rule that fits is used.

use argand_ops::kernels::index::BUCKETED_SLOTS;
use argand_ops::plan::ScatterStrategy::*;
use argand_ops::plan::{
    FftStrategy, FoldStrategy, LinalgStrategy, MatmulStrategy, ScatterStrategy, SpreadStrategy,
    Traversal,
};
use burn_core::tensor::FloatDType::{self, BF16, F16, F32, F64};

use super::profile::Feature::{self, *};
use super::profile::PRECISIONS;

/// A scatter is contended above this many updates in all, and this many for each slot on average.
/// Below that, copies of the slots cost more than the collisions that they save.
pub(super) const CONTENDED: (usize, usize) = (1 << 14, 64);

/// A scatter is bulk from this many updates in all, and for each slot, if it is uncontended and buckets suit its slots.
pub(super) const BULK: (usize, usize) = (1 << 21, 2);

/// A product is tiny if it has no more terms in a sum, or no more rows and no more columns.
pub(super) const TINY: usize = 4;

/// From this length on, a product with a vector gains nothing from sharing it.
pub(super) const VECTOR: usize = 256;

/// A product is wide from this many rows, columns and terms in a sum. A narrower one is bound by memory.
pub(super) const WIDE: usize = 32;

/// A wide product is moderate up to this many multiplications. Packing its factors would take too much of its time.
pub(super) const MODERATE: usize = 1 << 29;

/// A product is large from this many rows and columns, terms in a sum, and multiplications in all.
/// Below that, packing the factors costs more than the tensor cores save.
pub(crate) const LARGE: (usize, usize, usize) = (64, 128, 1 << 28);

/// The work that a row is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SizeClass {
    Any,
    Uncontended,
    Bulk,
    Uncrowded,
    Tiny,
    Vector,
    Moderate,
    Wide,
    Large,
    Small,
    Medium,
}

impl SizeClass {
    pub(super) fn takes_scatter(self, updates: usize, slots: usize) -> bool {
        let is_uncontended = updates <= CONTENDED.0.max(slots.saturating_mul(CONTENDED.1));
        match self {
            Self::Uncontended => is_uncontended,
            Self::Bulk => {
                (BUCKETED_SLOTS[0]..=BUCKETED_SLOTS[1]).contains(&slots)
                    && updates >= BULK.0.max(slots * BULK.1)
                    && is_uncontended
            }
            _ => true,
        }
    }

    #[cfg(any(feature = "cube", test))]
    pub(super) fn takes(self, product: argand_ops::plan::matmul::MatmulSizes) -> bool {
        let argand_ops::plan::matmul::MatmulSizes { batch, rows, columns, inner } = product;
        let work = (batch * rows * columns).saturating_mul(inner);
        // Tiles take so small a product at once, where registers would need a second launch for its parts.
        let is_one_launch = inner < 2 * VECTOR && work <= 2 * VECTOR * VECTOR;
        match self {
            Self::Tiny => inner.min(rows.max(columns)) <= TINY,
            Self::Vector => rows.min(columns) == 1 && inner >= VECTOR && !is_one_launch,
            Self::Large => rows.min(columns) >= LARGE.0 && inner >= LARGE.1 && work >= LARGE.2,
            Self::Wide => rows.min(columns).min(inner) >= WIDE,
            Self::Moderate => Self::Wide.takes(product) && work <= MODERATE,
            _ => true,
        }
    }
}

/// A strategy, with the precisions and sizes that it is for, and what it needs of the device.
pub(crate) struct Rule<S> {
    pub(super) strategy: S,
    pub(super) needs: Feature,
    pub(super) precisions: &'static [FloatDType],
    pub(super) size: SizeClass,
}

/// The rules of one primitive. Flex has none, since it runs everything as a host loop.
pub(crate) struct Rules<S: 'static> {
    pub(super) name: &'static str,
    pub(super) gpu: &'static [Rule<S>],
    pub(super) cpu: &'static [Rule<S>],
}

const fn rule<S>(strategy: S, needs: Feature) -> Rule<S> {
    Rule { strategy, needs, precisions: PRECISIONS, size: SizeClass::Any }
}

/// A rule that leaves out half precision.
const fn wide<S: Copy>(strategy: S, needs: Feature) -> Rule<S> {
    Rule { precisions: &[F32, F64], ..rule(strategy, needs) }
}

pub(crate) const MAP: Rules<Traversal> = Rules {
    name: "map",
    gpu: &[rule(Traversal::Vectors, Nothing)],
    cpu: &[rule(Traversal::Chunks, Nothing)],
};

pub(super) const GATHER: Rules<Traversal> = Rules { name: "gather", ..MAP };

pub(crate) const FOLD: Rules<FoldStrategy> = Rules {
    name: "reduce, scan",
    gpu: &[
        rule(FoldStrategy::LookBack, OrderedCubes),
        rule(FoldStrategy::SharedMemory, Cooperation),
        rule(FoldStrategy::Registers, Nothing),
    ],
    cpu: &[rule(FoldStrategy::Chunks, Nothing)],
};

pub(super) const FFT: Rules<FftStrategy> = Rules {
    name: "fft",
    gpu: &[rule(FftStrategy::SharedMemory, Cooperation), rule(FftStrategy::Registers, Nothing)],
    cpu: &[rule(FftStrategy::Chunks, Nothing)],
};

pub(super) const SPREAD: Rules<SpreadStrategy> = Rules {
    name: "nufft spread",
    gpu: &[
        Rule { size: SizeClass::Uncrowded, ..wide(SpreadStrategy::Atomics, FloatAdd) },
        wide(SpreadStrategy::SharedMemory, Cooperation),
        wide(SpreadStrategy::GlobalMemory, Nothing),
    ],
    cpu: &[wide(SpreadStrategy::Chunks, Nothing)],
};

pub(super) const MATMUL: Rules<MatmulStrategy> = Rules {
    name: "matmul",
    gpu: &[
        Rule { size: SizeClass::Tiny, ..rule(MatmulStrategy::Registers, Nothing) },
        Rule { size: SizeClass::Vector, ..rule(MatmulStrategy::Reduction, Cooperation) },
        Rule { size: SizeClass::Vector, ..rule(MatmulStrategy::Registers, Nothing) },
        Rule {
            size: SizeClass::Wide,
            precisions: &[F64],
            ..rule(MatmulStrategy::F64TensorCores, Hopper)
        },
        Rule {
            size: SizeClass::Moderate,
            precisions: &[F32],
            ..rule(MatmulStrategy::F64TensorCores, Hopper)
        },
        Rule {
            size: SizeClass::Large,
            precisions: &[F16, BF16, F32],
            ..rule(MatmulStrategy::TensorCores, Mma)
        },
        rule(MatmulStrategy::Tiles, Cooperation),
        rule(MatmulStrategy::Registers, Nothing),
    ],
    cpu: &[
        Rule { size: SizeClass::Tiny, ..rule(MatmulStrategy::Registers, Nothing) },
        rule(MatmulStrategy::Panels, Nothing),
    ],
};

/// A CPU gains too little from registers to compile a kernel for each small size.
pub(super) const LINALG: Rules<LinalgStrategy> = Rules {
    name: "linalg",
    gpu: &[
        Rule { size: SizeClass::Small, ..rule(LinalgStrategy::Registers, Nothing) },
        Rule { size: SizeClass::Medium, ..rule(LinalgStrategy::SharedMemory, Cooperation) },
        Rule { size: SizeClass::Medium, ..rule(LinalgStrategy::GlobalMemory, Nothing) },
        rule(LinalgStrategy::Cooperative, OrderedCubes),
        rule(LinalgStrategy::Blocked, Nothing),
    ],
    cpu: &[
        Rule { size: SizeClass::Medium, ..rule(LinalgStrategy::Chunks, Nothing) },
        rule(LinalgStrategy::Blocked, Nothing),
    ],
};

/// On a CPU, an atomic costs as much as several plain updates.
pub(super) const ASSIGN: Rules<ScatterStrategy> = Rules {
    name: "scatter assign",
    gpu: &[rule(AtomicWord, Cas), rule(SortedSegments, Nothing)],
    cpu: &[rule(CoreCopies, Nothing), rule(AtomicWord, Cas), rule(SortedSegments, Nothing)],
};

pub(super) const MAX_MIN: Rules<ScatterStrategy> = Rules { name: "scatter max, min", ..ASSIGN };

pub(super) const ADD: Rules<ScatterStrategy> = Rules {
    name: "scatter add",
    gpu: &[
        Rule { precisions: &[F16, BF16], ..rule(AtomicCopies, WideFloatAdd) },
        Rule { size: SizeClass::Uncontended, precisions: &[F32], ..rule(AtomicVector, Hopper) },
        Rule { size: SizeClass::Uncontended, ..rule(AtomicParts, FloatAdd) },
        Rule { size: SizeClass::Uncontended, ..rule(AtomicWord, WideCas) },
        wide(AtomicCopies, WideFloatAdd),
        rule(LinkedLists, Exchange),
        rule(SortedSegments, Nothing),
    ],
    cpu: &[
        rule(CoreCopies, Nothing),
        rule(AtomicWord, WideCas),
        Rule { precisions: &[F64], ..rule(AtomicParts, FloatAdd) },
        rule(LinkedLists, Exchange),
        rule(SortedSegments, Nothing),
    ],
};

pub(super) const MUL: Rules<ScatterStrategy> = Rules {
    name: "scatter mul",
    gpu: &[
        Rule { precisions: &[F16, BF16], ..rule(AtomicCopies, WideCas) },
        Rule { size: SizeClass::Bulk, precisions: &[F32], ..rule(Buckets, Hopper) },
        Rule { size: SizeClass::Uncontended, ..rule(AtomicWord, WideCas) },
        wide(AtomicCopies, WideCas),
        rule(LinkedLists, Exchange),
        rule(SortedSegments, Nothing),
    ],
    cpu: &[
        rule(CoreCopies, Nothing),
        rule(AtomicWord, WideCas),
        rule(LinkedLists, Exchange),
        rule(SortedSegments, Nothing),
    ],
};
