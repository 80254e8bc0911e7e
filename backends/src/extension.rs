//! The primitives that every backend provides.

// With no backend, the dispatch that the macro writes has no arm to use the arguments.
#![cfg_attr(not(any(feature = "cube", feature = "flex")), allow(unused_variables))]

use std::sync::Arc;

use argand_ops::expr::Program;
use burn_core as burn;
use burn_core::backend::tensor::{BoolTensor, FloatTensor, IntTensor};
use burn_core::backend::{Backend, backend_extension};
use burn_core::tensor::{BoolDType, Shape};
use num_complex::Complex64;

use crate::table::Strategy;
use crate::{Tensors, Update, stored_shape};

/// An elementwise computation.
#[derive(Clone, Debug)]
pub struct MapSpec {
    /// What to compute.
    pub program: Arc<Program>,
    /// The values of the program's scalars.
    pub scalars: Vec<Complex64>,
    /// The element shape of the outputs, to which the inputs broadcast.
    pub shape: Vec<usize>,
}

impl MapSpec {
    /// A program without scalars.
    pub fn new(program: Program, shape: Vec<usize>) -> Self {
        Self { program: Arc::new(program), scalars: Vec::new(), shape }
    }

    pub(crate) fn output_shapes(&self) -> impl Iterator<Item = Shape> {
        self.program.output_kinds().map(|kind| stored_shape(&self.shape, kind))
    }
}

/// An update by index.
#[derive(Clone, Copy, Debug)]
pub struct ScatterSpec {
    /// The axis that the indices choose along.
    pub dim: usize,
    /// How each value meets its slot.
    pub update: Update,
    /// The row of the dispatch table to use, if not the one that the table chooses.
    pub strategy: Option<Strategy>,
}

impl ScatterSpec {
    pub(crate) fn new(dim: usize, update: Update) -> Self {
        Self { dim, update, strategy: None }
    }
}

/// The primitives of complex tensors, on interleaved storage.
///
/// The caller has checked shapes, devices and precisions. Indices have the rank of the indexed
/// tensor and broadcast along every axis but `dim`. One that is out of range touches no memory.
#[backend_extension(Flex: cfg(feature = "flex"), Cube: cfg(feature = "cube"), Autodiff)]
pub trait ComplexOps: Backend {
    /// Evaluates each output of a program.
    fn complex_map(#[extension_type] inputs: Tensors<Self>, spec: MapSpec) -> Tensors<Self>;

    /// Evaluates a program whose one output is a truth value.
    fn complex_test(
        #[extension_type] inputs: Tensors<Self>,
        spec: MapSpec,
        dtype: BoolDType,
    ) -> BoolTensor<Self>;

    /// Reads by index along `dim`.
    fn complex_gather(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
        dim: usize,
    ) -> FloatTensor<Self>;

    /// Updates by index.
    fn complex_scatter(
        tensor: FloatTensor<Self>,
        indices: IntTensor<Self>,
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

    /// One `i32`, which is non-zero if any index is negative or not below `bound`.
    fn any_bad_index(indices: IntTensor<Self>, bound: usize) -> IntTensor<Self>;
}
