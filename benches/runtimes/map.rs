//! The work that is one elementwise function, on standard normal values.

use burn::tensor::{Bool, Device, Tensor};
use burn_argand::ComplexTensor;

use crate::work::{Call, Setting, Work, elementwise, normal};

type Z = ComplexTensor<1>;

/// A function of complex tensors, which reads and writes this many real `numbers` for an element.
macro_rules! function {
    ($name:ident) => {
        function!($name, 4, |a| a.$name().into_interleaved())
    };
    ($name:ident, $numbers:literal, |$($operand:ident),*| $result:expr) => {
        Work {
            name: stringify!($name),
            bytes: |setting| setting.numbers($numbers),
            prepare: |device, setting| elementwise(device, setting, |[$($operand),*]| $result),
        }
    };
}

pub const FUNCTIONS: &[Work] = &[
    function!(mul, 6, |a, b| (a * b).into_interleaved()),
    function!(div, 6, |a, b| (a / b).into_interleaved()),
    function!(abs, 3, |a| a.abs()),
    function!(abs_square, 3, |a| a.abs_square()),
    function!(angle, 3, |a| a.angle()),
    function!(recip),
    function!(square),
    function!(sign),
    function!(sqrt),
    function!(rsqrt),
    function!(exp),
    function!(exp2),
    function!(expm1),
    function!(sigmoid),
    function!(log),
    function!(log2),
    function!(log10),
    function!(log1p),
    function!(sin),
    function!(cos),
    function!(tan),
    function!(sinh),
    function!(cosh),
    function!(tanh),
    function!(asin),
    function!(acos),
    function!(atan),
    function!(asinh),
    function!(acosh),
    function!(atanh),
    function!(powc, 6, |a, b| a.powc(b).into_interleaved()),
    Work {
        name: "powf",
        bytes: |setting| setting.numbers(5),
        prepare: |device, setting| mixed(device, setting, |x| x.a.powf(x.real).eval()),
    },
    function!(powf_scalar, 4, |a| a.powf_scalar(2.5).into_interleaved()),
    function!(powi_scalar, 4, |a| a.powi_scalar(5).into_interleaved()),
    function!(exp_base, 4, |a| a.exp_base(2.5).into_interleaved()),
    Work {
        name: "from_phase",
        bytes: |setting| setting.numbers(3),
        prepare: |device, setting| mixed(device, setting, |x| Z::from_phase(x.real).eval()),
    },
    Work {
        name: "mask_where",
        bytes: |setting| setting.numbers(6) + setting.elements,
        prepare: |device, setting| mixed(device, setting, |x| x.a.mask_where(x.mask, x.b).eval()),
    },
    Work {
        name: "mask_fill",
        bytes: |setting| setting.numbers(4) + setting.elements,
        prepare: |device, setting| mixed(device, setting, |x| x.a.mask_fill(x.mask, 0).eval()),
    },
    Work {
        name: "is_close",
        bytes: |setting| setting.numbers(4) + setting.elements,
        prepare: |device, setting| mixed(device, setting, |x| x.a.is_close(x.b, None, None)),
    },
    Work {
        name: "all_close",
        bytes: |setting| setting.numbers(4),
        prepare: |device, setting| mixed(device, setting, |x| x.a.all_close(x.b, None, None)),
    },
];

#[derive(Clone)]
struct Operands {
    a: Z,
    b: Z,
    real: Tensor<1>,
    /// True at a random half of the elements.
    mask: Tensor<1, Bool>,
}

fn mixed<T: 'static>(device: &Device, setting: Setting, op: fn(Operands) -> T) -> Call {
    let [a, b] = [(); 2].map(|()| normal(device, setting));
    let real = b.clone().real();
    let operands = Operands { a, b, mask: real.clone().greater_elem(0), real };
    Box::new(move || Box::new(op(operands.clone())))
}
