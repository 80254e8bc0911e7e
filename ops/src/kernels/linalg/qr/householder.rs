//! Finding and applying reflectors within a cube's tile. A group of units shares each column.

use cubecl::prelude::*;

use crate::kernels::linalg::arithmetic::{minus_product, plus_dot};
use crate::kernels::linalg::panel::Peers;
use crate::kernels::linalg::workspace::{Tile, Workspace, shuffled};
use crate::plan::PLANE;
use crate::plan::linalg::{IN_FLIGHT, TileShape};
use crate::plan::matmul::RUN;
use crate::scalar::linalg::{Reflector, abs1, column_exponent, exp2i};
use crate::{Complex, Real};

/// What the vectors hold for each column, at these offsets: its element in the row of the step, its
/// scale, and from there on its reflector.
const TOP: usize = 0;
const SCALE: usize = 1;
const REFLECTOR: usize = 2;
const FIELDS: usize = 5;

pub(super) fn tile_shape(rows: usize, columns: usize) -> TileShape {
    TileShape { has_sums: true, ..TileShape::new(rows, columns, FIELDS * columns) }
}

#[cube]
fn field<F: Real>(space: &Workspace<F>, column: usize, #[comptime] offset: usize) -> usize {
    space.vectors + FIELDS * column + offset
}

/// What [`triangularize`] divided a column by.
#[cube]
pub(super) fn scale_of<F: Real>(space: &Workspace<F>, column: usize) -> F {
    space.get(field::<F>(space, column, SCALE)).re
}

#[cube]
pub(super) fn reflector_of<F: Real>(space: &Workspace<F>, step: usize) -> Reflector<F> {
    let at = field::<F>(space, step, REFLECTOR);
    let sizes = space.get(at + 1);
    Reflector::<F> { head: space.get(at), tau: sizes.re, norm: sizes.im, phase: space.get(at + 2) }
}

/// Leaves `R` above the diagonal, without its phases and scales, and from the diagonal down the columns
/// that the reflectors were made from. There is a barrier before and after.
#[cube]
pub(super) fn triangularize<F: Real>(
    space: &mut Workspace<F>,
    a: Tile,
    peers: &Sequence<Peers<F>>,
) {
    // The first of the peers answers for the diagonal block.
    let mut top = 0usize;
    #[unroll]
    for at in 0..peers.len() {
        let peers = &peers[at];
        top = select(peers.own(&*space) == 0, 0usize, a.columns);
    }
    space.sync();
    for first in range_stepped(0usize, a.columns, space.across) {
        let column = first + space.group;
        let mut sum = F::new(0.0);
        for row in
            range_stepped(top + space.lane, select(column < a.columns, a.rows, 0usize), space.down)
        {
            sum += abs1::<F>(space.get(a.at(row, column)));
        }
        publish::<F>(space, a, column, Complex::<F>::from_real(sum));
    }
    space.sync();
    add_peers::<F>(space, a, a.columns, 0usize, peers);
    for column in range_stepped(space.group, a.columns, space.across) {
        let exponent = column_exponent::<F>(total::<F>(&*space, column).re);
        space.scale(a.column(column), exp2i::<F>(-exponent), 0usize, a.rows);
        if space.lane == 0 {
            let at = field::<F>(&*space, column, SCALE);
            space.set(at, Complex::<F>::from_real(exp2i::<F>(exponent)));
        }
    }
    space.sync();

    for step in 0..min(a.rows, a.columns) {
        // The column's product with itself gives its norm.
        project::<F>(space, a, a.column(step), step, max(step + 1, top), step);
        add_peers::<F>(space, a, step, step, peers);
        if step + space.group < a.columns {
            let reflector =
                Reflector::<F>::new(space.get(a.at(step, step)), total::<F>(&*space, step).re);
            if space.unit == 0 {
                let at = field::<F>(&*space, step, REFLECTOR);
                space.set(at, reflector.head);
                space.set(at + 1, Complex::<F>::new(reflector.tau, reflector.norm));
                space.set(at + 2, reflector.phase);
            }
            reflect::<F>(space, a, a.column(step), (reflector.head, reflector.tau), step, step + 1);
        }
        space.sync();
    }
}

/// Multiplies the columns of `a` from `first` on by the adjoint of the column that starts at `v`,
/// both from the row `top` down, which is below the row `step`. It ends with a barrier.
#[cube]
pub(super) fn project<F: Real>(
    space: &mut Workspace<F>,
    a: Tile,
    v: usize,
    step: usize,
    top: usize,
    first: usize,
) {
    for lowest in range_stepped(first, a.columns, space.across) {
        let column = lowest + space.group;
        let (own, rows) = (a.column(column), select(column < a.columns, a.rows, 0usize));
        let mut sum = Complex::<F>::zero();
        for start in range_stepped(top + space.lane, rows, RUN * space.down) {
            let end = min(start + RUN * space.down, rows);
            let mut run = Complex::<F>::zero();
            let mut row = start;
            while row + comptime!(IN_FLIGHT - 1) * space.down < end {
                #[unroll]
                for at in 0..IN_FLIGHT {
                    let next = row + at * space.down;
                    run = plus_dot::<F>(run, space.get(v + next), space.get(own + next));
                }
                row += IN_FLIGHT * space.down;
            }
            for next in range_stepped(row, end, space.down) {
                run = plus_dot::<F>(run, space.get(v + next), space.get(own + next));
            }
            sum = sum.plus(run);
        }
        publish::<F>(space, a, column, sum);
        if space.lane == 0 && column < a.columns {
            let (at, element) = (field::<F>(&*space, column, TOP), space.get(own + step));
            space.set(at, element);
        }
    }
    space.sync();
}

/// Finishes what [`project`] began, for the reflector with this head and tau. It has no barrier.
#[cube]
pub(super) fn reflect<F: Real>(
    space: &mut Workspace<F>,
    a: Tile,
    v: usize,
    reflector: (Complex<F>, F),
    step: usize,
    first: usize,
) {
    let (head, tau) = reflector;
    for column in range_stepped(first + space.group, a.columns, space.across) {
        let top = space.get(field::<F>(&*space, column, TOP));
        let weight = plus_dot::<F>(total::<F>(&*space, column), head, top).scaled(tau);
        if space.lane == 0 {
            space.set(a.at(step, column), minus_product::<F>(top, weight, head));
        }
        space.subtract_multiple(a.column(column), weight, v, step + 1, a.rows);
    }
}

/// Makes the sums of the columns from `first` on those of all `peers`. There is a group for each
/// column.
#[cube]
fn add_peers<F: Real>(
    space: &mut Workspace<F>,
    a: Tile,
    round: usize,
    first: usize,
    peers: &Sequence<Peers<F>>,
) {
    #[unroll]
    for at in 0..peers.len() {
        let (peers, column) = (&peers[at], first + space.group);
        let mut sum = Complex::<F>::zero();
        if space.lane == 0 && column < a.columns {
            peers.post(&*space, round, column, total::<F>(&*space, column));
        }
        space.sync();
        for peer in
            range_stepped(space.lane, select(column < a.columns, peers.count, 0usize), space.down)
        {
            sum = sum.plus(peers.wait_for(&*space, peer, round, column));
        }
        publish::<F>(space, a, column, sum);
        space.sync();
    }
}

/// The partial sums of a column.
#[cube]
fn partials<F: Real>(space: &Workspace<F>) -> usize {
    if comptime!(space.config.has_planes) { space.down.div_ceil(PLANE) } else { space.down }
}

/// Hands in this unit's share of a column's sum. All units call it, even for a column that is not
/// there.
#[cube]
fn publish<F: Real>(space: &mut Workspace<F>, a: Tile, column: usize, share: Complex<F>) {
    let together = comptime!(if space.config.has_planes { PLANE } else { 1 });
    let mut sum = share;
    if comptime!(space.config.has_planes) {
        sync_plane();
        #[unroll]
        for level in 0..5usize {
            if comptime!(1usize << level) < space.down {
                sum = sum.plus(shuffled::<F>(sum, comptime!(1u32 << level)));
            }
        }
    }
    if space.lane.is_multiple_of(together) && column < a.columns {
        let at = space.sums + column * partials::<F>(&*space) + space.lane / together;
        space.set(at, sum);
    }
}

#[cube]
fn total<F: Real>(space: &Workspace<F>, column: usize) -> Complex<F> {
    let count = partials::<F>(space);
    let mut sum = space.get(space.sums + column * count);
    for at in 1..count {
        sum = sum.plus(space.get(space.sums + column * count + at));
    }
    sum
}
