//! The primitives on Flex: the kernels' scalar maths inside host loops.

mod fft;
mod fold;
mod index;
mod linalg;
mod map;
mod matmul;
mod memory;
mod shape;
mod source;
mod storage;

use burn_flex::Flex;

use crate::call::{Call, with_spec};
use crate::extension::{Execute, guarded};
use crate::{ComplexOps, Tensors};

impl ComplexOps for Flex {
    fn run(call: Call, inputs: Tensors<Self>) -> Tensors<Self> {
        guarded(call, inputs, |call, inputs| {
            with_spec!(call, |spec| Execute::<Self>::execute(spec, inputs))
        })
    }
}
