//! Non-uniform FFTs on CubeCL and Flex, as gridding and a pruned FFT.

use argand_ops::Window;
use argand_ops::expr::Kind::Complex;
use argand_ops::plan::fft::{Form, Side, Transform};
use burn_core::backend::TensorMetadata;
use burn_core::backend::tensor::FloatTensor;
use burn_core::tensor::DType;

use crate::extension::{Execute, apply, first, shown};
use crate::{AssignSpec, ComplexOps, FftSpec, GriddingSpec, MapSpec, NufftSpec, stored_shape};

/// A batch is transformed in slabs, whose grids take at most this much unless there is only one.
const SLAB_BYTES: usize = 1 << 27;

impl<B: ComplexOps> Execute<B> for NufftSpec
where
    GriddingSpec: Execute<B>,
{
    fn execute(self, inputs: Vec<FloatTensor<B>>) -> Vec<FloatTensor<B>> {
        let [values, coordinates, tables] = first(inputs);
        let (batch, dtype) = (values.shape()[0], values.dtype());
        let gridded = |values| {
            Execute::<B>::execute(self.gridding, vec![values, coordinates.clone(), tables.clone()])
                .remove(0)
        };
        let transformed = |values: FloatTensor<B>| {
            let fft = self.fft(values.shape()[0], dtype);
            if self.gridding.spreads {
                apply::<B>(fft, [gridded(values)])
            } else {
                gridded(apply::<B>(fft, [values]))
            }
        };
        let step = (SLAB_BYTES / (2 * dtype.size() * self.gridding.gridding.cells())).max(1);
        if batch <= step {
            return vec![transformed(values)];
        }
        let shapes = self.gridding.shapes(batch, &self.modes);
        let mut all =
            B::float_empty(stored_shape(&shapes[1], Complex), &values.device(), dtype.into());
        for start in (0..batch).step_by(step) {
            let slab = |shape: &Vec<usize>| {
                Window::whole(shape).sliced(0, start..batch.min(start + step), 1)
            };
            let [input, window] = shapes.each_ref().map(slab);
            let piece = transformed(shown::<B>(values.clone(), input, Complex));
            all = apply::<B>(AssignSpec { window, kind: Complex }, [all, piece]);
        }
        vec![all]
    }
}

impl NufftSpec {
    /// From a `batch` of modes to grids, or back. An axis is padded only when its turn comes, which spares
    /// the lines of zeros, and the last axis meets the whole grid because its lines are adjacent.
    fn fft(&self, batch: usize, dtype: DType) -> FftSpec {
        let GriddingSpec { gridding, spreads, .. } = self.gridding;
        let grid = gridding.shape();
        let along = |(at, (&modes, &cells)): (usize, (&usize, &usize))| {
            let input = Side { origin: modes / 2, deconvolution: Some(gridding.tiling.width) };
            let padded =
                Transform { input, ..Transform::new(1 + at, cells, Form::Complex, false, 1.0) };
            if spreads { padded.adjoint(modes) } else { padded }
        };
        let mut transforms: Vec<_> = self.modes.iter().zip(&grid).enumerate().map(along).collect();
        if spreads {
            transforms.reverse();
        }
        let shape = [&[batch][..], if spreads { &grid } else { &self.modes }].concat();
        FftSpec { map: MapSpec::copy(shape, dtype), transforms }
    }
}
