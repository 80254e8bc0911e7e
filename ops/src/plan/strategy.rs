//! The ways in which each family of kernels can run. A dispatch table chooses among them.
//! `burn_argand::Strategy` describes the variants.

/// The shape of a launch. The dispatch table chooses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Traversal {
    /// Many units, with neighbours on neighbouring items, so that their accesses coalesce.
    Vectors,
    /// One unit a core, each on a contiguous range of items.
    Chunks,
}

/// Where a reduction or a scan combines the results of its units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldStrategy {
    LookBack,
    SharedMemory,
    Registers,
    Chunks,
}

/// Where an FFT holds a line between its radix stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FftStrategy {
    SharedMemory,
    Registers,
    Chunks,
}

/// Where a factorisation holds its matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinalgStrategy {
    Registers,
    SharedMemory,
    GlobalMemory,
    Chunks,
    Blocked,
    Cooperative,
}

/// The kernel of a matrix product. Each takes any shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatmulStrategy {
    Registers,
    Tiles,
    TensorCores,
    F64TensorCores,
    Reduction,
    Panels,
}

/// How a non-uniform FFT spreads points into tiles, and adds those to its grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpreadStrategy {
    Atomics,
    SharedMemory,
    GlobalMemory,
    Chunks,
}

/// How a scatter resolves collisions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScatterStrategy {
    AtomicVector,
    AtomicParts,
    Buckets,
    AtomicWord,
    AtomicCopies,
    LinkedLists,
    CoreCopies,
    SortedSegments,
}
