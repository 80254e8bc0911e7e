//! Non-uniform FFTs of type 2, and their adjoints of type 1.

use argand_ops::plan::nufft::Gridding;
use argand_ops::require;
use burn_core::tensor::DType;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, exactly};
use super::gridding::GriddingSpec;
use super::primitive::{Empty, Primitive};
use crate::Error;
use crate::table::Table;

/// Takes the inputs of its gridding, and then the points as they were given, which only get a gradient.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct NufftSpec {
    /// Type 1 spreads.
    pub gridding: GriddingSpec,
    pub modes: Vec<usize>,
}

impl NufftSpec {
    /// Refuses `modes` whose grid the kernels or the device cannot take.
    pub fn check_grid(
        op: &'static str,
        (modes, gridding): (&[usize], &Gridding),
        dtype: DType,
        table: &Table,
    ) -> Result<(), Error> {
        let limit = Gridding::MAX_CELLS.min(table.max_bytes() / (2 * dtype.size()));
        if gridding.is_valid() && gridding.cells() <= limit {
            return Ok(());
        }
        let (modes, grid, device) = (modes.to_vec(), gridding.shape(), table.name().into());
        Err(Error::GridTooLarge { op, modes, grid, device, limit })
    }

    /// The transform of type 1 if it `spreads`, or else of type 2.
    #[must_use]
    pub fn directed(&self, spreads: bool) -> Self {
        Self { gridding: GriddingSpec { spreads, ..self.gridding }, modes: self.modes.clone() }
    }
}

impl Primitive for NufftSpec {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        self.gridding.output(&inputs[0], &self.modes)
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let ([own @ .., _], gridding) = (exactly::<4>(inputs)?, self.gridding.gridding);
        self.gridding.check_with(own, &self.modes, table)?;
        let planned = || Gridding::new(&self.modes, gridding.tiling.width, gridding.points);
        require!(
            self.modes.len() == gridding.tiling.rank && gridding == planned(),
            "{gridding:?} is not the grid of the modes {:?}",
            self.modes
        );
        Ok(())
    }

    fn if_empty(&self, has_empty_input: bool) -> Option<Empty> {
        (has_empty_input || self.modes.contains(&0)).then_some(Empty::ZEROS)
    }
}
