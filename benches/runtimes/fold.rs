//! Work along an axis: reductions, scans and transposes.

use burn::tensor::Device;
use burn_argand::{ComplexTensor, Order};

use super::work::{Call, Setting, Work, phases};

type Z = ComplexTensor<3>;

/// Each is a shape whose middle axis the work runs along. The comments are for 2^26 elements.
#[derive(Clone, Copy)]
pub enum Form {
    /// One axis.
    Long,
    /// The last axis of 16384x4096.
    Last,
    /// The middle axis of 16x4096x1024.
    Middle,
    /// The first axis of 8192x8192.
    Square,
}

impl Form {
    pub fn shape(self, elements: usize) -> [usize; 3] {
        let (len, inner) = match self {
            Self::Long => (elements, 1),
            Self::Last => (elements.min(4096), 1),
            Self::Middle => (elements.min(4096), (elements / 4096).clamp(1, 1024)),
            Self::Square => (elements >> (elements.ilog2() / 2), 1 << (elements.ilog2() / 2)),
        };
        [elements / len / inner, len, inner]
    }
}

/// Each line has a name, a form, how many whole tensors it must read and write, and the op.
macro_rules! work {
    ($($name:literal, $form:ident, $passes:literal: $op:expr;)*) => {
        &[$(Work {
            name: $name,
            bytes: |setting| setting.numbers(2 * $passes),
            prepare: |device, setting| along(device, setting, Form::$form, $op),
        }),*]
    };
}

pub const FOLD: &[Work] = work! {
    "sum", Long, 1: |[z]| z.sum();
    "sum_last", Last, 1: |[z]| z.sum_dim(1);
    "sum_middle", Middle, 1: |[z]| z.sum_dim(1);
    "prod", Long, 1: |[z]| z.prod();
    "l2_norm", Long, 1: |[z]| z.l2_norm(1);
    "argmax", Long, 1: |[z]| z.argmax(1, Order::Magnitude);
    "inner_last", Last, 2: |[a, b]| (a * b.conj()).sum_dim(1);
    "inner_middle", Middle, 2: |[a, b]| (a * b.conj()).sum_dim(1);
    "cumsum", Long, 2: |[z]| z.cumsum(1);
    "cumsum_last", Last, 2: |[z]| z.cumsum(1);
    "cumsum_middle", Middle, 2: |[z]| z.cumsum(1);
    "cumprod", Long, 2: |[z]| z.cumprod(1);
    "cumprod_last", Last, 2: |[z]| z.cumprod(1);
    "cumprod_middle", Middle, 2: |[z]| z.cumprod(1);
    "linear_scan", Long, 3: |[a, b]| a.linear_scan(b, 1);
    "linear_scan_middle", Middle, 3: |[a, b]| a.linear_scan(b, 1);
    "linear_scan_fixed_middle", Middle, 2: |[b]| b.clone().slice([0, 0]).linear_scan(b, 1);
    "transpose", Square, 2: |[z]| z.transpose().eval();
};

fn along<const N: usize, T: 'static>(
    device: &Device,
    setting: Setting,
    form: Form,
    op: fn([Z; N]) -> T,
) -> Call {
    let shape = form.shape(setting.elements);
    let inputs = core::array::from_fn(|_| phases(device, setting, setting.elements).reshape(shape));
    Box::new(move || Box::new(op(inputs.clone())))
}
