//! How the units of a cube share a tile of results. Its three axes are the batch, rows and columns.

use super::{MatmulAxes, MatmulSizes, RUN, SplitK};
use crate::plan::{CUBE_UNITS, SHARED_BYTES};

/// The most results of a unit, as a rule, along the rows and along the columns.
const PER_UNIT: usize = 4;

/// Units laid over three axes. All counts are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UnitLayout {
    pub(crate) units: [usize; 3],
    /// The axes, from the one along which units are neighbours.
    pub(crate) order: [usize; 3],
}

impl UnitLayout {
    /// Gives each axis in turn as many of the units as its length can use.
    fn filling(lens: [usize; 3], order: [usize; 3], mut count: usize) -> Self {
        let mut units = [1; 3];
        for axis in order {
            units[axis] = lens[axis].next_power_of_two().min(count);
            count /= units[axis];
        }
        Self { units, order }
    }

    pub(crate) fn count(&self) -> usize {
        self.units.iter().product()
    }

    /// How far apart the units are that are neighbours along `axis`.
    pub(crate) fn step(&self, axis: usize) -> usize {
        self.order.iter().take_while(|&&own| own != axis).map(|&own| self.units[own]).product()
    }
}

/// The shape of the tile kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tiling {
    pub(crate) layout: UnitLayout,
    /// A unit's results along each axis, which are striped over the layout.
    pub(crate) per_unit: [usize; 3],
    /// The terms of a step.
    pub(crate) depth: usize,
    /// How the units bring each factor's batch, lines and terms into shared memory, if they do.
    pub(crate) fetches: Option<[UnitLayout; 2]>,
    pub(crate) is_one_step: bool,
    /// Whether a sum has several runs.
    pub(crate) is_long: bool,
    /// Whether a unit's columns come in adjacent pairs, as on tensor cores.
    pub(crate) is_paired: bool,
}

impl Tiling {
    /// Up to `units` units, each of which reads its own terms. Their stores coalesce.
    pub(crate) fn in_registers(groups: &MatmulAxes, split: SplitK, units: usize) -> Self {
        let MatmulSizes { batch, rows, columns, .. } = groups.sizes();
        let lens = [batch * split.parts, rows, columns];
        let order = if split.is_interleaved { [0, 2, 1] } else { groups.order(2) };
        let layout = UnitLayout::filling(lens, order, units);
        let per_unit =
            |axis: usize| (lens[axis].next_power_of_two() / layout.units[axis]).min(PER_UNIT);
        Self::new(
            layout,
            [1, per_unit(1), per_unit(2)],
            split.span.next_power_of_two().min(4),
            split,
        )
    }

    /// Units that share the terms. An element takes `bytes` of the `shared` ones that there are.
    pub(crate) fn shared(groups: &MatmulAxes, split: SplitK, memory: (usize, usize)) -> Self {
        let MatmulSizes { batch, rows, columns, .. } = groups.sizes();
        let items = batch * split.parts;
        let is_strided = groups.is_strided();
        let is_few = items * rows.div_ceil(64) * columns.div_ceil(64) < 128;
        let side = |own: usize, other: usize| {
            let most = match other {
                _ if is_strided => 32,
                ..=PER_UNIT => 128,
                _ if is_few => 32,
                _ => 64,
            };
            own.next_power_of_two().min(most)
        };
        let sides = [side(rows, columns), side(columns, rows)];
        let per_unit = |own: usize, other: usize, most: usize| match (own, other) {
            (..=PER_UNIT, _) => own,
            (_, ..=PER_UNIT) => 1,
            _ if is_strided => (own / 4).min(most),
            _ => (own / 8).clamp(2, PER_UNIT),
        };
        // Short sums of `f32` leave registers for twice the results.
        let most = if split.span <= RUN && memory.0 == 8 { 2 * PER_UNIT } else { PER_UNIT };
        let per_unit =
            [1, per_unit(sides[0], sides[1], most), per_unit(sides[1], sides[0], PER_UNIT)];
        let each = sides[0] / per_unit[1] * (sides[1] / per_unit[2]);
        let products = (128 / each).max(if is_strided { 8 } else { 1 });
        let products = products.min(CUBE_UNITS / each).min(items.next_power_of_two());
        Self::sharing(groups, split, [products, sides[0], sides[1]], per_unit, memory)
    }

    /// [`Self::shared`] with this `tile`, and this share of it for each unit.
    pub(crate) fn sharing(
        groups: &MatmulAxes,
        split: SplitK,
        tile: [usize; 3],
        per_unit: [usize; 3],
        (bytes, shared): (usize, usize),
    ) -> Self {
        let thin = Self::staged(groups, split, tile, per_unit, 1);
        let slices = shared.min(SHARED_BYTES) / bytes / (thin.slice(0) + thin.slice(1));
        let depth = split.span.next_power_of_two().min(1 << slices.ilog2()).min(16);
        Self::staged(groups, split, tile, per_unit, depth)
    }

    /// [`Self::sharing`] with steps of this `depth`.
    pub(crate) fn staged(
        groups: &MatmulAxes,
        split: SplitK,
        tile: [usize; 3],
        per_unit: [usize; 3],
        depth: usize,
    ) -> Self {
        let units = [0, 1, 2].map(|axis| tile[axis] / per_unit[axis]);
        let layout = UnitLayout { units, order: groups.order(2) };
        let tiling = Self::new(layout, per_unit, depth, split);
        let fetch = |side: usize| {
            UnitLayout::filling(
                [tile[0], tile[1 + side], depth],
                groups.order(side),
                layout.count(),
            )
        };
        Self { fetches: Some([fetch(0), fetch(1)]), ..tiling }
    }

    fn new(
        layout: UnitLayout,
        per_unit: [usize; 3],
        depth: usize,
        SplitK { span, .. }: SplitK,
    ) -> Self {
        Self {
            layout,
            per_unit,
            depth,
            fetches: None,
            is_one_step: span <= depth,
            is_long: span > RUN,
            is_paired: false,
        }
    }

    /// The results of a cube along each axis.
    pub(crate) fn tile(&self) -> [usize; 3] {
        [0, 1, 2].map(|axis| self.layout.units[axis] * self.per_unit[axis])
    }

    /// How far a unit's result number `at` along an axis is from its first.
    pub(crate) fn offset(&self, axis: usize, at: usize) -> usize {
        let within = if self.is_paired && axis == 2 { at % 2 } else { 0 };
        (at - within) * self.layout.units[axis] + within
    }

    /// How many tiles there are along each axis.
    pub(crate) fn tiles(&self, sizes: MatmulSizes, split: SplitK) -> [usize; 3] {
        let lens = [sizes.batch * split.parts, sizes.rows, sizes.columns];
        [0, 1, 2].map(|axis| lens[axis].div_ceil(self.tile()[axis]))
    }

    /// The strides along a factor's batch and lines in shared memory, padded against bank conflicts.
    pub(crate) fn shared_steps(&self, side: usize) -> [usize; 2] {
        let (tile, axis) = (self.tile(), 1 + side);
        if self.layout.step(0) < self.layout.step(axis) {
            [1, tile[0]]
        } else {
            [tile[axis] + self.layout.units[axis] % tile[axis] * usize::from(tile[0] > 1), 1]
        }
    }

    /// The step from term to term there. It is odd for the same reason.
    pub(crate) fn slice(&self, side: usize) -> usize {
        let ([product, line], tile) = (self.shared_steps(side), self.tile());
        ((tile[0] - 1) * product + (tile[1 + side] - 1) * line + 1) | 1
    }
}
