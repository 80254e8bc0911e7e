//! The primitives on every CubeCL runtime: allocating their outputs, and launching their kernels.

mod fft;
mod fold;
mod index;
mod linalg;
mod map;
mod matmul;
mod nufft;
mod shape;
mod sort;
mod submit;
mod tensor;

use burn_cubecl::CubeBackend;

use self::submit::submitting;
use crate::call::{Call, with_spec};
use crate::extension::{Execute, await_if_first, guarded};
use crate::{ComplexOps, Tensors};

impl ComplexOps for CubeBackend {
    fn run(call: Call, inputs: Tensors<Self>) -> Tensors<Self> {
        let launch = |call, inputs| with_spec!(call, |spec| Execute::<Self>::execute(spec, inputs));
        guarded(call, inputs, |call, inputs| {
            submitting(inputs, |inputs| await_if_first(call, inputs, launch))
        })
    }
}
