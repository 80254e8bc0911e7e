//! Dividing the lines of a fold among units, and scanning within a plane or a cube.
//!
//! Each line is cut into chunks, and a partition of a cube's units folds one chunk. In each
//! iteration, each member loads a few items. Nothing depends on timing, so every run gives the same
//! bits.

use cubecl::prelude::*;

use crate::expr::Program;
use crate::kernels::launch::{Grid, Lanes, LaunchDims, item};
use crate::layout::Lines;
use crate::plan::{CUBE_UNITS, FoldStrategy, PLANE, Traversal};
use crate::scalar::fold::PartialExpand;
use crate::{Complex, Fold, Partial, Real, SharedComplex};

/// About four times as many units as a large GPU holds at once.
const TARGET_UNITS: usize = 1 << 20;

/// The compile-time arguments of a fold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FoldConfig {
    pub(super) fold: Fold,
    /// The source holds the partial results of an earlier launch, and not elements.
    pub(super) reads_partials: bool,
    /// The elements of one load.
    pub(super) lanes: usize,
    /// The loads of one iteration.
    pub(super) loads: usize,
    /// A maximum or a minimum is first sought as an [`Extreme`](super::extremes::Extreme).
    pub(super) compares_plainly: bool,
    pub(super) is_cooperative: bool,
    /// Each partition lies within a plane, and needs no shared memory.
    pub(super) in_plane: bool,
    /// Each partition is a whole plane, so its scan unrolls.
    pub(super) fills_plane: bool,
    pub(super) traversal: Traversal,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Chunking {
    pub(super) lines: usize,
    pub(super) chunks: usize,
    pub(super) members: usize,
    pub(super) iters: usize,
    /// The stride between lines is less than that along a line.
    pub(super) strided: bool,
}

#[derive(Clone, Copy)]
pub(super) struct ChunkHints {
    pub(super) strategy: FoldStrategy,
    /// More than one chunk costs another launch, so lines stay whole if this many units have work.
    pub(super) min_units: usize,
    /// The largest partition, for lines that are not strided.
    pub(super) members: usize,
    /// The iterations of a chunk are a multiple of this.
    pub(super) iters: usize,
}

impl FoldConfig {
    /// A unit takes up to this many `elements` in an iteration.
    pub(super) fn new(
        grid: Grid,
        program: &Program,
        lines: &Lines,
        (fold, reads_partials): (Fold, bool),
        elements: usize,
    ) -> Self {
        let lanes = if lines.is_strided() { 1 } else { lines.along.lanes() };
        // Several loads in flight hide the memory latency, but each repeats the program's code.
        let is_first_on_gpu = grid.traversal == Traversal::Vectors && !reads_partials;
        let is_short = program.cost() <= 8 && (!fold.has_positions() || is_first_on_gpu);
        let elements =
            if is_short { elements.min(lines.along.count().next_power_of_two()) } else { 2 };
        let (loads, traversal) = (elements.div_ceil(lanes), grid.traversal);
        Self {
            fold,
            reads_partials,
            lanes,
            loads,
            compares_plainly: fold.has_positions() && is_short,
            is_cooperative: false,
            in_plane: false,
            fills_plane: false,
            traversal,
        }
    }
}

impl Chunking {
    /// Chooses the chunks and the partitions, and records in `config` how those cooperate.
    pub(super) fn new(
        grid: Grid,
        program: &Program,
        all: &Lines,
        config: &mut FoldConfig,
        hints: ChunkHints,
    ) -> Self {
        let (lines, strided) = (all.kept.count(), all.is_strided());
        let steps = all.along.count().div_ceil(config.lanes * config.loads);
        let target_units = grid.per_traversal(TARGET_UNITS, grid.units());
        let (fewest, most) = if strided {
            (1, CUBE_UNITS / lines.next_power_of_two().min(PLANE))
        } else {
            (PLANE, hints.members)
        };
        let wanted = target_units.div_ceil(lines).next_power_of_two().clamp(fewest, most);
        let cooperates =
            matches!(hints.strategy, FoldStrategy::LookBack | FoldStrategy::SharedMemory);
        let members = if cooperates { wanted.min(steps.next_power_of_two()) } else { 1 };
        config.is_cooperative = members > 1;
        config.in_plane = !strided && grid.plane.is_some_and(|size| members <= size as usize);
        config.fills_plane = config.in_plane && members == PLANE;

        let all_iters = steps.div_ceil(members);
        let mut iters = all_iters;
        if lines * members < hints.min_units {
            let chunks = target_units.div_ceil(lines * members);
            iters = iters.min(all_iters.div_ceil(chunks).next_multiple_of(hints.iters));
        }
        // Mesa's software driver ends a unit's loops after 65,535 iterations in all.
        let allowed = if program.has_loops() { 1 } else { 128 };
        iters = iters.min(grid.per_traversal(allowed, usize::MAX));
        Self { lines, chunks: all_iters.div_ceil(iters), members, iters, strided }
    }

    /// The shape of an array with an element for each chunk, whose middle axis runs along a line.
    pub(super) fn shape(&self) -> Vec<usize> {
        if self.strided {
            vec![1, self.chunks, self.lines]
        } else {
            vec![self.lines, self.chunks, 1]
        }
    }

    pub(super) fn launch(&self, grid: Grid, index_bound: usize) -> (LaunchDims, PartitionsLaunch) {
        let partitions = self.lines * self.chunks;
        let side_by_side = if self.members > 1 { CUBE_UNITS / self.members } else { 1 };
        let dims = grid.dims(partitions.next_multiple_of(side_by_side) * self.members, index_bound);
        let (spacing, inner) = if self.strided { (side_by_side, self.lines) } else { (1, 1) };
        (
            dims,
            PartitionsLaunch::new(
                partitions,
                self.chunks,
                inner,
                self.members,
                spacing,
                self.iters,
            ),
        )
    }
}

#[derive(CubeType, CubeLaunch)]
pub(super) struct Partitions {
    count: usize,
    pub(super) chunks: usize,
    /// The distance between the partitions of a line.
    inner: usize,
    pub(super) members: usize,
    /// The distance between the members of a partition.
    spacing: usize,
    pub(super) iters: usize,
}

#[derive(CubeType)]
pub(super) struct UnitPos {
    /// The position of its chunk in [`Chunking::shape`].
    pub(super) partition: usize,
    pub(super) line: usize,
    pub(super) chunk: usize,
    pub(super) member: usize,
    /// A padding unit repeats the last partition's work to reach the barriers, and writes nothing.
    pub(super) is_padding: bool,
}

#[cube]
impl Partitions {
    pub(super) fn pos(&self, #[comptime] traversal: Traversal) -> UnitPos {
        let mut unit = item(traversal);
        if comptime!(traversal == Traversal::Vectors) {
            unit = CUBE_POS * CUBE_DIM as usize + UNIT_POS as usize;
        }
        let rank = unit / self.spacing;
        let own = unit % self.spacing + rank / self.members * self.spacing;
        let partition = min(own, self.count - 1);
        let layer = partition / self.inner;
        UnitPos {
            partition,
            line: partition % self.inner + layer / self.chunks * self.inner,
            chunk: layer % self.chunks,
            member: rank % self.members,
            is_padding: own >= self.count,
        }
    }

    /// A padding unit iterates only if there are barriers.
    pub(super) fn active_iters(&self, pos: &UnitPos, #[comptime] config: FoldConfig) -> usize {
        let mut iters = self.iters;
        if comptime!(!config.is_cooperative) {
            iters = select(pos.is_padding, 0usize, iters);
        }
        iters
    }

    /// Hillis and Steele's scan over a partition. Returns the member's exclusive prefix, and the
    /// aggregate. Every unit of the cube must call it.
    pub(super) fn scan<F: Real>(
        &self,
        exchange: &mut Exchange<F>,
        member: usize,
        own: Partial<F>,
    ) -> (Partial<F>, Partial<F>) {
        let fold = comptime!(exchange.fold);
        let unit = UNIT_POS as usize;
        let leader = unit - member * self.spacing;
        let mut so_far = own;
        let mut distance = 1usize;
        let members = select(comptime!(exchange.fills_plane), PLANE, self.members);
        let spacing = select(comptime!(exchange.fills_plane), 1usize, self.spacing);
        let arrays = exchange.shared.len();
        if comptime!(arrays == 0) {
            // CubeCL's shuffles leave out units that have diverged, as on a rare path.
            sync_plane();
        }
        while distance < members {
            exchange.write(so_far);
            let earlier = exchange.read(so_far, unit - min(distance, member) * spacing);
            so_far = Partial::<F>::choose(member >= distance, earlier.join(so_far, fold), so_far);
            distance *= 2;
        }
        exchange.write(so_far);
        let before = exchange.read(so_far, unit - min(1usize, member) * self.spacing);
        (
            Partial::<F>::choose(member > 0, before, Partial::<F>::identity(fold)),
            exchange.read(so_far, leader + (self.members - 1) * self.spacing),
        )
    }
}

/// Passes partial results between units, through shared memory or by plane shuffles.
#[derive(CubeType)]
pub(super) struct Exchange<F: Real> {
    /// Empty if each partition lies within a plane.
    shared: Sequence<SharedComplex<F>>,
    /// It is double-buffered, so that each write needs one barrier.
    half: RuntimeCell<usize>,
    #[cube(comptime)]
    fold: Fold,
    #[cube(comptime)]
    fills_plane: bool,
}

#[cube]
impl<F: Real> Exchange<F> {
    pub(super) fn new(#[comptime] config: FoldConfig) -> Exchange<F> {
        let mut shared = Sequence::<SharedComplex<F>>::new();
        if comptime!(config.is_cooperative && !config.in_plane) {
            shared.push(SharedComplex::<F>::new(comptime!(2 * CUBE_UNITS * config.fold.width())));
        }
        Exchange::<F> {
            shared,
            half: RuntimeCell::<usize>::new(0),
            fold: config.fold,
            fills_plane: config.fills_plane,
        }
    }

    /// Every unit of the cube must call it.
    pub(super) fn write(&mut self, own: Partial<F>) {
        let arrays = self.shared.len();
        if comptime!(arrays > 0) {
            self.half.store(CUBE_UNITS - self.half.read());
            let (fields, place) = (own.fields(), self.half.read() + UNIT_POS as usize);
            let shared = &mut self.shared[0];
            #[unroll]
            for field in 0..comptime!(self.fold.width()) {
                shared.write(comptime!(2 * CUBE_UNITS * field) + place, fields[field]);
            }
            sync_cube();
        }
    }

    /// What `unit` wrote last, when this one wrote its `own`.
    pub(super) fn read(&self, own: Partial<F>, unit: usize) -> Partial<F> {
        let (arrays, own) = (self.shared.len(), own.fields());
        let mut fields = Sequence::<Complex<F>>::new();
        #[unroll]
        for field in 0..comptime!(self.fold.width()) {
            if comptime!(arrays > 0) {
                let place = comptime!(2 * CUBE_UNITS * field) + self.half.read() + unit;
                fields.push(self.shared[0].read(place));
            } else {
                let lane = UNIT_POS_PLANE + unit as u32 - UNIT_POS;
                let (re, im) = (own[field].re, own[field].im);
                fields.push(Complex::<F>::new(plane_shuffle(re, lane), plane_shuffle(im, lane)));
            }
        }
        Partial::<F>::from_fields(&fields)
    }
}

#[cube]
impl<F: Real> Partial<F> {
    /// Only the first [`Fold::width`] of them count.
    pub(super) fn fields(self) -> Sequence<Complex<F>> {
        let mut fields = Sequence::<Complex<F>>::new();
        fields.push(self.value);
        fields.push(self.tag);
        fields.push(self.factor);
        fields
    }

    pub(super) fn from_fields(fields: &Sequence<Complex<F>>) -> Partial<F> {
        let mut all = fields.clone();
        all.push(Complex::<F>::zero());
        all.push(Complex::<F>::zero());
        Partial::<F>::new(all[0], all[1], all[2])
    }

    /// The fold of what a source gave at `position`: an element, or an earlier launch's result.
    pub(super) fn from_outputs(
        outputs: &Sequence<Complex<F>>,
        position: usize,
        #[comptime] config: FoldConfig,
    ) -> Partial<F> {
        let count = outputs.len();
        if comptime!(config.reads_partials) {
            Partial::<F>::from_fields(outputs)
        } else {
            Partial::<F>::of(config.fold, outputs[0], outputs[comptime!(count - 1)], position)
        }
    }
}

/// One lane of each output.
#[cube]
pub(super) fn lane_of<F: Real>(
    outputs: &Lanes<F>,
    #[comptime] lane: usize,
) -> Sequence<Complex<F>> {
    let mut values = Sequence::<Complex<F>>::new();
    #[unroll]
    for position in 0..outputs.len() {
        values.push(outputs[position][lane]);
    }
    values
}

/// Joins `len` partial results from `first` on, pairwise and in order.
#[cube]
pub(super) fn join_all<F: Real>(
    all: &Sequence<Partial<F>>,
    #[comptime] first: usize,
    #[comptime] len: usize,
    #[comptime] fold: Fold,
) -> Partial<F> {
    if comptime!(len == 1) {
        let only = &all[first];
        Partial::<F>::new(only.value, only.tag, only.factor)
    } else {
        let half = comptime!(len / 2);
        let later = join_all::<F>(all, comptime!(first + half), comptime!(len - half), fold);
        join_all::<F>(all, first, half, fold).join(later, fold)
    }
}
