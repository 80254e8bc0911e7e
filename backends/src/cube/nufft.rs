//! Sorting non-uniform points, and moving values between them and a grid.

use argand_ops::expr::Kind::{Complex, Real};
use argand_ops::kernels::nufft::{SortedPoints, interpolate, sort_points, spread};
use burn_core::backend::TensorMetadata;
use burn_cubecl::CubeBackend;
use burn_cubecl::kernel::into_contiguous;
use burn_cubecl::tensor::CubeTensor;

use super::map::dense;
use super::tensor::{Context, computed_in, view};
use crate::extension::{Execute, first, zeros};
use crate::{GriddingSpec, SortPointsSpec};

impl Execute<CubeBackend> for SortPointsSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let [angles] = first(inputs).map(|angles| dense(angles, Real));
        let context = Context::of(&angles);
        let [coordinates, tables] =
            self.sorted(angles.dtype).map(|(shape, dtype)| context.empty(&shape, Real, dtype));
        let status = context.flags(2);
        let sorted = SortedPoints {
            gridding: self.0,
            coordinates: &view(&coordinates, Real),
            tables: &view(&tables, Real),
        };
        computed_in!(
            angles.dtype,
            sort_points(context.grid(), &view(&angles, Real), sorted, &view(&status, Real))
        );
        vec![coordinates, tables, status]
    }
}

impl Execute<CubeBackend> for GriddingSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        let [values, coordinates, tables] = first(inputs);
        let (context, dtype, values) = (Context::of(&values), values.dtype, dense(values, Complex));
        let [coordinates, tables] =
            [dense(coordinates, Real), into_contiguous(tables)].map(|tensor| view(&tensor, Real));
        let points =
            SortedPoints { gridding: self.gridding, coordinates: &coordinates, tables: &tables };
        let [_, shape] = self.shapes(values.shape()[0], &self.gridding.shape());
        let (grid, table, source) = (context.grid(), context.table, view(&values, Complex));
        if self.spreads {
            let cells = zeros::<CubeBackend>(shape, Complex, &values);
            let strategy = table.spread_strategy(dtype, self.is_deterministic);
            computed_in!(dtype, spread(grid, strategy, points, &source, &view(&cells, Complex)));
            vec![cells]
        } else {
            let samples = context.empty(&shape, Complex, dtype);
            computed_in!(
                dtype,
                interpolate(grid, table.shared_bytes(), points, &source, &view(&samples, Complex))
            );
            vec![samples]
        }
    }
}
