//! A panel that several cubes factorise. Each holds a copy of the diagonal block, above its own
//! band of rows.
//!
//! The steps of LU and QR depend on all rows, so their cubes exchange a few numbers in each. They
//! must then all be running at once, which `Regimes::panel` sees to.

use cubecl::prelude::*;

use super::launcher::Linalg;
use super::transfer::Corner;
use super::workspace::{Tile, Workspace};
use crate::kernels::launch::{Matrices, bind, mailboxes, poll, post};
use crate::plan::linalg::Panel;
use crate::{Complex, Real};

/// A [`Panel`] as a kernel takes it.
#[derive(CubeType, CubeLaunch)]
pub(super) struct PanelArgs {
    pub(super) rows: usize,
    pub(super) width: usize,
    bands: usize,
    height: usize,
}

impl PanelArgs {
    pub(super) fn of(Panel { rows, width, bands, height, .. }: Panel) -> PanelArgsLaunch {
        PanelArgsLaunch::new(rows, width, bands, height)
    }
}

/// One cube's part of a panel.
#[derive(CubeType)]
pub(super) struct Band {
    pub(super) matrix: usize,
    pub(super) index: usize,
    /// Its first row below the diagonal block.
    pub(super) first: usize,
    /// The diagonal block and the band.
    pub(super) tile: Tile,
}

#[cube]
impl Band {
    /// It has no barrier.
    pub(super) fn load<F: Real>(
        space: &mut Workspace<F>,
        source: &Matrices,
        panel: &PanelArgs,
    ) -> Band {
        let (matrix, index, width) =
            (space.item / panel.bands, space.item % panel.bands, panel.width);
        let first = min(width + index * panel.height, panel.rows);
        let height = min(panel.height, panel.rows - first);
        let (diagonal, below) =
            (space.tile(0usize, 0usize, width, width), space.tile(width, 0usize, height, width));
        space.load(diagonal, source, Corner::of(matrix));
        space.load(below, source, Corner::new(matrix, first, 0usize));
        Band { matrix, index, first, tile: space.tile(0usize, 0usize, width + height, width) }
    }

    /// The first cube also stores the diagonal block.
    pub(super) fn store<F: Real>(&self, space: &Workspace<F>, target: &mut Matrices) {
        let width = self.tile.columns;
        let diagonal = space.tile(0usize, 0usize, select(self.index == 0, width, 0usize), width);
        space.store(diagonal, target, Corner::of(self.matrix));
        let below = space.tile(width, 0usize, self.tile.rows - width, width);
        space.store(below, target, Corner::new(self.matrix, self.first, 0usize));
    }
}

/// In each round, every cube of a panel posts a number for each column, and one more.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Peers<F: Real> {
    words: Box<[Atomic<F::Bits>]>,
    pub(super) count: usize,
    pub(super) height: usize,
    slots: usize,
}

impl<F: Real> Linalg<'_, F> {
    /// None, if one cube has the whole panel. There are as many rounds as slots.
    pub(super) fn peers(&self, matrices: usize, panel: Panel) -> SequenceArg<Peers<F>> {
        let slots = panel.width + 1;
        let words = (panel.bands > 1)
            .then(|| mailboxes::<F>(self.grid, matrices * panel.bands * slots * slots));
        words
            .iter()
            .map(|words| PeersLaunch::new(bind(words), panel.bands, panel.height, slots))
            .collect()
    }
}

#[cube]
impl<F: Real> Peers<F> {
    /// This cube's place among them.
    pub(super) fn own(&self, space: &Workspace<F>) -> usize {
        space.item % self.count
    }

    pub(super) fn post(&self, space: &Workspace<F>, round: usize, slot: usize, value: Complex<F>) {
        post::<F>(&self.words, (space.item * self.slots + round) * self.slots + slot, value);
    }

    pub(super) fn wait_for(
        &self,
        space: &Workspace<F>,
        peer: usize,
        round: usize,
        slot: usize,
    ) -> Complex<F> {
        let at = ((space.item - self.own(space) + peer) * self.slots + round) * self.slots + slot;
        let mut value = Complex::<F>::zero();
        let mut is_missing = true;
        while is_missing {
            let (found, is_late) = poll::<F>(&self.words, at);
            value = found;
            is_missing = is_late;
        }
        value
    }
}
