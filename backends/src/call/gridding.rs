//! Interpolating grids at sorted points, and its adjoint, which is spreading.

use argand_ops::expr::Kind::Complex;
use argand_ops::plan::nufft::Gridding;
use argand_ops::require;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, countable, elements, exactly};
use super::primitive::Primitive;
use super::sort_points::SortPointsSpec;
use crate::stored_shape;
use crate::table::Table;

/// Takes the values, and then the coordinates and tables of a [`SortPointsSpec`]. It has no gradient.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct GriddingSpec {
    pub gridding: Gridding,
    pub spreads: bool,
    /// Whether spreading must do without atomics.
    pub is_deterministic: bool,
}

impl GriddingSpec {
    /// The element shapes of the input and of the output, of which the uniform one has these `lens`.
    pub(crate) fn shapes(&self, batch: usize, lens: &[usize]) -> [Vec<usize>; 2] {
        let (uniform, samples) = ([&[batch], lens].concat(), vec![batch, self.gridding.points]);
        if self.spreads { [samples, uniform] } else { [uniform, samples] }
    }

    pub(super) fn output(&self, (shape, dtype): &Layout, lens: &[usize]) -> Vec<Layout> {
        vec![(stored_shape(&self.shapes(shape[0], lens)[1], Complex), *dtype)]
    }

    /// Checks `values` and `sorted` points, for a uniform side of these `lens`.
    pub(super) fn check_with(
        &self,
        [values, sorted @ ..]: &[Layout; 3],
        lens: &[usize],
        table: &Table,
    ) -> Checked {
        let (sort, shape) = (SortPointsSpec(self.gridding), elements(values)?);
        sort.check_gridding(values.1, table)?;
        require!(*sorted == sort.sorted(values.1), "{sorted:?} are not the sorted points");
        let [input, output] = self.shapes(shape[0], lens);
        require!(shape == input, "the values are {shape:?}, not {input:?}");
        countable(&output)
    }
}

impl Primitive for GriddingSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        self.output(&inputs[0], &self.gridding.shape())
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        self.check_with(exactly(inputs)?, &self.gridding.shape(), table)
    }
}
