//! The work that is timed. benches/pytorch.py has the same, under the same names.

use burn::tensor::{DType, Device, Distribution, Int, Tensor, TensorData};
use burn_argand::{ComplexTensor, ScatterOptions, Update};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde::Serialize;

/// The sizes and the precision of a run.
#[derive(Clone, Copy, Serialize)]
pub struct Setting {
    pub elements: usize,
    pub updates: usize,
    pub slots: usize,
    #[serde(skip)]
    pub dtype: DType,
}

impl Setting {
    pub fn new(log2: Option<u32>, is_gpu: bool, dtype: DType) -> Self {
        let elements = 1 << log2.unwrap_or(if is_gpu { 26 } else { 22 });
        let updates = if is_gpu { elements / 4 } else { elements };
        Self { elements, updates, slots: updates / 16, dtype }
    }

    /// The bytes of this many real numbers for each element.
    fn numbers(self, per_element: usize) -> usize {
        per_element * self.elements * self.dtype.size()
    }

    /// The bytes of the values and their 32-bit indices, and of `passes` over the slots.
    fn indexed(self, passes: usize) -> usize {
        2 * (self.updates + passes * self.slots) * self.dtype.size() + 4 * self.updates
    }
}

/// One call of the work. It returns a result's storage, so nothing is left pending.
type Call = Box<dyn FnMut() -> Tensor<1>>;

pub struct Work {
    pub name: &'static str,
    /// The fewest bytes that it can read and write.
    pub bytes: fn(Setting) -> usize,
    pub prepare: fn(&Device, Setting) -> Call,
}

const SMALL: usize = 1024;

pub const WORK: &[Work] = &[
    Work {
        name: "mul",
        bytes: |setting| setting.numbers(6),
        prepare: |device, setting| {
            elementwise(device, setting, |[a, b]| (a * b).into_interleaved())
        },
    },
    Work {
        name: "div",
        bytes: |setting| setting.numbers(6),
        prepare: |device, setting| {
            elementwise(device, setting, |[a, b]| (a / b).into_interleaved())
        },
    },
    Work {
        name: "exp",
        bytes: |setting| setting.numbers(4),
        prepare: |device, setting| elementwise(device, setting, |[a]| a.exp().into_interleaved()),
    },
    Work {
        name: "abs",
        bytes: |setting| setting.numbers(3),
        prepare: |device, setting| elementwise(device, setting, |[a]| a.abs()),
    },
    Work {
        name: "angle",
        bytes: |setting| setting.numbers(3),
        prepare: |device, setting| elementwise(device, setting, |[a]| a.angle()),
    },
    Work {
        name: "chain",
        bytes: |setting| setting.numbers(7),
        prepare: |device, setting| {
            elementwise(device, setting, |[a, b, c]| (a * b.conj() + c).exp().abs())
        },
    },
    Work {
        name: "small_mul",
        bytes: |setting| Setting { elements: SMALL, ..setting }.numbers(6),
        prepare: |device, setting| {
            elementwise(device, Setting { elements: SMALL, ..setting }, |[a, b]| {
                (a * b).into_interleaved()
            })
        },
    },
    Work {
        name: "gather",
        bytes: |setting| setting.indexed(1),
        prepare: |device, setting| {
            let (slots, indices, _) = indexed(device, setting);
            Box::new(move || slots.clone().gather(0, indices.clone()).into_interleaved())
        },
    },
    Work {
        name: "scatter_add",
        bytes: |setting| setting.indexed(2),
        prepare: |device, setting| scatter(device, setting, Update::Add, ScatterOptions::new()),
    },
    Work {
        name: "scatter_mul",
        bytes: |setting| setting.indexed(2),
        prepare: |device, setting| scatter(device, setting, Update::Mul, ScatterOptions::new()),
    },
    Work {
        name: "scatter_mul_unchecked",
        bytes: |setting| setting.indexed(2),
        prepare: |device, setting| {
            scatter(device, setting, Update::Mul, ScatterOptions::new().unchecked())
        },
    },
];

fn elementwise<const N: usize>(
    device: &Device,
    setting: Setting,
    op: fn([ComplexTensor<1>; N]) -> Tensor<1>,
) -> Call {
    let random = |_| ComplexTensor::random_normal([setting.elements], (device, setting.dtype));
    let inputs = core::array::from_fn(random);
    Box::new(move || op(inputs.clone()))
}

fn scatter(device: &Device, setting: Setting, update: Update, options: ScatterOptions) -> Call {
    let (slots, indices, values) = indexed(device, setting);
    Box::new(move || {
        let result =
            slots.clone().scatter_with(0, indices.clone(), values.clone(), update, options);
        result.into_interleaved()
    })
}

/// Slots, uniform indices into them, and values on the unit circle, whose products stay there.
fn indexed(
    device: &Device,
    setting: Setting,
) -> (ComplexTensor<1>, Tensor<1, Int>, ComplexTensor<1>) {
    let random = |len| {
        ComplexTensor::random([len], Distribution::Uniform(-1.0, 1.0), (device, setting.dtype))
    };
    let mut rng = StdRng::seed_from_u64(0);
    let indices = (0..setting.updates).map(|_| rng.random_range(0..setting.slots as i32));
    let indices = TensorData::new(indices.collect(), [setting.updates]);
    let indices = Tensor::from_data(indices, (device, DType::I32));
    (random(setting.slots), indices, random(setting.updates).sign().eval())
}
