//! The work that is timed. The peers in benches/*.py have the same, under the same names.

use core::any::Any;

use burn::tensor::{DType, Device, Distribution, Gradients, Tensor};
use burn_argand::ComplexTensor;
use serde::Serialize;

/// The sizes and the precision of a run.
#[derive(Clone, Copy, Serialize)]
pub struct Setting {
    pub elements: usize,
    pub updates: usize,
    pub slots: usize,
    pub is_gpu: bool,
    #[serde(skip)]
    pub dtype: DType,
}

impl Setting {
    pub fn new(log2: Option<u32>, times: u8, is_gpu: bool, dtype: DType) -> Self {
        let elements = usize::from(times) << log2.unwrap_or(if is_gpu { 26 } else { 22 });
        let updates = if is_gpu { elements / 4 } else { elements };
        Self { elements, updates, slots: updates / 16, is_gpu, dtype }
    }

    /// The bytes of this many real numbers for each element.
    pub fn numbers(self, per_element: usize) -> usize {
        per_element * self.elements * self.dtype.size()
    }
}

/// One call of the work. It returns its result, with nothing left pending.
pub type Call = Box<dyn FnMut() -> Box<dyn Any>>;

pub struct Work {
    pub name: &'static str,
    /// The fewest bytes that it can read and write.
    pub bytes: fn(Setting) -> usize,
    pub prepare: fn(&Device, Setting) -> Call,
}

pub const CHAIN_BACKWARD: &str = "chain_backward";
const SMALL: usize = 1024;

/// Elementwise work that is more than one large call of a function.
pub const CHAINS: &[Work] = &[
    Work {
        name: "chain",
        bytes: |setting| setting.numbers(7),
        prepare: |device, setting| elementwise(device, setting, chain),
    },
    Work {
        name: CHAIN_BACKWARD,
        // The forward pass, the result's gradient, and the inputs again with their gradients.
        bytes: |setting| setting.numbers(7 + 2 + 12),
        prepare: |device, setting| {
            let leaves = leaves(device, setting);
            Box::new(move || Box::new(chain_and_gradients(&leaves)))
        },
    },
    Work { name: "small_mul", bytes: |_| 0, prepare: |device, setting| small(device, setting, 1) },
    Work {
        name: "small_mul_1000",
        bytes: |_| 0,
        prepare: |device, setting| small(device, setting, 1000),
    },
    Work {
        name: "small_real",
        bytes: |_| 0,
        prepare: |device, setting| small_real(device, setting, 1),
    },
    Work {
        name: "small_real_1000",
        bytes: |_| 0,
        prepare: |device, setting| small_real(device, setting, 1000),
    },
];

fn small(device: &Device, setting: Setting, times: usize) -> Call {
    let [a, b] = [(); 2].map(|()| normal(device, Setting { elements: SMALL, ..setting }));
    repeated(times, move || (a.clone() * b.clone()).into_interleaved())
}

/// Burn's own op, which shows what of a call's cost is CubeCL's.
fn small_real(device: &Device, setting: Setting, times: usize) -> Call {
    let [a, b] = [(); 2].map(|()| normal(device, Setting { elements: SMALL, ..setting }).real());
    repeated(times, move || a.clone() * b.clone())
}

fn repeated(times: usize, op: impl Fn() -> Tensor<1> + 'static) -> Call {
    Box::new(move || {
        (1..times).for_each(|_| drop(op()));
        Box::new(op())
    })
}

pub fn normal(device: &Device, setting: Setting) -> ComplexTensor<1> {
    ComplexTensor::random_normal([setting.elements], (device, setting.dtype))
}

/// Values on the unit circle, whose products stay near it.
pub fn phases(device: &Device, setting: Setting, len: usize) -> ComplexTensor<1> {
    let parts = Distribution::Uniform(-1.0, 1.0);
    ComplexTensor::random([len], parts, (device, setting.dtype)).sign().eval()
}

pub fn elementwise<const N: usize>(
    device: &Device,
    setting: Setting,
    op: fn([ComplexTensor<1>; N]) -> Tensor<1>,
) -> Call {
    let inputs = core::array::from_fn(|_| normal(device, setting));
    Box::new(move || Box::new(op(inputs.clone())))
}

fn chain([a, b, c]: [ComplexTensor<1>; 3]) -> Tensor<1> {
    (a * b.conj() + c).exp().abs()
}

fn leaves(device: &Device, setting: Setting) -> [ComplexTensor<1>; 3] {
    core::array::from_fn(|_| normal(device, setting).autodiff().require_grad())
}

fn chain_and_gradients(leaves: &[ComplexTensor<1>; 3]) -> (Tensor<1>, Gradients) {
    let result = chain(leaves.clone());
    let gradients = result.backward();
    (result, gradients)
}

/// Each line has a name, how many elements it must read and write, and its call.
macro_rules! work {
    ($($name:expr, |$setting:ident| $elements:expr => $call:ident($($argument:expr),*);)*) => {
        &[$(Work {
            name: $name,
            bytes: |$setting| 2 * $setting.dtype.size() * $elements,
            prepare: |device, setting| $call(device, setting, $($argument),*),
        }),*]
    };
}

pub(crate) use work;

pub fn random<const D: usize>(
    device: &Device,
    setting: Setting,
    shape: [usize; D],
) -> ComplexTensor<D> {
    normal(device, Setting { elements: shape.iter().product(), ..setting }).reshape(shape)
}
