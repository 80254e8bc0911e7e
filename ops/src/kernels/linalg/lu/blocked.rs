//! Right-looking LU with two levels of blocks. Panels update their own block of columns, and each block
//! updates the rest of the matrix.

use cubecl::prelude::*;

use super::tile::{chosen, eliminate, further_vectors, origin, tile_shape};
use crate::kernels::launch::{Matrices, launch};

use crate::kernels::linalg::launcher::Linalg;
use crate::kernels::linalg::matrix::MatrixView;
use crate::kernels::linalg::panel::{Band, PanelArgs, Peers};
use crate::kernels::linalg::substitute::{substitute, tile_shape as solve_shape};
use crate::kernels::linalg::transfer::{Corner, RowOrder};
use crate::kernels::linalg::workspace::{CubeArgs, Workspace};
use crate::plan::PLANE;
use crate::plan::linalg::{CubeSize, PANEL, Panel, Sweep, TileShape, Triangle};
use crate::scalar::linalg::RowRange;
use crate::{Complex, Real};

/// The columns that panels update, before they update the rest of the matrix together.
const BLOCK: usize = 256;

/// The columns whose rows one cube exchanges.
const SIDES: usize = 16;

/// A panel also holds the pivots of the rows that it moves.
fn panel_shape(rows: usize, width: usize) -> TileShape {
    let shape = tile_shape(rows, width);
    TileShape { extra: shape.extra + 2 * width, ..shape }
}

impl<F: Real> Linalg<'_, F> {
    pub(super) fn blocked_lu(
        &self,
        factors: &MatrixView,
        pivots: &MatrixView,
        a: &MatrixView,
        is_scaled: u32,
    ) {
        let [rows, columns] = a.sides();
        let layout = self.regimes.place(TileShape::new(1, 1, PLANE));
        let (dims, args) = self.cubes(a.count() * rows, layout, &[a, pivots]);
        let scanned = if is_scaled == 1 { columns } else { 0 };
        // SAFETY: a cube reads one row. It is the smallest kind, and has a cell for each unit.
        unsafe {
            launch!(self.grid, dims => start_pivots::<F>(a.bind(&dims), pivots.bind(&dims), args, rows, scanned));
        }
        self.permute(factors, a, [Some(pivots), None]);

        let (steps, moves) = (rows.min(columns), self.scratch(a, 2 * PANEL, 2));

        for first in (0..steps).step_by(BLOCK) {
            let end = steps.min(first + BLOCK);
            let reach = if end == steps { columns } else { end };
            let mut step = first;
            while step < end {
                let panel = self.regimes.panel(a.count(), [rows - step, end - step], panel_shape);
                let next = step + panel.width;
                self.factor_panel(
                    &factors.block(step.., step..next),
                    &pivots.block(step.., ..),
                    &moves,
                    panel,
                );
                self.exchange_rows(&factors.block(step.., ..), &moves, [step, next, reach]);
                let (lower, upper) =
                    (factors.block(next.., step..next), factors.block(step..next, next..reach));
                self.subtract(&factors.block(next.., next..reach), &lower, &upper);
                step = next;
            }
            if reach < columns {
                let upper = factors.block(first..end, end..);
                self.solve_in_place(
                    &upper,
                    &factors.block(first..end, first..end),
                    Sweep::new(Triangle::Lower, true),
                );
                self.subtract(
                    &factors.block(end.., end..),
                    &factors.block(end.., first..end),
                    &upper,
                );
            }
        }
    }

    fn factor_panel(&self, a: &MatrixView, pivots: &MatrixView, moves: &MatrixView, panel: Panel) {
        let (used, peers) = ([a, pivots, moves], self.peers(a.count(), panel));
        let (dims, args) = self.cubes(a.count() * panel.bands, panel.layout, &used);
        let [a, pivots, moves] = used.map(|matrices| matrices.bind(&dims));
        // SAFETY: the tile was laid out for a band of the panel, whose rows each have a pivot. It
        // is no wider than it is tall, nor than `moves` allows.
        unsafe {
            launch!(self.grid, dims => lu_panel::<F>(a, pivots, moves, args, PanelArgs::of(panel), peers));
        }
    }

    /// Moves the rows beside the panel at the columns `first..next`, and solves for those up to
    /// `reach`.
    fn exchange_rows(&self, a: &MatrixView, moves: &MatrixView, [first, next, reach]: [usize; 3]) {
        let ([rows, columns], width) = (a.sides(), next - first);
        let shape = |sides| solve_shape(width, 2 * width, sides);
        let sides = self.regimes.longest(CubeSize::Medium, SIDES, shape).max(1);
        let tiles = first.div_ceil(sides) + (columns - next).div_ceil(sides);
        if tiles == 0 {
            return;
        }
        let (dims, args) =
            self.cubes(a.count() * tiles, self.regimes.place(shape(sides)), &[a, moves]);
        let [from, to] =
            [0, 1].map(|at| RowOrder::of(Some(&moves.block(.., at..at + 1)), rows, &dims));
        // SAFETY: a cube has columns of its own, which the tile holds, and tests the rows that it
        // moves.
        unsafe {
            launch!(self.grid, dims => exchange_and_solve::<F>(
                a.bind(&dims), from, to, args, first, next, reach, columns, sides,
            ));
        }
    }
}

/// Leaves each row in its place, with the exponent that its first `columns` call for.
#[cube(launch_unchecked, address_type = "dynamic")]
fn start_pivots<F: Real>(
    a: &Matrices,
    pivots: &mut Matrices,
    args: &CubeArgs<F>,
    rows: usize,
    columns: usize,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let (matrix, row) = (Corner::of(space.item / rows), space.item % rows);
        let mut range = RowRange::of::<F>(Complex::<F>::zero());
        for column in range_stepped(space.unit, columns, space.units()) {
            range = range.with::<F>(matrix.get::<F>(a, row, column));
        }
        let at = space.vectors + space.unit;
        space.set(at, Complex::<F>::new(F::cast_from(range.largest), F::cast_from(range.smallest)));
        space.sync();
        if space.unit == 0 {
            for other in 1..space.units() {
                let both = space.get(space.vectors + other);
                range = range.joined(RowRange {
                    largest: i32::cast_from(both.re),
                    smallest: i32::cast_from(both.im),
                });
            }
            let entry =
                Complex::<F>::new(F::cast_from(row as u32), F::cast_from(range.shift::<F>()));
            matrix.set::<F>(pivots, row, 0usize, entry);
            if row == 0 {
                matrix.set::<F>(pivots, rows, 0usize, Complex::<F>::zero());
            }
        }
    }
}

/// The exchanges move the panel's first rows and those that they chose. For each of these, `moves` gets
/// the row that it comes from and the row itself, which is past the end if it is among the first too.
#[cube(launch_unchecked, address_type = "dynamic")]
fn lu_panel<F: Real>(
    a: &mut Matrices,
    pivots: &mut Matrices,
    moves: &mut Matrices,
    args: &CubeArgs<F>,
    panel: &PanelArgs,
    peers: &Sequence<Peers<F>>,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let band = Band::load::<F>(&mut space, &*a, panel);
        let exchanges = eliminate::<F>(&mut space, band.tile, peers);
        let (rows, width, matrix) = (panel.rows, panel.width, Corner::of(band.matrix));
        let (held, count) =
            (further_vectors::<F>(&space, width), select(band.index == 0, 2 * width, 0usize));
        let before = matrix.get::<F>(&*pivots, rows, 0usize);
        for at in range_stepped(space.unit, count, space.units()) {
            let from = origin::<F>(&space, width, moved::<F>(&space, width, at));
            space.set(held + at, matrix.get::<F>(&*pivots, from, 0usize));
            matrix.set::<F>(moves, at, 0usize, Complex::<F>::from_real(F::cast_from(from as u32)));
        }
        band.store::<F>(&space, a);
        space.sync();
        for at in range_stepped(space.unit, count, space.units()) {
            let row = moved::<F>(&space, width, at);
            matrix.set::<F>(pivots, row, 0usize, space.get(held + at));
            let to = select(at >= width && row < width, rows, row);
            matrix.set::<F>(moves, at, 1usize, Complex::<F>::from_real(F::cast_from(to as u32)));
        }
        if space.unit == 0 && band.index == 0 {
            matrix.set::<F>(pivots, rows, 0usize, before.plus_real(F::cast_from(exchanges)));
        }
    }
}

#[cube]
fn moved<F: Real>(space: &Workspace<F>, width: usize, at: usize) -> usize {
    select(at < width, at, chosen::<F>(space, max(at, width) - width))
}

/// A cube takes so many `sides` of the columns before the panel, or of those after it.
#[cube(launch_unchecked, address_type = "dynamic")]
fn exchange_and_solve<F: Real>(
    a: &mut Matrices,
    from: &Sequence<RowOrder>,
    to: &Sequence<RowOrder>,
    args: &CubeArgs<F>,
    first: usize,
    next: usize,
    reach: usize,
    columns: usize,
    sides: usize,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let (width, before) = (next - first, first.div_ceil(sides));
        let tiles = before + (columns - next).div_ceil(sides);
        let (matrix, tile) = (space.item / tiles, space.item % tiles);
        let is_before = tile < before;
        let start = select(is_before, tile * sides, next + (max(tile, before) - before) * sides);
        let count = min(sides, select(is_before, first, columns) - start);
        let (rows, corner) =
            (space.tile(0usize, width, 2 * width, count), Corner::new(matrix, 0usize, start));
        space.gather(rows, &*a, corner, from);
        if !is_before && start < reach {
            let lower = space.tile(0usize, 0usize, width, width);
            let upper = space.tile(0usize, width, width, min(count, reach - start));
            space.load(lower, &*a, Corner::new(matrix, 0usize, first));
            substitute::<F>(&mut space, lower, upper, true, Triangle::Lower);
        }
        space.sync();
        space.scatter(rows, a, corner, to);
    }
}
