//! Where a test runs, and the helpers that move values there and back.

mod compare;

pub use compare::*;

use burn::tensor::{DType, Device, Int, Tensor, TensorData};
use burn_argand::{ComplexData, ComplexTensor, DispatchTable};
use half::{bf16, f16};
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::devices::Runtime;
use crate::measure::format::Format;
use crate::measure::sweep::flushes_subnormals;

/// A device and a precision.
#[derive(Clone)]
pub struct Site {
    pub runtime: Runtime,
    pub device: Device,
    pub dtype: DType,
    pub table: DispatchTable,
}

impl Site {
    /// Whether it is a real GPU, with room for the largest cases. WebGPU's baseline has none.
    pub fn has_gpu(&self) -> bool {
        self.runtime.has_gpu() && self.table.max_bytes() > 128 << 20
    }

    pub fn options(&self) -> (&Device, DType) {
        (&self.device, self.dtype)
    }

    pub fn complex<const D: usize>(
        &self,
        values: &[Complex64],
        shape: [usize; D],
    ) -> ComplexTensor<D> {
        ComplexTensor::from_data(ComplexData::new(values.to_vec(), shape), self.options())
    }

    pub fn vector(&self, values: &[Complex64]) -> ComplexTensor<1> {
        self.complex(values, [values.len()])
    }

    pub fn real<const D: usize>(&self, values: &[f64], shape: [usize; D]) -> Tensor<D> {
        Tensor::from_data(TensorData::new(values.to_vec(), shape), self.options())
    }

    pub fn ints<const D: usize>(&self, values: &[i64], shape: [usize; D]) -> Tensor<D, Int> {
        Tensor::from_data(TensorData::new(values.to_vec(), shape), &self.device)
    }

    /// The gap between 1 and the next number.
    pub fn epsilon(&self) -> f64 {
        Format::of(self.dtype).ulp(1.0)
    }

    pub fn smallest_normal(&self) -> f64 {
        Format::of(self.dtype).smallest_normal()
    }

    pub fn flushes_subnormals(&self) -> bool {
        flushes_subnormals(&self.device, self.dtype)
    }

    pub fn is_half(&self) -> bool {
        self.dtype.size() == 2
    }

    pub fn round(&self, z: Complex64) -> Complex64 {
        let part = |x: f64| match self.dtype {
            DType::F16 => f16::from_f64(x).into(),
            DType::BF16 => bf16::from_f64(x).into(),
            DType::F32 => f64::from(x as f32),
            _ => x,
        };
        c(part(z.re), part(z.im))
    }

    /// Seeded values with parts between -`limit` and `limit`, which the precision holds exactly.
    pub fn uniform(&self, seed: u64, len: usize, limit: f64) -> Vec<Complex64> {
        let mut rng = StdRng::seed_from_u64(seed);
        let mut part = || rng.random_range(-limit..limit);
        (0..len).map(|_| self.round(c(part(), part()))).collect()
    }

    /// Asserts that each error is at most `epsilons` times the modulus of the expected value.
    #[track_caller]
    pub fn assert_close(&self, found: &[Complex64], expected: &[Complex64], epsilons: f64) {
        assert_each(found, expected, |at, found| {
            let size = expected[at].norm().max(self.smallest_normal());
            (found - expected[at]).norm() <= epsilons * self.epsilon() * size
        });
    }
}

/// A result that can be read back as complex values.
pub trait Values {
    fn values(self) -> Vec<Complex64>;
}

impl Values for Vec<Complex64> {
    fn values(self) -> Self {
        self
    }
}

impl<const D: usize> Values for ComplexTensor<D> {
    fn values(self) -> Vec<Complex64> {
        self.into_data().to_vec()
    }
}

impl<const D: usize> Values for Tensor<D> {
    fn values(self) -> Vec<Complex64> {
        let data = self.into_data();
        if data.num_elements() == 0 {
            Vec::new()
        } else {
            data.iter::<f64>().map(Complex64::from).collect()
        }
    }
}

impl<const D: usize> Values for Tensor<D, burn::tensor::Bool> {
    fn values(self) -> Vec<Complex64> {
        if self.shape().num_elements() == 0 { Vec::new() } else { self.float().values() }
    }
}

/// The coordinates of every element of `shape`, in row-major order.
pub fn coordinates([a, b, c]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..a * b * c).map(move |at| [at / (b * c), at / c % b, at % c])
}

/// The position in `shape` of the element that broadcasts to these coordinates.
pub fn position(at: [usize; 3], shape: [usize; 3]) -> usize {
    (0..3).fold(0, |position, axis| position * shape[axis] + at[axis] % shape[axis])
}

/// The gradients at `leaves` of a loss whose own gradient at `output` is `weights`.
///
/// `backward` sums over the elements. Burn's `sum` uses shared memory, which Mesa's SPIR-V lacks.
pub fn gradients<const D: usize, const N: usize>(
    output: ComplexTensor<D>,
    weights: ComplexTensor<D>,
    leaves: [&ComplexTensor<D>; N],
) -> [Vec<Complex64>; N] {
    let grads = (output.into_interleaved() * weights.autodiff().into_interleaved()).backward();
    leaves.map(|leaf| leaf.grad(&grads).expect("the leaf has a gradient").values())
}
