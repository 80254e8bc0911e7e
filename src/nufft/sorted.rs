//! Points that are sorted for one grid, and the primitives that take them.

use argand_backends::{Error, GriddingSpec, NufftSpec, SortPointsSpec, Tensors, dispatch, raise};
use argand_ops::plan::nufft::Gridding;
use argand_ops::scalar::nufft::Width;
use burn_core::backend::{Dispatch, DispatchTensor};
use burn_core::tensor::{Int, Tensor};

use crate::ComplexTensor;
use crate::check::{self, Placement};

#[derive(Clone, Debug)]
pub(super) struct SortedPoints {
    pub(super) spec: NufftSpec,
    pub(super) points: Tensor<2>,
    /// The coordinates and the tables.
    sorted: [DispatchTensor; 2],
}

impl SortedPoints {
    /// Waits for the device, to learn whether all points are finite.
    pub(super) fn new(
        op: &'static str,
        points: Tensor<2>,
        (modes, width): (&[usize], Width),
        is_deterministic: bool,
    ) -> Result<Self, Error> {
        let (dtype, count) = (points.dtype(), points.dims()[1]);
        let table = Placement::new(op, points.device(), dtype)?.table;
        let gridding = Gridding::new(modes, width, count);
        NufftSpec::check_grid(op, (modes, &gridding), dtype, table)?;
        table.check_size(op, &[count], 2 * dtype.size())?;
        check::outside_capture(op, table, "call it before the capture")?;

        let angles =
            Tensors::<Dispatch>::floats([points.clone().without_autodiff().into_dispatch()]);
        let outputs = angles.run(SortPointsSpec(gridding)).into_any_kind();
        let [coordinates, tables, status] = outputs.try_into().expect("it has three outputs");
        let status: Vec<i32> =
            crate::data::read(op, Tensor::<1, Int>::from_dispatch(status))?.iter().collect();
        if status[0] > 0 {
            return Err(raise::point_not_finite(op, status[0] as usize - 1));
        }
        let gridding = GriddingSpec {
            gridding,
            spreads: false,
            is_deterministic: is_deterministic || status[1] > 0,
        };
        Ok(Self {
            spec: NufftSpec { gridding, modes: modes.to_vec() },
            points,
            sorted: [coordinates, tables],
        })
    }

    /// The transform of type 1 if it `spreads`, or else of type 2.
    pub(super) fn transform<const D: usize, const D2: usize>(
        &self,
        values: ComplexTensor<D>,
        spreads: bool,
    ) -> ComplexTensor<D2> {
        let ([coordinates, tables], points) =
            (self.sorted.clone(), self.points.clone().into_dispatch());
        let result = dispatch(
            self.spec.directed(spreads),
            [values.pending.into_stored(), coordinates, tables, points],
        );
        ComplexTensor::from_interleaved(Tensor::from_dispatch(result))
    }

    /// Spreads `samples` and interpolates them again, which convolves them with a smooth window.
    pub(super) fn smoothed(&self, samples: ComplexTensor<2>) -> ComplexTensor<2> {
        let gridded = |values, spreads| {
            dispatch(
                self.spec.directed(spreads).gridding,
                [values].into_iter().chain(self.sorted.clone()),
            )
        };
        let cells = gridded(samples.pending.into_stored(), true);
        ComplexTensor::from_interleaved(Tensor::from_dispatch(gridded(cells, false)))
    }
}
