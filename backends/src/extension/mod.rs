//! The primitives that every backend provides.

// With no backend, the dispatch that the macro writes has no arm to use the arguments.
#![cfg_attr(not(any(feature = "cube", feature = "flex")), allow(unused_variables))]

pub(crate) mod fill;
#[cfg(feature = "cube")]
pub(crate) mod first_launch;
pub(crate) mod queue;
#[cfg(feature = "cube")]
pub(crate) mod stream;
pub(crate) mod tensors;
pub(crate) mod views;

use argand_ops::kernels::index::Sample;
use burn_core::backend::tensor::{FloatTensor, IntTensor};
use burn_core::backend::{Backend, backend_extension};
use burn_core::tensor::DType;

use crate::{
    AssignSpec, AxisSpec, FftSpec, GatherSpec, MapSpec, ProductSpec, ReduceSpec, ScanSpec,
    ScatterSpec, SolveSpec, Tensors,
};

use burn_core as burn;

/// The primitives of complex tensors, on interleaved storage.
///
/// The caller has checked shapes, devices and precisions. Indices have the rank of the indexed
/// tensor and broadcast along every axis but `dim`. One that is out of range touches no memory.
/// They come as a list, in which what [`Self::sort_indices`] gave for them may follow.
#[backend_extension(
    Flex: cfg(feature = "flex"),
    Cube: cfg(feature = "cube"),
    Remote: cfg(feature = "remote"),
    Autodiff,
)]
pub trait ComplexOps: Backend {
    /// Evaluates each output of a program. A plain copy may share the storage of its input.
    fn complex_map(#[extension_type] inputs: Tensors<Self>, spec: MapSpec) -> Tensors<Self>;

    /// Evaluates a program whose one output is real, into booleans or, rounded toward zero, integers.
    fn complex_truncate(
        #[extension_type] inputs: Tensors<Self>,
        spec: MapSpec,
        dtype: DType,
    ) -> Tensors<Self>;

    /// Reduces the one output of a program. A fold that chooses also gives the positions.
    fn complex_reduce(#[extension_type] inputs: Tensors<Self>, spec: ReduceSpec) -> Tensors<Self>;

    /// Scans the outputs of a program.
    fn complex_scan(#[extension_type] inputs: Tensors<Self>, spec: ScanSpec) -> FloatTensor<Self>;

    /// Transforms the one output of a program.
    fn complex_fft(#[extension_type] inputs: Tensors<Self>, spec: FftSpec) -> FloatTensor<Self>;

    /// Multiplies two tensors, and sums over some of their axes.
    fn complex_product(
        left: FloatTensor<Self>,
        right: FloatTensor<Self>,
        spec: ProductSpec,
    ) -> FloatTensor<Self>;

    /// Solves small linear systems.
    fn complex_solve(
        matrices: FloatTensor<Self>,
        given: FloatTensor<Self>,
        spec: SolveSpec,
    ) -> FloatTensor<Self>;

    /// Shows real `[rows, len]` as `[rows, count, size]`, with each frame `hop` after the last.
    fn frames(signal: FloatTensor<Self>, hop: usize, size: usize) -> FloatTensor<Self>;

    /// The adjoint of [`Self::frames`]: adds up as many frames as it would show of `len` samples.
    fn overlap_add(frames: FloatTensor<Self>, hop: usize, len: usize) -> FloatTensor<Self>;

    /// The same numbers in another stored shape.
    fn reshape_floats(tensor: FloatTensor<Self>, shape: Vec<usize>) -> FloatTensor<Self>;

    /// [`Self::reshape_floats`] for integers.
    fn reshape_ints(tensor: IntTensor<Self>, shape: Vec<usize>) -> IntTensor<Self>;

    /// Joins pieces whose shapes differ only along the axis.
    fn complex_cat(#[extension_type] pieces: Tensors<Self>, along: AxisSpec) -> FloatTensor<Self>;

    /// The adjoint of [`Self::complex_cat`]: cuts the axis into pieces of these `sizes`.
    fn complex_split(
        tensor: FloatTensor<Self>,
        sizes: Vec<usize>,
        along: AxisSpec,
    ) -> Tensors<Self>;

    /// Replaces the elements that a window shows by `values` of the window's shape.
    fn complex_assign(
        tensor: FloatTensor<Self>,
        values: FloatTensor<Self>,
        spec: AssignSpec,
    ) -> FloatTensor<Self>;

    /// Reads by index.
    fn complex_gather(
        tensor: FloatTensor<Self>,
        #[extension_type] indices: Tensors<Self>,
        spec: GatherSpec,
    ) -> FloatTensor<Self>;

    /// Updates by index.
    fn complex_scatter(
        tensor: FloatTensor<Self>,
        #[extension_type] indices: Tensors<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
    ) -> FloatTensor<Self>;

    /// What each value would find in its slot, were they applied one by one in the order of their
    /// positions, or in the `reverse` order. Gradients are built from it, and it has none itself.
    fn complex_scatter_history(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        values: FloatTensor<Self>,
        spec: ScatterSpec,
        reverse: bool,
    ) -> FloatTensor<Self>;

    /// One `i32`, which is non-zero if any index is negative or not below `bound`. Given a `sample`,
    /// a second is its tally. Only a device with atomics is given one.
    fn survey_indices(
        indices: IntTensor<Self>,
        bound: usize,
        sample: Option<Sample>,
    ) -> IntTensor<Self>;

    /// For a vector of indices below `bound`: twice as many `u32`, which are each index and its
    /// position, in ascending order. Only a device whose table sorts is asked.
    fn sort_indices(indices: IntTensor<Self>, bound: usize) -> IntTensor<Self>;
}
