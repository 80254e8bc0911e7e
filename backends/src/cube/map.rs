//! Allocating, or reusing, the outputs of an elementwise program.

use argand_ops::Window;
use argand_ops::expr::Kind;
use argand_ops::kernels::{Expression, Target};
use burn_core::tensor::DType;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use super::computed_in;
use super::tensor::{Site, expression, is_dense, is_reusable, view};
use crate::table::Primitive;
use crate::{MapSpec, Tensors, element_shape};

/// Evaluates `spec` into tensors of `dtype`, over the inputs that nothing else holds if they fit.
pub(super) fn map(inputs: Tensors<CubeBackend>, spec: &MapSpec, dtype: DType) -> Vec<CubeTensor> {
    let inputs = inputs.into_any_kind();
    let site = Site::of(&inputs[0]);
    let kinds = spec.program.input_kinds();
    let mut spare: Vec<usize> = (0..inputs.len())
        .filter(|&position| spec.windows[position].is_none())
        .filter(|&position| is_reusable(&inputs[position]) && inputs[position].dtype == dtype)
        .collect();

    let (mut outputs, mut targets) = (Vec::new(), Vec::new());
    for (kind, shape) in spec.program.output_kinds().zip(spec.output_shapes()) {
        let fits =
            |&position: &usize| kinds[position] == kind && *inputs[position].meta.shape() == shape;
        if let Some(at) = spare.iter().position(fits) {
            let position = spare.remove(at);
            outputs.push(inputs[position].clone());
            targets.push(Target::Input(position));
        } else {
            let output = site.empty(&spec.shape, kind, dtype);
            targets.push(Target::New(view(&output, kind)));
            outputs.push(output);
        }
    }

    if !spec.shape.contains(&0) {
        let grid = site.grid(Primitive::Map, spec.dtype.into());
        computed_in!(spec.dtype, map(grid, &expression(&inputs, spec), &targets));
    }
    outputs
}

/// The complex tensor in a dense layout, copied unless it has one.
pub(super) fn dense(tensor: CubeTensor) -> CubeTensor {
    if is_dense(&tensor) { tensor } else { copy(tensor) }
}

/// The complex tensor in a dense buffer that nothing else holds.
pub(super) fn owned(tensor: CubeTensor) -> CubeTensor {
    if is_reusable(&tensor) { tensor } else { copy(tensor) }
}

fn copy(tensor: CubeTensor) -> CubeTensor {
    let dtype = tensor.dtype;
    converted(tensor, dtype)
}

/// A dense copy of the complex tensor, with parts of `dtype`.
pub(super) fn converted(tensor: CubeTensor, dtype: DType) -> CubeTensor {
    let shape = element_shape(tensor.meta.shape(), Kind::Complex);
    map(Tensors::floats([tensor]), &MapSpec::copy(shape, dtype), dtype).remove(0)
}

pub(super) fn assign(tensor: CubeTensor, values: CubeTensor, window: &Window) -> CubeTensor {
    if window.shape().contains(&0) {
        return tensor;
    }
    let site = Site::of(&tensor);
    let out = owned(tensor);
    let grid = site.grid(Primitive::Map, out.dtype.into());
    let values = Expression::of(vec![view(&values, Kind::Complex)]);
    let target = Target::New(view(&out, Kind::Complex).through(window));
    computed_in!(out.dtype, map(grid, &values, &[target]));
    out
}
