//! Rank-one updates of a tile.

use cubecl::prelude::*;

use super::arithmetic::minus_product;
use super::workspace::Workspace;
use crate::{Complex, Real};

/// A few of a unit's rows of one column, which it keeps in registers for a rank-one update.
#[derive(CubeType)]
pub(super) struct Strip<F: Real> {
    /// A row past the end is replaced by the first, which no other unit writes.
    rows: Sequence<usize>,
    is_inside: Sequence<bool>,
    values: Sequence<Complex<F>>,
}

#[cube]
impl<F: Real> Strip<F> {
    /// The rows from `first` on, of those before `end`.
    pub(super) fn load(space: &Workspace<F>, column: usize, first: usize, end: usize) -> Strip<F> {
        let mut rows = Sequence::<usize>::new();
        let mut is_inside = Sequence::<bool>::new();
        let mut values = Sequence::<Complex<F>>::new();
        #[unroll]
        for at in 0..comptime!(space.config.strip()) {
            let row = first + at * space.down;
            is_inside.push(row < end);
            rows.push(select(row < end, row, first));
            values.push(space.get(column + rows[at]));
        }
        Strip::<F> { rows, is_inside, values }
    }

    /// Takes `factor` times itself from the same rows of another column.
    pub(super) fn subtract_from(
        &self,
        space: &mut Workspace<F>,
        column: usize,
        factor: Complex<F>,
    ) {
        let mut results = Sequence::<Complex<F>>::new();
        #[unroll]
        for at in 0..comptime!(space.config.strip()) {
            results.push(minus_product::<F>(
                space.get(column + self.rows[at]),
                factor,
                self.values[at],
            ));
        }
        #[unroll]
        for at in 0..comptime!(space.config.strip()) {
            if self.is_inside[at] {
                space.set(column + self.rows[at], results[at]);
            }
        }
    }
}
