//! Burn's CubeCL tensors, as the kernels see them.

use argand_ops::Window;
use argand_ops::expr::Kind;
use argand_ops::kernels::launch::{Expression, Grid, Labelled, View, WorkSize};
use argand_ops::kernels::map::{MapOutput, map};
use argand_ops::layout::{Strides, element_strides};
use burn_core::backend::DispatchDevice;
use burn_core::backend::cubecl::dtype_to_storage_type;
use burn_core::tensor::DType;
use burn_cubecl::CubeDevice;
use burn_cubecl::kernel::untile;
use burn_cubecl::ops::numeric::{empty_device_contiguous_dtype, zeros_client};
use burn_cubecl::tensor::CubeTensor;
use cubecl::client::Client;
use cubecl::ir::AddressType;

use crate::call::{Factor, MapSpec};
use crate::table::Table;
use crate::table::rules::{MAP, Rules};
use crate::{element_shape, stored_shape};

/// Calls a kernel that is generic over the type that parts of `$dtype` are computed in.
macro_rules! computed_in {
    ($dtype:expr, $kernel:ident($($argument:expr),* $(,)?)) => {
        match $dtype {
            burn_core::tensor::DType::F64 => $kernel::<f64>($($argument),*),
            _ => $kernel::<f32>($($argument),*),
        }
    };
}
pub(super) use computed_in;

/// The device that an op runs on.
pub(super) struct Context {
    client: Client,
    device: CubeDevice,
    pub(super) table: &'static Table,
}

impl Context {
    pub(super) fn of(tensor: &CubeTensor) -> Self {
        let table = Table::of_dispatch(&DispatchDevice::Cube(tensor.device.clone()));
        Self {
            client: tensor.client.clone(),
            device: tensor.device.clone(),
            table: table.expect("every CubeCL device has a table"),
        }
    }

    /// The preferred strategy among `rules`.
    pub(super) fn strategy<S: Copy>(&self, rules: &Rules<S>, dtype: DType) -> S {
        self.table.preferred(rules, dtype.into()).expect("the caller checked the precision")
    }

    pub(super) fn grid(&self) -> Grid<'_> {
        let traversal = self.strategy(&MAP, DType::F32);
        let (plane, may_be_browser) = (self.table.plane(), self.table.may_be_browser());
        Grid { client: &self.client, traversal, plane, may_be_browser, size: WorkSize::Large }
    }

    pub(super) fn copy(&self, from: View, to: View, dtype: DType) {
        computed_in!(dtype, map(self.grid(), &Expression::of(vec![from]), &[MapOutput::New(to)]));
    }

    /// A vector of integers.
    pub(super) fn zeros(&self, len: usize, dtype: DType) -> CubeTensor {
        zeros_client(self.client.clone(), self.device.clone(), [len].into(), dtype)
    }

    /// A few `i32` that are zero. Uploading them takes no launch, but a captured graph could not.
    pub(super) fn flags(&self, len: usize) -> CubeTensor {
        let handle = self.client.create_from_slice(&vec![0; len * size_of::<i32>()]);
        CubeTensor::new_contiguous(
            self.client.clone(),
            self.device.clone(),
            [len].into(),
            handle,
            DType::I32,
        )
    }

    /// Whether its kernels can have 64-bit indices, as those through WGSL cannot.
    pub(super) fn has_wide_indices(&self) -> bool {
        self.client.properties().supports_address(AddressType::U64)
    }

    /// Allocates elements without the padding that CUDA gives rows, so that their axes merge.
    pub(super) fn empty(&self, shape: &[usize], kind: Kind, dtype: DType) -> CubeTensor {
        let shape = stored_shape(shape, kind);
        empty_device_contiguous_dtype(self.client.clone(), self.device.clone(), shape, dtype)
    }
}

fn strides(tensor: &CubeTensor, kind: Kind) -> Option<Strides> {
    let strides = tensor.meta.strides().iter().map(|&stride| stride as isize);
    element_strides(tensor.meta.shape(), strides, kind.parts())
}

/// The tensor's elements, copied only if their parts are not adjacent.
pub(super) fn view(tensor: &CubeTensor, kind: Kind) -> View {
    if tensor.meta.is_tiled() {
        return view(&untile(tensor.clone()), kind);
    }
    let (elem, shape) =
        (dtype_to_storage_type(tensor.dtype), element_shape(tensor.meta.shape(), kind));
    match strides(tensor, kind) {
        Some(strides) => View::new(tensor.handle.clone(), elem, kind, shape, strides),
        None => {
            let context = Context::of(tensor);
            let copy = context.empty(tensor.meta.shape(), Kind::Real, tensor.dtype);
            context.copy(view(tensor, Kind::Real), view(&copy, Kind::Real), tensor.dtype);
            View::dense(copy.handle, elem, kind, shape)
        }
    }
}

/// Those of its elements that `window` shows, or all.
pub(super) fn shown(tensor: &CubeTensor, kind: Kind, window: Option<&Window>) -> View {
    match window {
        Some(window) => view(tensor, kind).through(window),
        None => view(tensor, kind),
    }
}

/// The program of `spec` over the elements that it reads of `inputs`.
pub(super) fn expression(inputs: &[CubeTensor], spec: &MapSpec) -> Expression {
    let read = inputs.iter().zip(spec.program.input_kinds()).zip(&spec.windows);
    let views = read.map(|((input, &kind), window)| shown(input, kind, window.as_ref()));
    Expression {
        program: spec.program.clone(),
        scalars: spec.scalars.clone(),
        shape: spec.shape.clone(),
        inputs: views.collect(),
    }
}

/// Whether a result may be written over the tensor. Launches that read it are ahead in the one stream.
pub(super) fn is_reusable(tensor: &CubeTensor) -> bool {
    tensor.can_mut() && is_dense(tensor)
}

/// Whether the tensor is row-major, and starts where a whole complex word can.
pub(super) fn is_dense(tensor: &CubeTensor) -> bool {
    let start = tensor.handle.offset_start.unwrap_or(0) as usize;
    !tensor.meta.is_tiled()
        && tensor.is_contiguous()
        && start.is_multiple_of(2 * tensor.dtype.size())
}

pub(super) fn labelled(tensor: &CubeTensor, factor: &Factor, lens: &[usize]) -> Labelled {
    let shown = shown(tensor, factor.kind, factor.window.as_ref());
    Labelled::new(shown, &factor.axes, lens, factor.is_conjugated)
}
