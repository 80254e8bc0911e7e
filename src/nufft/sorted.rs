//! Points that are sorted for one grid, and the primitives that take them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use argand_backends::{Error, GriddingSpec, NufftSpec, SortPointsSpec, Tensors, dispatch, raise};
use argand_ops::plan::nufft::Gridding;
use argand_ops::scalar::nufft::Width;
use burn_core::backend::{Dispatch, DispatchTensor};
use burn_core::tensor::{Int, Tensor};

use crate::ComplexTensor;
use crate::check::{self, Placement};
use crate::readback::{Check, Unverified, download};

#[derive(Clone, Debug)]
pub(super) struct SortedPoints {
    pub(super) spec: NufftSpec,
    pub(super) points: Tensor<2>,
    /// The coordinates and the tables.
    sorted: [DispatchTensor; 2],
    /// Whether a bin may have too many points for atomics. It is set until the device says otherwise.
    is_crowded: Arc<AtomicBool>,
}

impl SortedPoints {
    /// Its check is that all points are finite.
    pub(super) fn new(
        op: &'static str,
        points: Tensor<2>,
        (modes, width): (&[usize], Width),
        is_deterministic: bool,
    ) -> Result<Unverified<Self>, Error> {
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
        let is_crowded = Arc::new(AtomicBool::new(true));
        let check = Check::new(op, table, read_status(op, status, is_crowded.clone()));
        let gridding = GriddingSpec { gridding, spreads: false, is_deterministic };
        let spec = NufftSpec { gridding, modes: modes.to_vec() };
        Ok(Unverified::new(
            Self { spec, points, sorted: [coordinates, tables], is_crowded },
            [check],
        ))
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
            self.directed(spreads),
            [values.pending.into_stored(), coordinates, tables, points],
        );
        ComplexTensor::from_interleaved(Tensor::from_dispatch(result))
    }

    /// Spreads `samples` and interpolates them again, which convolves them with a smooth window.
    pub(super) fn smoothed(&self, samples: ComplexTensor<2>) -> ComplexTensor<2> {
        let gridded = |values, spreads| {
            dispatch(
                self.directed(spreads).gridding,
                [values].into_iter().chain(self.sorted.clone()),
            )
        };
        let cells = gridded(samples.pending.into_stored(), true);
        ComplexTensor::from_interleaved(Tensor::from_dispatch(gridded(cells, false)))
    }

    fn directed(&self, spreads: bool) -> NufftSpec {
        let mut spec = self.spec.directed(spreads);
        spec.gridding.is_deterministic |= self.is_crowded.load(Relaxed);
        spec
    }
}

async fn read_status(
    op: &'static str,
    status: DispatchTensor,
    is_crowded: Arc<AtomicBool>,
) -> Result<(), Error> {
    let status: Vec<i32> =
        download(op, Tensor::<1, Int>::from_dispatch(status)).await?.iter().collect();
    is_crowded.store(status[1] > 0, Relaxed);
    if status[0] > 0 { Err(raise::point_not_finite(op, status[0] as usize - 1)) } else { Ok(()) }
}
