//! Matrix products: the choice of split-K, and the launches of each strategy.

mod accumulators;
mod loader;
mod panels;
mod reduction;
mod shape;
mod tensor_cores;
mod tiles;

pub use shape::BlockUpdate;
pub use tensor_cores::packed_bytes;

use self::panels::{SIDE, multiply_panels};
use self::shape::{MatmulShape, MatmulShapeLaunch};
use self::tiles::multiply_tiles;
use super::fold::{Reduction, reduce};
use super::launch::{
    Expression, Grid, Labelled, LaunchDims, MatricesLaunch, View, index_bound, sizes,
};
use crate::kernels::launch::launch;
use crate::layout::Walk;
use crate::plan::matmul::{MatmulAxes, MatmulSizes, RUN, SplitK, Tiling};
use crate::plan::{CUBE_UNITS, FoldStrategy, MatmulStrategy, PLANE, Traversal};
use crate::{Fold, Real};

/// This many units keep a large GPU busy.
const TARGET_UNITS: usize = 1 << 17;

/// From this many adjacent terms on, split-K interleaves them, so that loads coalesce.
const INTERLEAVED: usize = 256;

/// An update with fewer tiles of 64 x 64 would leave most of a GPU idle. It takes smaller ones, if its sums are
/// long enough to matter.
const FEW_TILES: usize = 48;
const LONG: usize = 192;

/// A product that has terms and results.
pub struct Matmul<'a> {
    /// The left factor, the right one and the result.
    pub arrays: [Labelled; 3],
    pub groups: MatmulAxes,
    pub grid: Grid<'a>,
    pub update: Option<BlockUpdate>,
}

impl Matmul<'_> {
    /// Writes the result, computing in `F`. Tensor cores round the factors to TF32 if it `allows_tf32`.
    pub fn launch<F: Real>(mut self, strategy: MatmulStrategy, allows_tf32: bool) {
        let strategy = match strategy {
            MatmulStrategy::Reduction => return self.as_reduction::<F>(),
            MatmulStrategy::F64TensorCores if self.groups.is_strided() => MatmulStrategy::Tiles,
            _ => strategy,
        };
        let MatmulSizes { batch, rows, columns, inner } = self.groups.sizes();
        let count = batch * rows * columns;
        let factors = (batch * (rows + columns)).saturating_mul(inner);
        self.grid = self.grid.for_work(count.saturating_mul(1 + inner / 8).saturating_add(factors));
        let (split, grid, result) =
            (self.split::<F>(strategy), self.grid, self.arrays[2].view.clone());
        let partial =
            (split.parts > 1).then(|| grid.array::<F>(result.kind, vec![split.parts, count]));
        if let Some(partial) = &partial {
            self.arrays[2].view = View { strides: result.strides.clone(), ..partial.clone() };
        }

        match strategy {
            MatmulStrategy::Registers => {
                let units = grid.per_traversal(grid.units().min(CUBE_UNITS), 1);
                let tiling = self
                    .tiling(split, 64, |groups, split| Tiling::in_registers(groups, split, units));
                self.tiles::<F>(split, tiling, None);
            }
            MatmulStrategy::Tiles => {
                let is_few =
                    batch * split.parts * rows.div_ceil(64) * columns.div_ceil(64) < FEW_TILES;
                let is_spread = self.update.is_some() && is_few && split.span >= LONG;
                let tiling = self.tiling(split, 1024, |groups, split| match is_spread {
                    true => {
                        Tiling::sharing(groups, split, [1, 32, 32], [1, 2, 2], self.memory::<F>())
                    }
                    false => Tiling::shared(groups, split, self.memory::<F>()),
                });
                self.tiles::<F>(split, tiling, None);
            }
            MatmulStrategy::Panels => self.panels::<F>(split),
            MatmulStrategy::TensorCores => self.on_tensor_cores(split, allows_tf32),
            MatmulStrategy::F64TensorCores => self.on_f64_tensor_cores::<F>(split),
            MatmulStrategy::Reduction => unreachable!("it splits its own sums"),
        }

        if let Some(partial) = partial {
            let outputs = [View::dense(result.handle, result.elem, result.kind, vec![1, count])];
            let strategy = grid.per_traversal(FoldStrategy::Registers, FoldStrategy::Chunks);
            let sum = Reduction {
                strategy,
                axes: &[0],
                fold: Fold::Sum,
                divisor: 1.0,
                outputs: &outputs,
            };
            reduce::<F>(grid, &Expression::of(vec![partial]), sum);
        }
    }

    /// The tiling that `choose` gives this product, or for an update a square one of this `side`.
    fn tiling(
        &self,
        split: SplitK,
        side: usize,
        choose: impl FnOnce(&MatmulAxes, SplitK) -> Tiling,
    ) -> Tiling {
        if self.update.is_none() {
            return choose(&self.groups, split);
        }
        let resized = |walk: &Walk, len| {
            let strides = walk.strides.iter().map(|own| own[own.len() - 1..].into());
            Walk { shape: [len][..].into(), strides: strides.collect() }
        };
        let MatmulAxes { batch, rows, columns, inner } = &self.groups;
        let [rows, columns, inner] = [rows, columns, inner].map(|walk| resized(walk, side));
        let groups = MatmulAxes { batch: resized(batch, 1), rows, columns, inner };
        choose(&groups, SplitK::whole(2 * RUN))
    }

    /// Splits K until the device is busy. The partial results take at most half the memory of the
    /// factors, and are summed into a dense result.
    fn split<F: Real>(&self, strategy: MatmulStrategy) -> SplitK {
        let sizes @ MatmulSizes { batch, rows, columns, inner } = self.groups.sizes();
        let is_partial = |update: &BlockUpdate| update.is_subtracted || update.turn.is_some();
        if self
            .update
            .as_ref()
            .is_some_and(|update| is_partial(update) || !self.arrays[2].view.is_packed())
        {
            return SplitK::whole(inner);
        }
        let tiles = |side: usize| batch * rows.div_ceil(side) * columns.div_ceil(side);
        let larger = usize::from(columns > rows);
        let is_interleaved = strategy == MatmulStrategy::Registers
            && self.grid.traversal == Traversal::Vectors
            && self.update.is_none()
            && inner >= INTERLEAVED
            && self.groups.order(larger)[0] == 2;
        let wanted = match (strategy, self.grid.traversal) {
            (MatmulStrategy::Panels, _) => self.grid.units() / tiles(SIDE),
            (_, Traversal::Chunks) => self.grid.units() / tiles(4),
            // Two cubes for each multiprocessor.
            (MatmulStrategy::TensorCores, _) => 256 / tiles(64),
            (MatmulStrategy::F64TensorCores, _) => 512 / tiles(32),
            _ if is_interleaved => (TARGET_UNITS / tiles(4)).max(PLANE),
            _ => TARGET_UNITS / tiles(4),
        };
        let [left, right, out] = self.arrays.each_ref().map(|array| &array.view);
        // The factors may be broadcasts, whose sizes are past a host's 32-bit addresses.
        let bytes = |view: &View, lines: usize| {
            (batch * lines)
                .saturating_mul(inner)
                .saturating_mul(view.kind.parts() * view.elem.size())
        };
        let both = bytes(left, rows).saturating_add(bytes(right, columns));
        let capacity = (both / 2).min(self.grid.max_bytes());
        SplitK::new(sizes, wanted, capacity / out.kind.parts() / size_of::<F>(), is_interleaved)
    }

    /// The bytes of an element in shared memory, and of all that a cube may use.
    fn memory<F>(&self) -> (usize, usize) {
        (2 * size_of::<F>(), self.grid.client.properties().hardware.max_shared_memory_size)
    }

    /// Covers `cubes` cubes of a GPU, or items of a CPU, for a kernel that also reads `others`.
    fn dims(&self, cubes: usize, units: usize, others: &[&View]) -> LaunchDims {
        let arrays = self.arrays.iter().map(|array| &array.view).chain(others.iter().copied());
        let MatmulSizes { batch, rows, columns, inner } = self.groups.sizes();
        // Positions run past the ends by less than a tile, or a step of every split.
        let index_bound =
            index_bound(arrays).max((batch * rows * columns).max(inner).saturating_mul(2));
        match self.grid.traversal {
            Traversal::Vectors => self.grid.whole_cubes(cubes, units, index_bound),
            Traversal::Chunks => self.grid.dims(cubes, index_bound),
        }
    }

    fn shape(&self, lens: MatmulSizes, split: SplitK) -> MatmulShapeLaunch {
        MatmulShape::of(lens, split, &self.update.clone().unwrap_or_default())
    }

    fn factor(&self, side: usize, dims: &LaunchDims) -> MatricesLaunch {
        self.arrays[side].bind(self.groups.of(side), side, dims)
    }

    /// The result, or the partial ones, with a matrix for each item.
    fn out(&self, split: SplitK, lines: [&Walk; 2], dims: &LaunchDims) -> MatricesLaunch {
        let (out, batch) = (&self.arrays[2], &self.groups.batch);
        let (mut shape, mut strides) = (batch.shape.clone(), vec![batch.strides[2].clone(); 3]);
        let at = if split.is_interleaved { shape.len() } else { 0 };
        shape.insert(at, split.parts);
        let MatmulSizes { batch, rows, columns, .. } = self.groups.sizes();
        strides[2].insert(at, (batch * rows * columns * out.view.kind.parts()) as isize);
        out.bind([&Walk { shape, strides: strides.into() }, lines[0], lines[1]], 2, dims)
    }

    fn tiles<F: Real>(&self, split: SplitK, tiling: Tiling, wanted: Option<View>) {
        let lens = self.groups.sizes();
        let tiles = tiling.tiles(lens, split);
        let dims = self.dims(tiles.iter().product(), tiling.layout.count(), &[]);
        let [fast, middle, slow] = tiling.layout.order;
        let [mut left, mut right] = [0, 1].map(|side| self.factor(side, &dims));
        let mut out = self.out(split, [&self.groups.rows, &self.groups.columns], &dims);
        self.grid.bind_once(&mut [&mut left, &mut right, &mut out], 2);
        // SAFETY: `Labelled::new` has checked the arrays against the labels, from which the groups
        // are made. The kernel clamps its reads to their sizes, and tests what it writes. `wanted`
        // has an entry for each tile, and the shared tiles hold one step.
        unsafe {
            launch!(self.grid, dims => multiply_tiles::<F>(
                left, right, out, self.shape(lens, split),
                sizes(&[tiles[slow], tiles[middle], tiles[fast]]),
                wanted.iter().map(View::buffer).collect(), tiling, self.grid.traversal,
            ));
        }
    }

    fn panels<F: Real>(&self, split: SplitK) {
        let bits = self.grid.client.properties().hardware.load_width as usize;
        let lanes = (bits / 8 / size_of::<F>()).max(2);
        let mut lens = self.groups.sizes();
        let cubes =
            lens.batch * split.parts * lens.rows.div_ceil(SIDE) * lens.columns.div_ceil(SIDE);
        let dims = self.dims(cubes, 1, &[]);
        // With too few columns to fill the lanes, the product is transposed.
        let (mut sides, mut lines) = ([0, 1], [&self.groups.rows, &self.groups.columns]);
        if lens.columns < lens.rows.min(lanes) && self.update.is_none() {
            (sides, lines) = ([1, 0], [lines[1], lines[0]]);
            lens = MatmulSizes { rows: lens.columns, columns: lens.rows, ..lens };
        }
        // AVX-512 has the registers for two vectors of sums in each row.
        let lanes = if bits >= 512 && (lens.columns > lanes || self.update.is_some()) {
            2 * lanes
        } else {
            lanes
        };
        let by_columns = matches!(self.groups.order(sides[1]), [2, ..] | [0, 2, _]);
        let [left, right] = sides.map(|side| self.factor(side, &dims));
        let out = self.out(split, lines, &dims);
        let shape = self.shape(lens, split);
        // SAFETY: as for the tiles. The local arrays hold a run of terms of a whole tile, whose side
        // is a multiple of the lanes and of the micro-kernel's rows.
        unsafe {
            launch!(self.grid, dims => multiply_panels::<F>(
                lanes, left, right, out, shape, by_columns,
            ));
        }
    }
}
