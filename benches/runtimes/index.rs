//! Work by index: gather, and scatter at several rates of collision.

use burn::tensor::{DType, Device, Int, Tensor, TensorData};
use burn_argand::{PreparedIndex, ScatterOptions, Update};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::work::{Call, Setting, Work, phases};

/// Where the indices point.
#[derive(Clone, Copy)]
pub enum Spread {
    /// Evenly into the setting's slots.
    Even,
    /// Evenly into only this many slots.
    Into(usize),
    /// As `Even`, but nine in ten of them into the first slot.
    Skewed,
    /// Evenly into the first 64 of the setting's slots, so that few collide within a plane.
    Hot,
}

impl Spread {
    fn slots(self, setting: Setting) -> usize {
        if let Self::Into(slots) = self { slots } else { setting.slots }
    }

    pub fn indices(self, device: &Device, setting: Setting) -> Tensor<1, Int> {
        let (mut rng, slots) = (StdRng::seed_from_u64(0), self.slots(setting) as i32);
        let index = |_| match self {
            Self::Skewed if rng.random_bool(0.9) => 0,
            Self::Hot => rng.random_range(0..slots.min(64)),
            _ => rng.random_range(0..slots),
        };
        let indices = TensorData::new((0..setting.updates).map(index).collect(), [setting.updates]);
        Tensor::from_data(indices, (device, DType::I32))
    }

    /// The bytes of the values and their 32-bit indices, and of `passes` over the slots.
    fn bytes(self, setting: Setting, passes: usize) -> usize {
        let elements = setting.updates + passes * self.slots(setting);
        2 * elements * setting.dtype.size() + 4 * setting.updates
    }
}

macro_rules! scatter {
    ($name:literal, $update:ident, $spread:expr $(, $option:ident)?) => {
        Work {
            name: $name,
            bytes: |setting| $spread.bytes(setting, 2),
            prepare: |device, setting| {
                let options = ScatterOptions::new()$(.$option())?;
                scatter(device, setting, $spread, Update::$update, options)
            },
        }
    };
}

pub const INDEX: &[Work] = &[
    Work {
        name: "gather",
        bytes: |setting| Spread::Even.bytes(setting, 1),
        prepare: |device, setting| {
            let slots = phases(device, setting, setting.slots);
            let indices = Spread::Even.indices(device, setting);
            Box::new(move || Box::new(slots.clone().gather(0, indices.clone())))
        },
    },
    scatter!("scatter_add", Add, Spread::Even),
    scatter!("scatter_add_1024", Add, Spread::Into(1024)),
    scatter!("scatter_add_1", Add, Spread::Into(1)),
    scatter!("scatter_add_skewed", Add, Spread::Skewed),
    scatter!("scatter_add_hot", Add, Spread::Hot),
    scatter!("scatter_mul", Mul, Spread::Even),
    scatter!("scatter_mul_1024", Mul, Spread::Into(1024)),
    scatter!("scatter_mul_1", Mul, Spread::Into(1)),
    scatter!("scatter_mul_skewed", Mul, Spread::Skewed),
    scatter!("scatter_mul_hot", Mul, Spread::Hot),
    scatter!("scatter_add_unchecked", Add, Spread::Even, unchecked),
    scatter!("scatter_add_1024_unchecked", Add, Spread::Into(1024), unchecked),
    scatter!("scatter_add_1_unchecked", Add, Spread::Into(1), unchecked),
    scatter!("scatter_mul_hot_unchecked", Mul, Spread::Hot, unchecked),
    scatter!("scatter_add_deterministic", Add, Spread::Even, deterministic),
    Work {
        name: "scatter_add_prepared",
        bytes: |setting| Spread::Even.bytes(setting, 2),
        prepare: |device, setting| {
            let [slots, values] =
                [setting.slots, setting.updates].map(|len| phases(device, setting, len));
            let indices = PreparedIndex::new(Spread::Even.indices(device, setting), setting.slots);
            Box::new(move || {
                Box::new(slots.clone().select_assign(0, &indices, values.clone(), Update::Add))
            })
        },
    },
];

fn scatter(
    device: &Device,
    setting: Setting,
    spread: Spread,
    update: Update,
    options: ScatterOptions,
) -> Call {
    let [slots, values] =
        [spread.slots(setting), setting.updates].map(|len| phases(device, setting, len));
    let indices = spread.indices(device, setting);
    Box::new(move || {
        Box::new(slots.clone().scatter_with(0, indices.clone(), values.clone(), update, options))
    })
}
