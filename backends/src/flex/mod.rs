//! The primitives on Flex: the kernels' scalar maths inside host loops.

mod fft;
mod fold;
mod index;
mod linalg;
mod map;
mod matmul;
mod memory;
mod nufft;
mod parallel;
mod pool;
mod shape;
mod sort;
mod source;
mod storage;

use burn_flex::Flex;

use crate::call::{Call, with_spec};
use crate::extension::{Execute, guarded};
use crate::{ComplexOps, Tensors};

/// Evaluates `$body` with vector instructions, and with `$name` as the constant among the `$case`s that
/// equals `$value`. Its loops are then compiled for that case alone, if they are inlined.
macro_rules! specialized {
    ($value:expr, |$name:ident| $body:expr, $($case:expr),+) => {
        $(if $value == $case {
            argand_ops::vectorised(
                #[inline(always)]
                || {
                    let $name = $case;
                    $body
                },
            )
        } else)+ {
            unreachable!("the call's check refuses {:?}", $value)
        }
    };
}
use specialized;

impl ComplexOps for Flex {
    fn run(call: Call, inputs: Tensors<Self>) -> Tensors<Self> {
        guarded(call, inputs, |call, inputs| {
            with_spec!(call, |spec| Execute::<Self>::execute(spec, inputs))
        })
    }
}
