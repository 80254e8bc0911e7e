//! The primitives on every CubeCL runtime.

mod fft;
mod fold;
mod index;
mod map;
mod matmul;
mod tensor;

use burn_core::backend::ops::FloatTensorOps;
use burn_core::backend::tensor::{FloatTensor, IntTensor};
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use crate::call::Call;
use crate::extension::queue::as_calls;
use crate::{ComplexOps, Tensors};

/// Calls a kernel that is generic over the type that parts of `$dtype` are computed in.
macro_rules! computed_in {
    ($dtype:expr, $($kernel:ident)::+($($argument:expr),* $(,)?)) => {
        match $dtype {
            burn_core::tensor::DType::F64 => argand_ops::kernels::$($kernel)::+::<f64>($($argument),*),
            _ => argand_ops::kernels::$($kernel)::+::<f32>($($argument),*),
        }
    };
}
use computed_in;

impl ComplexOps for CubeBackend {
    as_calls!(run);
}

fn run(call: Call, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
    crate::extension::first_launch::guarded(call, inputs, launch)
}

fn launch(call: Call, mut inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
    let mut next = || inputs.remove(0);
    vec![match call {
        Call::Map(spec) => return map::evaluate(inputs, &spec),
        Call::Truncate(spec, dtype) => return map::map(inputs, &spec, dtype),
        Call::Reduce(spec) => return fold::slabs::reduce(inputs, &spec),
        Call::Scan(spec) => fold::scan(inputs, &spec),
        Call::Fft(spec) => fft::fft(Tensors::of_any_kind(inputs), &spec),
        Call::Product(spec) => matmul::product(next(), next(), &spec),
        Call::Solve(spec) => matmul::solve(next(), next(), &spec),
        Call::Frames { hop, size } => CubeBackend::float_unfold(next(), 1, size, hop),
        Call::OverlapAdd { hop, len } => fft::overlap_add(next(), hop, len),
        Call::Reshape(shape) => map::reshape(next(), shape.into()),
        Call::Cat(along) => map::cat(inputs, along),
        Call::Assign(spec) => map::assign(next(), next(), &spec),
        Call::Gather(spec) => index::gather(next(), next(), spec.dim),
        Call::Scatter(spec) => {
            let (tensor, values) = (next(), next());
            index::scatter::scatter(tensor, inputs, values, spec)
        }
        Call::History { spec, reverse } => {
            let (tensor, values) = (next(), next());
            index::history(tensor, next(), values, spec, reverse)
        }
        Call::Survey { bound, sample } => index::survey(next(), bound, sample),
        Call::Sort { bound } => index::sort(next(), bound),
    }]
}
