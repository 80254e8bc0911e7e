//! The strategies as users name and force them. Kernels take the type of their own family instead.

use core::fmt::{self, Display, Formatter};

use argand_ops::plan::{
    FftStrategy, FoldStrategy, LinalgStrategy, MatmulStrategy, ScatterStrategy, SpreadStrategy,
    Traversal,
};
use serde::{Deserialize, Serialize};

/// A way to run a primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Strategy {
    /// One short vector for each unit of a GPU.
    Vectors,
    /// The units of a cube cooperate through shared memory.
    Teams,
    /// [`Self::Teams`], with decoupled look-back for a long scan.
    LookBack,
    /// One contiguous chunk for each core of a CPU.
    Chunks,
    /// A loop on the host.
    HostLoop,
    /// A native float atomic add on each part.
    AtomicParts,
    /// A compare-and-swap loop, or an exchange, on the word that holds both parts.
    AtomicWord,
    /// Atomics on as many copies of the slots as keep collisions rare, which are then reduced.
    AtomicCopies,
    /// An atomic exchange links the updates of each slot into a list, which one unit then folds.
    LinkedLists,
    /// Each core of a CPU updates a copy of the slots of its own, and the copies are then reduced.
    CoreCopies,
    /// A stable sort by slot on the device, after which each slot's updates are adjacent.
    SortedSegments,
    /// Each unit holds a few results of a product, or a whole small matrix, in its registers.
    Registers,
    /// The units of a cube share the terms of a tile of results, in shared memory.
    Tiles,
    /// NVIDIA's tensor cores multiply the factors as scaled, split `f16` numbers. [`Self::Tiles`]
    /// redoes the results for which those may have had too little range.
    TensorCores,
    /// Each core of a CPU packs panels of the factors for its vectors.
    Panels,
    /// [`Self::Teams`] through global memory, on a device whose shared memory cannot be used.
    GlobalTeams,
    /// A matrix is factorised a panel at a time, and products update the rest of it.
    Blocked,
    /// [`Self::Blocked`], where several cubes share a tall panel and exchange pivots or sums as
    /// they go.
    Cooperative,
    /// One native atomic add on both parts.
    AtomicVector,
    /// The updates are partitioned by ranges of slots, and a cube applies those of each range in shared memory.
    Buckets,
    /// [`Self::Tiles`] on NVIDIA's tensor cores for `f64`, which also take `f32` factors exactly.
    F64TensorCores,
    /// The kernel of sums multiplies the terms of a product as it adds them.
    Reduction,
}

impl Strategy {
    /// Whether it gives the same bits on every run on one machine.
    pub fn is_deterministic(self) -> bool {
        !matches!(
            self,
            Self::AtomicVector
                | Self::AtomicParts
                | Self::Buckets
                | Self::AtomicWord
                | Self::AtomicCopies
                | Self::LinkedLists
        )
    }
}

impl Display for Strategy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Vectors => "vectors",
            Self::Teams => "teams",
            Self::LookBack => "look-back",
            Self::Chunks => "chunks",
            Self::HostLoop => "host loop",
            Self::AtomicParts => "atomic parts",
            Self::AtomicWord => "atomic word",
            Self::AtomicCopies => "atomic copies",
            Self::LinkedLists => "linked lists",
            Self::CoreCopies => "core copies",
            Self::SortedSegments => "sorted segments",
            Self::Registers => "registers",
            Self::Tiles => "tiles",
            Self::TensorCores => "tensor cores",
            Self::Panels => "panels",
            Self::GlobalTeams => "global teams",
            Self::Blocked => "blocked",
            Self::Cooperative => "cooperative",
            Self::AtomicVector => "atomic vector",
            Self::Buckets => "buckets",
            Self::F64TensorCores => "f64 tensor cores",
            Self::Reduction => "reduction",
        })
    }
}

/// Gives the public name of each strategy of each family.
macro_rules! name {
    ($($family:ident { $($own:ident => $name:ident),* })*) => {$(
        #[doc(hidden)]
        impl From<$family> for Strategy {
            fn from(strategy: $family) -> Self {
                match strategy {
                    $($family::$own => Self::$name,)*
                }
            }
        }
    )*};
}

name! {
    Traversal { Vectors => Vectors, Chunks => Chunks }
    FoldStrategy { LookBack => LookBack, SharedMemory => Teams, Registers => Vectors, Chunks => Chunks }
    FftStrategy { SharedMemory => Teams, Registers => Vectors, Chunks => Chunks }
    LinalgStrategy {
        Registers => Registers, SharedMemory => Teams, GlobalMemory => GlobalTeams, Chunks => Chunks,
        Blocked => Blocked, Cooperative => Cooperative
    }
    SpreadStrategy { Atomics => AtomicParts, SharedMemory => Teams, GlobalMemory => Vectors, Chunks => Chunks }
    MatmulStrategy {
        Registers => Registers, Tiles => Tiles, TensorCores => TensorCores, F64TensorCores => F64TensorCores,
        Reduction => Reduction, Panels => Panels
    }
    ScatterStrategy {
        AtomicVector => AtomicVector, AtomicParts => AtomicParts, Buckets => Buckets, AtomicWord => AtomicWord,
        AtomicCopies => AtomicCopies, LinkedLists => LinkedLists, CoreCopies => CoreCopies, SortedSegments => SortedSegments
    }
}

/// Which row of the dispatch table a scatter takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ScatterChoice {
    /// The first that fits its size.
    #[default]
    Fastest,
    /// The first that gives the same bits on every run.
    Deterministic,
    /// This one.
    Forced(Strategy),
}

impl ScatterChoice {
    pub(crate) fn is_deterministic(self) -> bool {
        match self {
            Self::Forced(strategy) => strategy.is_deterministic(),
            _ => self == Self::Deterministic,
        }
    }
}

/// The rarer choices of a product, which hold for its gradients too.
#[derive(Clone, Copy, Debug, Default, Hash, Serialize, Deserialize)]
pub struct MatmulMethod {
    /// Whether `f32` factors may be rounded to the eleven bits of TF32.
    pub allows_tf32: bool,
    /// The row of the dispatch table to use.
    pub forced: Option<Strategy>,
}
