//! Sorting the points of a non-uniform FFT into the bins of its grid.

use argand_ops::plan::nufft::Gridding;
use argand_ops::require;
use burn_core::tensor::DType;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, OP, exactly, precision, text};
use super::primitive::Primitive;
use crate::table::Table;
use crate::wide;

/// Takes the angles as `[rank, points]`. Gives the sorted coordinates, their [tables](Gridding::tables), and a
/// status: one more than the first point that is not finite, or else zero, and whether a bin is crowded.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct SortPointsSpec(pub Gridding);

impl SortPointsSpec {
    /// The coordinates and the tables.
    pub(crate) fn sorted(self, dtype: DType) -> [Layout; 2] {
        let Gridding { tiling, points, .. } = self.0;
        [
            ([points, tiling.rank].into(), dtype),
            ([self.0.tables().iter().sum::<usize>()].into(), DType::U32),
        ]
    }

    pub(super) fn check_gridding(self, dtype: DType, table: &Table) -> Checked {
        precision(table, [dtype])?;
        require!(
            self.0.is_valid() && dtype == wide(dtype),
            "{:?} in {dtype:?} is malformed",
            self.0
        );
        table.check_size(OP, &self.0.grid, 2 * dtype.size()).map_err(text)
    }
}

impl Primitive for SortPointsSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        self.sorted(inputs[0].1).into_iter().chain([([2].into(), DType::I32)]).collect()
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let [(shape, dtype)] = exactly(inputs)?;
        self.check_gridding(*dtype, table)?;
        require!(
            shape[..] == [self.0.tiling.rank, self.0.points],
            "{shape} are not the points of {:?}",
            self.0
        );
        Ok(())
    }
}
