//! A kernel that spreads samples over a periodic grid, as an op on Burn's tensors.

use burn::backend::tensor::FloatTensor;
use burn::backend::{Backend, Dispatch, backend_extension};
use burn::tensor::{DType, FloatDType, Tensor};
use burn_argand::kernel::{Complex, atomic_add, atomic_add_parts};
use burn_argand::{ComplexTensor, DispatchTable, Error};
use burn_cubecl::CubeBackend;
use burn_cubecl::kernel::into_contiguous;
use burn_cubecl::tensor::CubeTensor;
use cubecl::prelude::*;

/// A sample reaches this many cells on each side, with the weight `exp(-SHARPNESS * distance^2)`.
pub const REACH: usize = 6;
pub const SHARPNESS: f32 = 0.75 * core::f32::consts::PI / REACH as f32;

/// How samples that meet in a cell are added up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Adding {
    /// A float atomic for each part, which is the fastest.
    Parts,
    /// A compare-and-swap of both parts at once.
    Word,
    /// No atomic: each cell looks at every sample.
    ByCell,
}

impl Adding {
    /// The ways that are safe on the device, the fastest first.
    pub fn safe_on(device: &burn::tensor::Device) -> Result<Vec<Self>, Error> {
        let atomics = DispatchTable::of(device)?.atomics(FloatDType::F32);
        let ways =
            [(Self::Parts, atomics.add_parts), (Self::Word, atomics.word), (Self::ByCell, true)];
        Ok(ways.into_iter().filter_map(|(way, is_safe)| is_safe.then_some(way)).collect())
    }
}

/// Spreads `f32` samples at `positions`, from 0 up to `cells`, over this many cells.
pub fn grid(
    samples: ComplexTensor<1>,
    positions: Tensor<1>,
    cells: usize,
    adding: Adding,
) -> ComplexTensor<1> {
    assert!(samples.dims() == positions.dims() && cells >= 2 * REACH);
    assert!(samples.dtype() == DType::F32 && positions.dtype() == DType::F32);
    let zeros = ComplexTensor::<1>::zeros([cells], (&samples.device(), DType::F32));
    let [zeros, samples] = [zeros, samples].map(|z| z.into_interleaved().into_dispatch());
    let sums = Dispatch::spread(zeros, samples, positions.into_dispatch(), adding);
    ComplexTensor::from_interleaved(Tensor::from_dispatch(sums))
}

#[backend_extension(Cube, Fusion: cfg(feature = "fusion"))]
trait Gridding: Backend {
    #[fusion(dtype = cells, shape = cells)]
    fn spread(
        cells: FloatTensor<Self>,
        samples: FloatTensor<Self>,
        positions: FloatTensor<Self>,
        adding: Adding,
    ) -> FloatTensor<Self>;
}

impl Gridding for CubeBackend {
    fn spread(
        cells: CubeTensor,
        samples: CubeTensor,
        positions: CubeTensor,
        adding: Adding,
    ) -> CubeTensor {
        let (samples, positions) = (into_contiguous(samples), into_contiguous(positions));
        let (client, len, count) =
            (&cells.client, cells.meta.shape()[0] / 2, positions.meta.shape()[0]);
        let bind = |tensor: &CubeTensor, items| {
            // SAFETY: each tensor is dense, and is bound as no more items than it holds.
            unsafe { BufferArg::from_raw_parts(tensor.handle.clone(), items) }
        };
        let units = if adding == Adding::ByCell { len } else { count };
        let dim = CubeDim::new(client, units);
        let cubes = cubecl::calculate_cube_count_elemwise(client, units, dim);
        let (samples, positions) = (bind(&samples, 2 * count), bind(&positions, count));
        let launch = match adding {
            Adding::Parts => by_parts::launch,
            Adding::Word => by_words::launch,
            Adding::ByCell => by_cell::launch,
        };
        let sums = bind(&cells, if adding == Adding::Word { len } else { 2 * len });
        launch(client, cubes, dim, samples, positions, sums, count, len);
        cells
    }
}

/// The cell at `tap` of those that a sample reaches.
#[cube]
fn cell(position: f32, tap: usize, len: usize) -> usize {
    (position as usize + len + tap + 1 - REACH) % len
}

/// What a sample adds to that cell. The complex `exp` is accurate on every device, as the built-in one is not.
#[cube]
fn share(samples: &[f32], positions: &[f32], at: usize, tap: usize) -> Complex<f32> {
    let distance = positions[at] - positions[at].floor() + (REACH - 1) as f32 - tap as f32;
    let weight = Complex::<f32>::from_real(-SHARPNESS * distance * distance).exp();
    Complex::<f32>::new(samples[2 * at], samples[2 * at + 1]) * weight
}

// The kernels are told `count` and `len`, since a slice's own length includes CUDA's padding.
#[cube(launch)]
fn by_parts(
    samples: &[f32],
    positions: &[f32],
    parts: &mut [Atomic<f32>],
    count: usize,
    len: usize,
) {
    if ABSOLUTE_POS < count {
        for tap in 0..2 * REACH {
            let cell = cell(positions[ABSOLUTE_POS], tap, len);
            atomic_add_parts::<f32>(&*parts, cell, share(samples, positions, ABSOLUTE_POS, tap));
        }
    }
}

#[cube(launch)]
fn by_words(
    samples: &[f32],
    positions: &[f32],
    words: &mut [Atomic<u64>],
    count: usize,
    len: usize,
) {
    if ABSOLUTE_POS < count {
        for tap in 0..2 * REACH {
            let cell = cell(positions[ABSOLUTE_POS], tap, len);
            atomic_add::<f32>(&words[cell], share(samples, positions, ABSOLUTE_POS, tap));
        }
    }
}

#[cube(launch)]
fn by_cell(samples: &[f32], positions: &[f32], parts: &mut [f32], count: usize, len: usize) {
    if ABSOLUTE_POS < len {
        let mut sum = Complex::<f32>::zero();
        for at in 0..count {
            let tap = (ABSOLUTE_POS + len - cell(positions[at], 0, len)) % len;
            if tap < 2 * REACH {
                sum += share(samples, positions, at, tap);
            }
        }
        parts[2 * ABSOLUTE_POS] = sum.re;
        parts[2 * ABSOLUTE_POS + 1] = sum.im;
    }
}
