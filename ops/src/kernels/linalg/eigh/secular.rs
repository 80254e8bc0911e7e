//! The eigenvalues and eigenvectors of a diagonal matrix plus a rank-one update, with a cube for each.
//!
//! LAPACK deflates small weights and close poles, which gives every merge a size of its own. Here the
//! weights have a floor, and pole `j` lies `j` times a tiny spacing above its stored value. Both change
//! the matrix by less than an epsilon. The poles are then distinct, and their differences have full
//! relative accuracy, which is all that Gu and Eisenstat's orthogonal eigenvectors (1994) need.

use cubecl::prelude::*;

use super::table::{POLE, RANK, ROOT, UPDATE, VALUE};
use crate::kernels::launch::Matrices;
use crate::kernels::linalg::all_reduce::Combine;
use crate::kernels::linalg::arithmetic::plus_squared;
use crate::kernels::linalg::transfer::{Corner, whole};
use crate::kernels::linalg::workspace::{CubeArgs, Workspace};
use crate::plan::linalg::IN_FLIGHT;
use crate::scalar::linalg::epsilons;
use crate::scalar::real::bits::{is_below, magnitude};
use crate::scalar::real::primitives::{constant, from_bits, to_bits, widen};
use crate::scalar::real::rounded::{Rounded, RoundedExpand};
use crate::{Complex, Real};

/// Blocks of `half` as many rows are merged in pairs.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Level {
    side: usize,
    pub(super) half: usize,
}

#[cube]
impl Level {
    /// The first row of the merged block that holds this `row`, and its length.
    pub(super) fn block(&self, row: usize) -> (usize, usize) {
        let start = row - row % (2 * self.half);
        (start, min(2 * self.half, self.side - start))
    }
}

/// The merged block of a cube. Places count from its first row.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
struct Block<F: Real> {
    matrix: Corner,
    start: usize,
    len: usize,
    own: usize,
    spacing: F,
}

/// A pole's place, and its stored value.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
struct Pole<F: Real> {
    place: usize,
    value: F,
}

#[cube]
impl<F: Real> Block<F> {
    fn new(level: &Level, item: usize) -> Block<F> {
        let row = item % level.side;
        let (start, len) = level.block(row);
        let spacing = epsilons::<F>(0.25) / F::cast_from(level.side as u32);
        Block::<F> { matrix: Corner::of(item / level.side), start, len, own: row - start, spacing }
    }

    fn get(self, table: &Matrices, #[comptime] field: usize, place: usize) -> Complex<F> {
        self.matrix.get::<F>(table, field, self.start + place)
    }

    fn set(self, table: &mut Matrices, #[comptime] field: usize, value: Complex<F>) {
        self.matrix.set::<F>(table, field, self.start + self.own, value);
    }

    fn pole(self, table: &Matrices, place: usize) -> Pole<F> {
        let place = min(place, self.len - 1);
        Pole::<F> { place, value: self.get(table, POLE, place).re }
    }

    /// The pole that the eigenvalue at a `place` in the two halves has become.
    fn pole_of(self, table: &Matrices, place: usize) -> Pole<F> {
        self.pole(table, whole::<F>(self.get(table, RANK, place).re))
    }

    /// The pole nearest to a root, and the root's distance from it.
    fn root(self, table: &Matrices, place: usize) -> (Pole<F>, F) {
        let root = self.get(table, ROOT, place);
        (self.pole(table, whole::<F>(root.im)), root.re)
    }

    /// `a - b`. Its two terms have one sign.
    fn between(self, a: Pole<F>, b: Pole<F>) -> F {
        let places = F::cast_from(a.place as i32 - b.place as i32);
        places.times_plus(self.spacing, a.value.minus(b.value))
    }

    /// The number at a `distance` from a pole.
    fn beside(self, pole: Pole<F>, distance: F) -> F {
        pole.value.plus(F::cast_from(pole.place as u32).times_plus(self.spacing, distance))
    }

    /// `1 + sum of weight / (pole - x)`, where `x` lies at a `distance` from the `origin`. It rises from
    /// each pole to the next.
    fn secular(
        self,
        space: &mut Workspace<F>,
        table: &Matrices,
        origin: Pole<F>,
        distance: F,
    ) -> F {
        let mut sum = F::new(0.0);
        for first in range_stepped(space.unit, self.len, IN_FLIGHT * space.units()) {
            let mut run = F::new(0.0);
            #[unroll]
            for load in 0..IN_FLIGHT {
                let place = first + load * space.units();
                if place < self.len {
                    let found = self.get(table, POLE, place);
                    let pole = Pole::<F> { place, value: found.re };
                    run += found.im / self.between(pole, origin).minus(distance);
                }
            }
            sum += run;
        }
        space.all_reduce(sum, Combine::Sum) + F::new(1.0)
    }
}

/// Bisects the bits of a root's distance from the nearer pole. That ends at adjacent floats after as many
/// steps as they have bits, however close the pole is.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn find_roots<F: Real>(table: &mut Matrices, args: &CubeArgs<F>, level: &Level) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let block = Block::<F>::new(level, space.item);
        let (below, above) = (block.pole(&*table, block.own), block.pole(&*table, block.own + 1));
        let is_last = block.own + 1 == block.len;
        // The norm of the update is far below this.
        let far = constant::<F>(comptime!(2f64.powi(30)));
        let half_gap = select(is_last, far, block.between(above, below) * F::new(0.5));
        let is_upper = block.secular(&mut space, &*table, below, half_gap) < F::new(0.0);
        let origin = block.pole(&*table, block.own + select(is_upper, 1usize, 0usize));
        let sign = select(is_upper, F::new(-1.0), F::new(1.0));

        let mut near = to_bits::<F>(constant::<F>(comptime!(2f64.powi(8 - F::BIAS))));
        let mut past = to_bits::<F>(half_gap);
        for _ in 1..comptime!(8 * size_of::<F>()) {
            let middle = (near + past) >> widen::<F>(1u32);
            let found = block.secular(&mut space, &*table, origin, sign * from_bits::<F>(middle));
            let is_past = sign * found > F::new(0.0);
            near = select(is_past, near, middle);
            past = select(is_past, middle, past);
        }
        if space.unit == 0 {
            let distance = sign * from_bits::<F>(past);
            block.set(table, ROOT, Complex::<F>::new(distance, F::cast_from(origin.place as u32)));
            // Rounding must not disturb the order.
            let value = max(block.beside(origin, distance), block.beside(below, F::new(0.0)));
            let value = select(is_last, value, min(value, block.beside(above, F::new(0.0))));
            block.set(table, VALUE, Complex::<F>::from_real(value));
        }
    }
}

/// Löwner's formula for an element of the update whose eigenvalues are exactly the computed roots.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn match_update<F: Real>(table: &mut Matrices, args: &CubeArgs<F>, level: &Level) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let block = Block::<F>::new(level, space.item);
        let own = block.pole_of(&*table, block.own);
        let mut product = F::new(1.0);
        // Many factors may be within an epsilon of one. Their product is kept as its excess over one.
        let mut excess = F::new(0.0);
        for place in range_stepped(space.unit, block.len, space.units()) {
            let (origin, distance) = block.root(&*table, place);
            let pole = block.pole(&*table, place);
            let gap = select(place == own.place, F::new(1.0), block.between(pole, own));
            let part = block.between(origin, pole).plus(distance) / gap;
            if (place != own.place) & is_below::<F>(part, comptime!(2f64.powi(-10))) {
                excess = excess.plus(fma(excess, part, part));
            } else {
                product *= block.between(origin, own).plus(distance) / gap;
            }
        }
        let square = space.all_reduce(fma(product, excess, product), Combine::Product);
        if space.unit == 0 {
            let phase = block.get(&*table, UPDATE, block.own);
            block.set(table, UPDATE, phase.scaled(magnitude::<F>(square).root()));
        }
    }
}

/// Writes a column of the `mixing`: the update over each pole's distance from the root, at unit length.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn form_vectors<F: Real>(
    table: &Matrices,
    mixing: &mut Matrices,
    args: &CubeArgs<F>,
    level: &Level,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let block = Block::<F>::new(level, space.item);
        let root = block.root(table, block.own);
        let mut sum = F::new(0.0);
        for place in range_stepped(space.unit, block.len, space.units()) {
            sum = plus_squared::<F>(sum, component::<F>(block, table, root, place));
        }
        let factor = F::new(1.0) / space.all_reduce(sum, Combine::Sum).root();
        for place in range_stepped(space.unit, block.len, space.units()) {
            let value = component::<F>(block, table, root, place).scaled(factor);
            block.matrix.set::<F>(mixing, block.start + place, block.own, value);
        }
    }
}

/// It is scaled by the least distance, so that its square stays in range.
#[cube]
fn component<F: Real>(
    block: Block<F>,
    table: &Matrices,
    root: (Pole<F>, F),
    place: usize,
) -> Complex<F> {
    let (origin, distance) = root;
    let gap = block.between(block.pole_of(table, place), origin).minus(distance);
    block.get(table, UPDATE, place).scaled(distance / gap)
}
