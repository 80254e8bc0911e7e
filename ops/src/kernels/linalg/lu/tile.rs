//! One cube factorises a matrix, or a panel of one.

use cubecl::prelude::*;

use crate::kernels::launch::Matrices;
use crate::kernels::linalg::panel::Peers;
use crate::kernels::linalg::strip::Strip;
use crate::kernels::linalg::transfer::Corner;
use crate::kernels::linalg::workspace::{CubeArgs, Tile, Workspace, shuffled};
use crate::plan::PLANE;
use crate::plan::linalg::TileShape;
use crate::scalar::linalg::{Reciprocal, RowRange, abs1, exceeds, exp2i};
use crate::{Complex, Real};

/// The vectors start with this many candidates for a pivot. The row that each step chose follows.
const CANDIDATES: usize = 32;

pub(super) fn tile_shape(rows: usize, columns: usize) -> TileShape {
    TileShape::new(rows, columns, CANDIDATES + rows.min(columns))
}

/// The first cell after the vectors of [`tile_shape`].
#[cube]
pub(super) fn further_vectors<F: Real>(space: &Workspace<F>, steps: usize) -> usize {
    space.vectors + CANDIDATES + steps
}

#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn lu_tiles<F: Real>(
    matrices: &Matrices,
    factors: &mut Matrices,
    pivots: &mut Matrices,
    args: &CubeArgs<F>,
    rows: usize,
    columns: usize,
    is_scaled: u32,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let (a, matrix) = (space.tile(0usize, 0usize, rows, columns), Corner::of(space.item));
        let steps = min(rows, columns);
        let shifts = further_vectors::<F>(&space, steps);
        space.load(a, matrices, matrix);
        space.sync();
        for row in range_stepped(space.unit, rows, space.units()) {
            let mut range = RowRange::of::<F>(space.get(a.at(row, 0usize)));
            for column in 1..columns {
                range = range.with::<F>(space.get(a.at(row, column)));
            }
            let shift = select(is_scaled == 1, range.shift::<F>(), 0i32);
            space.set(shifts + row, Complex::<F>::from_real(F::cast_from(shift)));
            for column in 0..select(shift == 0, 0usize, columns) {
                let value = space.get(a.at(row, column)).scaled(exp2i::<F>(shift));
                space.set(a.at(row, column), value);
            }
        }
        let exchanges = eliminate::<F>(&mut space, a, &Sequence::new());
        space.store(a, factors, matrix);
        for row in range_stepped(space.unit, rows, space.units()) {
            let from = origin::<F>(&space, steps, row);
            let entry = Complex::<F>::new(F::cast_from(from as u32), space.get(shifts + from).re);
            matrix.set::<F>(pivots, row, 0usize, entry);
        }
        if space.unit == 0 {
            matrix.set::<F>(pivots, rows, 0usize, Complex::<F>::from_real(F::cast_from(exchanges)));
        }
    }
}

/// Factorises a tile in place, with a barrier before and after. It gives the first unit the number
/// of exchanges.
#[cube]
pub(super) fn eliminate<F: Real>(
    space: &mut Workspace<F>,
    a: Tile,
    peers: &Sequence<Peers<F>>,
) -> u32 {
    let mut exchanges = 0u32;
    space.sync();
    for step in 0..min(a.rows, a.columns) {
        let best = find_pivot::<F>(space, a, step);
        let mut row = u32::cast_from(best.im) as usize;
        let mut in_panel = row;
        #[unroll]
        for at in 0..peers.len() {
            if space.unit < PLANE {
                let (own, overall) = agree_on_pivot::<F>(space, a, step, best, &peers[at]);
                row = own;
                in_panel = overall;
            }
        }
        exchanges += u32::cast_from(in_panel != step);
        if space.unit == 0 {
            let at = space.vectors + CANDIDATES + step;
            space.set(at, Complex::<F>::from_real(F::cast_from(in_panel as u32)));
        }
        for column in range_stepped(space.unit, a.columns, space.units()) {
            let (upper, lower) = (space.get(a.at(step, column)), space.get(a.at(row, column)));
            space.set(a.at(step, column), lower);
            space.set(a.at(row, column), upper);
        }
        space.sync();
        if step + 1 + space.unit < a.rows {
            let reciprocal = Reciprocal::<F>::of_pivot(space.get(a.at(step, step)));
            for below in range_stepped(step + 1 + space.unit, a.rows, space.units()) {
                let multiplier = reciprocal.times(space.get(a.at(below, step)));
                space.set(a.at(below, step), multiplier);
            }
        }
        space.sync();
        for first in range_stepped(step + 1 + space.lane, a.rows, space.strip_step()) {
            let multipliers = Strip::<F>::load(&*space, a.column(step), first, a.rows);
            for column in range_stepped(step + 1 + space.group, a.columns, space.across) {
                let upper = space.get(a.at(step, column));
                multipliers.subtract_from(space, a.column(column), upper);
            }
        }
        space.sync();
    }
    exchanges
}

/// The row that a step exchanged with its own.
#[cube]
pub(super) fn chosen<F: Real>(space: &Workspace<F>, step: usize) -> usize {
    u32::cast_from(space.get(space.vectors + CANDIDATES + step).re) as usize
}

/// Where the row was before the exchanges of so many `steps`.
#[cube]
pub(super) fn origin<F: Real>(space: &Workspace<F>, steps: usize, row: usize) -> usize {
    let mut place = row;
    for back in 0..steps {
        let step = steps - 1 - back;
        let other = chosen::<F>(space, step);
        place = select(place == step, other, select(place == other, step, place));
    }
    place
}

/// The first row with the largest element, from the diagonal down. A candidate is a size and a row.
#[cube]
fn find_pivot<F: Real>(space: &mut Workspace<F>, a: Tile, step: usize) -> Complex<F> {
    let config = comptime!(space.config);
    let searchers =
        comptime!(if config.has_planes { config.units } else { config.units.min(CANDIDATES) });
    let mut best = Complex::<F>::new(F::new(0.0), F::cast_from(step as u32));
    if space.unit < searchers {
        for row in range_stepped(step + space.unit, a.rows, searchers) {
            let own =
                Complex::<F>::new(abs1::<F>(space.get(a.at(row, step))), F::cast_from(row as u32));
            best = Complex::<F>::choose(exceeds::<F>(own.re, best.re), own, best);
        }
    }
    let together = comptime!(if config.has_planes { PLANE } else { 1 });
    if comptime!(config.has_planes) {
        best = best_of_plane::<F>(best, PLANE);
    }
    if comptime!(searchers > together) {
        if space.unit < searchers && space.unit.is_multiple_of(together) {
            let at = space.vectors + space.unit / together;
            space.set(at, best);
        }
        space.sync();
        if comptime!(config.has_planes) {
            best = space.get(space.vectors + space.unit % comptime!(searchers / together));
            best = best_of_plane::<F>(best, comptime!(searchers / together));
        } else {
            for other in 0..searchers {
                best = better::<F>(best, space.get(space.vectors + other));
            }
        }
    }
    best
}

/// The first plane of each cube posts its `best` row, and fetches the best of all. It gives that
/// row's place in the tile and in the panel. Another cube's row is copied to the spare one.
#[cube]
fn agree_on_pivot<F: Real>(
    space: &mut Workspace<F>,
    a: Tile,
    step: usize,
    best: Complex<F>,
    peers: &Peers<F>,
) -> (usize, usize) {
    let (own, row, width) = (peers.own(&*space), u32::cast_from(best.im) as usize, a.columns);
    if space.unit < width {
        peers.post(&*space, step, space.unit, space.get(a.at(row, space.unit)));
    }
    if space.unit == 0 {
        let in_panel = row + select(row < width, 0usize, own * peers.height);
        peers.post(&*space, step, width, Complex::<F>::new(best.re, F::cast_from(in_panel as u32)));
    }
    let posted = peers.wait_for(&*space, min(space.unit, peers.count - 1), step, width);
    let in_panel = u32::cast_from(best_of_plane::<F>(posted, PLANE).im) as usize;
    // Every cube has the diagonal block.
    let holder = select(in_panel < width, own, (max(in_panel, width) - width) / peers.height);
    if holder != own && space.unit < width {
        let value = peers.wait_for(&*space, holder, step, space.unit);
        space.set(a.at(a.rows, space.unit), value);
    }
    (select(in_panel < width, in_panel, select(holder == own, row, a.rows)), in_panel)
}

/// The best candidate among so many adjacent `units`.
#[cube]
fn best_of_plane<F: Real>(own: Complex<F>, #[comptime] units: usize) -> Complex<F> {
    let mut best = own;
    sync_plane();
    #[unroll]
    for level in 0..comptime!(units.ilog2()) {
        best = better::<F>(best, shuffled::<F>(best, comptime!(1u32 << level)));
    }
    best
}

#[cube]
fn better<F: Real>(a: Complex<F>, b: Complex<F>) -> Complex<F> {
    let wins = exceeds::<F>(b.re, a.re) | (!exceeds::<F>(a.re, b.re) & (b.im < a.im));
    Complex::<F>::choose(wins, b, a)
}
