//! Non-uniform FFTs on the host, with the bins and tiles of the kernels.

mod bins;
mod interpolate;
mod points;
mod spread;

use argand_ops::expr::Kind::{Complex, Real};
use burn_core::backend::TensorMetadata;
use burn_core::tensor::DType;
use burn_flex::{Flex, FlexTensor};

use self::points::Points;
use super::map::dense;
use super::memory::Buffer;
use super::storage::{Float, numbers, tensor};
use crate::extension::{Execute, first};
use crate::{GriddingSpec, SortPointsSpec, stored_shape};

impl Execute<Flex> for SortPointsSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let [angles] = first(inputs).map(|angles| dense(angles, Real));
        match angles.dtype() {
            DType::F64 => self.sort::<f64>(&angles),
            _ => self.sort::<f32>(&angles),
        }
    }
}

impl SortPointsSpec {
    fn sort<F: Float>(self, angles: &FlexTensor) -> Vec<FlexTensor> {
        let [coordinates_layout, tables_layout] = self.sorted(angles.dtype());
        let mut coordinates = Buffer::<F>::new(coordinates_layout.0.num_elements());
        let (mut tables, mut status) = (Buffer::zeros(tables_layout.0[0]), Buffer::<i32>::zeros(2));
        let invalid = bins::sort_points(self.0, numbers(angles), &mut coordinates, &mut tables);
        status[0] = invalid.map_or(0, |position| position as i32 + 1);
        vec![
            tensor(coordinates, coordinates_layout.0, coordinates_layout.1),
            tensor(tables, tables_layout.0, tables_layout.1),
            tensor(status, [2].into(), DType::I32),
        ]
    }
}

impl Execute<Flex> for GriddingSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let [values, coordinates, tables] = first(inputs);
        let inputs = [dense(values, Complex), dense(coordinates, Real), tables.to_contiguous()];
        // Rows of taps are padded to whole vectors.
        vec![match (inputs[0].dtype(), self.gridding.tiling.width.get()) {
            (DType::F64, ..=4) => self.run::<f64, 4>(&inputs),
            (DType::F64, ..=8) => self.run::<f64, 8>(&inputs),
            (DType::F64, _) => self.run::<f64, 16>(&inputs),
            (_, ..=4) => self.run::<f32, 4>(&inputs),
            (_, ..=8) => self.run::<f32, 8>(&inputs),
            (_, _) => self.run::<f32, 16>(&inputs),
        }]
    }
}

impl GriddingSpec {
    fn run<F: Float, const TAPS: usize>(
        self,
        [values, coordinates, tables]: &[FlexTensor; 3],
    ) -> FlexTensor {
        let points = Points::<F, TAPS>::new(self.gridding, numbers(coordinates), numbers(tables));
        let [_, shape] = self.shapes(values.shape()[0], &self.gridding.shape());
        let mut out = Buffer::<F>::new(2 * shape.iter().product::<usize>());
        if self.spreads {
            spread::spread(&points, numbers(values), &mut out);
        } else {
            interpolate::interpolate(&points, numbers(values), &mut out);
        }
        tensor(out, stored_shape(&shape, Complex), values.dtype())
    }
}
