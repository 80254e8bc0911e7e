//! Householder reduction of a large Hermitian matrix to tridiagonal form.
//!
//! A step makes one pass over the remaining rows, which applies the last reflector `u` and multiplies by
//! the next one `v`. The rows are dealt out to the cubes. They exchange only the product and the next
//! row, from which each finds the next reflector for itself.

use cubecl::prelude::*;

use super::table::{BAND, PHASE};
use crate::kernels::launch::{Matrices, bind, launch, mailboxes, poll, post};
use crate::kernels::linalg::all_reduce::Combine;
use crate::kernels::linalg::arithmetic::{plus_dot, plus_product, plus_scaled, plus_squared};
use crate::kernels::linalg::launcher::Linalg;
use crate::kernels::linalg::matrix::MatrixView;
use crate::kernels::linalg::transfer::Corner;
use crate::kernels::linalg::workspace::{CubeArgs, Workspace};
use crate::plan::linalg::{IN_FLIGHT, ROW_LOADS, Tridiagonalization};
use crate::scalar::linalg::Reflector;
use crate::scalar::real::rounded::{Rounded, RoundedExpand};
use crate::{Complex, Real};

/// The two vectors that a step hands to the next.
const PRODUCT: usize = 0;
const ROW: usize = 1;

/// What a launch does, and how its steps hand on their vectors.
#[derive(CubeType, CubeLaunch)]
struct Steps<F: Real> {
    side: usize,
    cubes: usize,
    first: usize,
    end: usize,
    /// The two halves of the exchange buffer take turns after so many steps.
    period: usize,
    /// If cubes wait for each other within the launch, these have two vectors for each step.
    mailboxes: Sequence<Box<[Atomic<F::Bits>]>>,
}

impl<F: Real> Linalg<'_, F> {
    /// Fills in the band and its phases. Each row of `work` gets the reflector `I - v v^H` of its step.
    pub(super) fn tridiagonalize(&self, table: &MatrixView, work: &MatrixView) {
        let ([side, _], count) = (work.sides(), work.count());
        let Tridiagonalization { layout, cubes, steps } =
            self.regimes.tridiagonalization(count, side);
        let exchange = self.scratch(work, 4, side);
        self.copy(&exchange.block(ROW..ROW + 1, ..), &work.block(..1, ..));
        let (dims, args) = self.lasting_cubes(count * cubes, layout, &[work, table]);
        let is_cooperative = cubes > 1 && steps > 1;
        for first in (0..side).step_by(steps) {
            let words = is_cooperative.then(|| mailboxes::<F>(self.grid, count * steps * 2 * side));
            let (end, period) = (side.min(first + steps), if is_cooperative { steps } else { 1 });
            let steps =
                StepsLaunch::new(side, cubes, first, end, period, words.iter().map(bind).collect());
            let [work, table, exchange] =
                [work, table, &exchange].map(|matrices| matrices.bind(&dims));
            // SAFETY: rows and columns stay below the side, for which the vectors, the table, the exchange
            // and the mailboxes were sized. Cubes that wait for each other all run at once.
            unsafe {
                launch!(self.grid, dims => reduce_rows::<F>(work, table, exchange, args(), steps));
            }
        }
    }
}

/// The first cells of the vectors in the workspace.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
struct Vectors {
    u: usize,
    /// The last step is `a - u w^H - w u^H`.
    w: usize,
    v: usize,
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn reduce_rows<F: Real>(
    work: &mut Matrices,
    table: &mut Matrices,
    exchange: &mut Matrices,
    args: &CubeArgs<F>,
    steps: &Steps<F>,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let (matrix, cube) = (Corner::of(space.item / steps.cubes), space.item % steps.cubes);
        let (side, first) = (steps.side, steps.first);
        for at in range_stepped(first + space.unit, side, space.units()) {
            let mut last = Complex::<F>::zero();
            if first > 0 {
                last = matrix.get::<F>(&*work, first - 1, at);
            }
            let cell = space.vectors + at;
            space.set(cell, last);
        }
        for step in first..steps.end {
            let turn = (step - first) % 2;
            let vectors = Vectors {
                u: space.vectors + turn * side,
                w: space.vectors + 2 * side,
                v: space.vectors + (1 - turn) * side,
            };
            let projection = receive::<F>(&mut space, &*exchange, steps, vectors, step);
            let (diagonal, reflector) =
                next_reflector::<F>(&mut space, vectors, projection, step, side);
            if step % steps.cubes == cube {
                for at in range_stepped(space.unit, side, space.units()) {
                    let own = Complex::<F>::choose(
                        at > step,
                        space.get(vectors.v + at),
                        Complex::<F>::zero(),
                    );
                    matrix.set::<F>(work, step, at, own);
                }
                if space.unit == 0 {
                    matrix.set::<F>(table, BAND, step, Complex::<F>::new(diagonal, reflector.norm));
                    matrix.set::<F>(table, PHASE, step, reflector.phase);
                }
            }
            update_rows::<F>(&space, work, exchange, steps, vectors, step);
            if comptime!(space.config.units > 1) {
                sync_storage();
                space.sync();
            }
        }
    }
}

#[cube]
impl<F: Real> Steps<F> {
    /// The row of the exchange buffer that holds a vector for this `step`.
    fn row(&self, step: usize, #[comptime] vector: usize) -> usize {
        step / self.period % 2 * 2 + vector
    }

    fn mailbox(&self, matrix: Corner, step: usize, #[comptime] vector: usize, at: usize) -> usize {
        ((matrix.matrix * self.period + step - self.first) * 2 + vector) * self.side + at
    }

    /// Hands an element of a vector to this `step`.
    fn send(
        &self,
        exchange: &mut Matrices,
        matrix: Corner,
        step: usize,
        #[comptime] vector: usize,
        at: usize,
        value: Complex<F>,
    ) {
        let mut is_posted = false;
        #[unroll]
        for words in 0..self.mailboxes.len() {
            is_posted = step < self.end;
            if is_posted {
                post::<F>(&self.mailboxes[words], self.mailbox(matrix, step, vector, at), value);
            }
        }
        if !is_posted {
            matrix.set::<F>(exchange, self.row(step, vector), at, value);
        }
    }
}

/// Puts the product `a u` into `w` and the row of the step into `v`, and gives `u^H a u`. It ends with a
/// barrier.
#[cube]
fn receive<F: Real>(
    space: &mut Workspace<F>,
    exchange: &Matrices,
    steps: &Steps<F>,
    vectors: Vectors,
    step: usize,
) -> F {
    let (matrix, side, units) = (Corner::of(space.item / steps.cubes), steps.side, space.units());
    let count = steps.mailboxes.len();
    if step == steps.first || comptime!(count == 0) {
        for at in range_stepped(step + space.unit, side, units) {
            let product = matrix.get::<F>(exchange, steps.row(step, PRODUCT), at);
            let row = matrix.get::<F>(exchange, steps.row(step, ROW), at);
            space.set(
                vectors.w + at,
                Complex::<F>::choose(step == 0, Complex::<F>::zero(), product),
            );
            space.set(vectors.v + at, row);
        }
    } else if comptime!(count > 0) {
        let words = &steps.mailboxes[0usize];
        let mut first = step + space.unit;
        while first < side {
            let mut is_missing = false;
            let mut values = Sequence::<Complex<F>>::new();
            #[unroll]
            for load in 0..comptime!(2 * IN_FLIGHT) {
                let at = first + comptime!(load / 2) * units;
                let at = select(at < side, at, first);
                let (value, is_late) =
                    poll::<F>(words, steps.mailbox(matrix, step, comptime!(load % 2), at));
                values.push(value);
                is_missing |= is_late;
            }
            #[unroll]
            for load in 0..IN_FLIGHT {
                let at = first + load * units;
                if at < side {
                    space.set(vectors.w + at, values[comptime!(2 * load + PRODUCT)]);
                    space.set(vectors.v + at, values[comptime!(2 * load + ROW)]);
                }
            }
            first += select(is_missing, 0usize, IN_FLIGHT * units);
        }
    }
    let mut sum = Complex::<F>::zero();
    for at in range_stepped(step + space.unit, side, units) {
        sum = plus_dot::<F>(sum, space.get(vectors.u + at), space.get(vectors.w + at));
    }
    space.all_reduce(sum.re, Combine::Sum)
}

/// Completes `w`, and turns the row in `v` into the reflector. Also gives the element on the diagonal. It
/// ends with a barrier.
#[cube]
fn next_reflector<F: Real>(
    space: &mut Workspace<F>,
    vectors: Vectors,
    projection: F,
    step: usize,
    side: usize,
) -> (F, Reflector<F>) {
    let (half, first) = (projection * F::new(-0.5), space.vectors + 3 * side);
    let u = space.get(vectors.u + step);
    let w = plus_scaled::<F>(space.get(vectors.w + step), u, half);
    let diagonal = updated::<F>(space.get(vectors.v + step), (u, w), (u, w)).re;
    let mut rest = F::new(0.0);
    for at in range_stepped(step + 1 + space.unit, side, space.units()) {
        let own_u = space.get(vectors.u + at);
        let own_w = plus_scaled::<F>(space.get(vectors.w + at), own_u, half);
        let x = updated::<F>(space.get(vectors.v + at), (u, w), (own_u, own_w)).conj();
        space.set(vectors.w + at, own_w);
        space.set(vectors.v + at, x);
        if at == step + 1 {
            space.set(first, x);
        } else {
            rest = plus_squared::<F>(rest, x);
        }
    }
    let rest = space.all_reduce(rest, Combine::Sum);
    let top = Complex::<F>::choose(step + 1 < side, space.get(first), Complex::<F>::zero());
    let reflector = Reflector::<F>::new(top, rest);
    let factor = reflector.normalizer();
    for at in range_stepped(step + 1 + space.unit, side, space.units()) {
        let x = Complex::<F>::choose(at == step + 1, reflector.head, space.get(vectors.v + at));
        space.set(vectors.v + at, x.scaled(factor));
    }
    space.sync();
    (diagonal, reflector)
}

/// An element of `a - u w^H - w u^H`, from those of `u` and `w` in its row and in its column. It rounds
/// as its mirror image does, so the matrix stays exactly Hermitian.
#[cube]
fn updated<F: Real>(
    a: Complex<F>,
    row: (Complex<F>, Complex<F>),
    column: (Complex<F>, Complex<F>),
) -> Complex<F> {
    let (u, w) = row;
    let (x, y) = column;
    let re = fma(u.re, y.re, u.im.times(y.im)).plus(fma(w.re, x.re, w.im.times(x.im)));
    let im = fma(u.im, y.re, w.im.times(x.re)) - fma(x.im, w.re, y.im.times(u.re));
    Complex::<F>::new(a.re - re, a.im - im)
}

/// The pass over this cube's rows. Every other one runs backward, and so starts with what is in the cache.
#[cube]
fn update_rows<F: Real>(
    space: &Workspace<F>,
    work: &mut Matrices,
    exchange: &mut Matrices,
    steps: &Steps<F>,
    vectors: Vectors,
    step: usize,
) {
    let (matrix, side, next) = (Corner::of(space.item / steps.cubes), steps.side, step + 1);
    let (groups, span) = (steps.cubes * space.across, ROW_LOADS * space.down);
    let own = space.group * steps.cubes + space.item % steps.cubes;
    let top = next + (own + groups - next % groups) % groups;
    // Every group takes as many turns, also past the last row, since WGSL has no barrier for one plane.
    let rows = (side - next).div_ceil(groups);
    let is_backward = step % 2 == 1;
    for turn in 0..rows {
        let row = top + select(is_backward, rows - 1 - turn, turn) * groups;
        let (spans, inside) =
            (select(row < side, (side - next).div_ceil(span), 0usize), min(row, side - 1));
        let of_row = (space.get(vectors.u + inside), space.get(vectors.w + inside));
        let start = work.at(work.matrix(matrix.matrix), inside, 0usize);
        let mut sum = Complex::<F>::zero();
        for part in 0..spans {
            let first = next + select(is_backward, spans - 1 - part, part) * span + space.lane;
            let mut values = Sequence::<Complex<F>>::new();
            #[unroll]
            for load in 0..ROW_LOADS {
                let column = min(first + load * space.down, side - 1);
                values.push(work.load::<F>(start + work.along.offset(column)));
            }
            let mut run = Complex::<F>::zero();
            #[unroll]
            for load in 0..ROW_LOADS {
                let column = first + load * space.down;
                if column < side {
                    let of_column = (space.get(vectors.u + column), space.get(vectors.w + column));
                    let value = updated::<F>(values[load], of_row, of_column);
                    run = plus_product::<F>(run, value, space.get(vectors.v + column));
                    if row == next {
                        steps.send(exchange, matrix, next, ROW, column, value);
                    } else {
                        let at = start + work.along.offset(column);
                        work.write::<F>(at, value);
                    }
                }
            }
            sum = sum.plus(run);
        }
        let total = Complex::<F>::new(
            space.plane_reduce(sum.re, Combine::Sum),
            space.plane_reduce(sum.im, Combine::Sum),
        );
        if space.lane == 0 && row < side {
            steps.send(exchange, matrix, next, PRODUCT, row, total);
        }
    }
}
