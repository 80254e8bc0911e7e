//! The index check: whether all indices are in range, and how often they collide.

use cubecl::prelude::*;
use cubecl::server::Handle;

use crate::kernels::launch::{
    Buffer, Grid, LaunchDims, View, bind, coordinates, item, launch, offset, sizes, strides,
};
use crate::layout::{Lines, Walk};
use crate::plan::Traversal;

/// An op on this many elements keeps a GPU busy while the host reads the flag, if the check comes first.
pub const HIDES_A_READ: usize = 1 << 22;

/// Sets the first `i32` in `flag` to 1 if any index is negative or not below `bound`.
pub fn find_bad_index(grid: Grid, indices: &View, bound: usize, flag: &Handle) {
    assert!(flag.size_in_used() >= 4);
    let (grid, walk) =
        (grid.for_work(indices.count()), Walk::new(&indices.shape, &[&indices.strides]));
    // One small read a unit would not keep a GPU's memory busy.
    let per_item = grid.per_traversal(4, 256);
    let items = walk.count().div_ceil(per_item);
    let dims = grid.dims(items, indices.buffer_len().max(2 * walk.count()).max(bound));
    // SAFETY: the kernel reads only the array's own elements, and writes only the flag.
    unsafe {
        launch!(grid, dims => bounds_kernel(
            indices.buffer(), bind(flag), sizes(&walk.shape), strides(&walk.strides[0]),
            walk.count(), items, bound, per_item, grid.traversal,
        ));
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn bounds_kernel(
    indices: &Buffer,
    flag: &mut [Atomic<i32>],
    shape: &Sequence<usize>,
    strides: &Sequence<usize>,
    count: usize,
    items: usize,
    bound: usize,
    #[comptime] per_item: usize,
    #[comptime] traversal: Traversal,
) {
    let own = item(traversal);
    if own < items {
        let mut largest = 0usize;
        if comptime!(traversal == Traversal::Vectors) {
            #[unroll]
            for step in 0..per_item {
                let at = coordinates(min(own + step * items, count - 1), shape);
                largest = max(largest, indices.read_index(offset(&at, strides), bound));
            }
        } else {
            for position in own * per_item..min((own + 1) * per_item, count) {
                let at = coordinates(position, shape);
                largest = max(largest, indices.read_index(offset(&at, strides), bound));
            }
        }
        if largest >= bound {
            flag[0].store(1);
        }
    }
}

/// How many pairs of indices [`count_collisions`] compares.
const PAIRS: usize = 1 << 13;

/// How many indices [`find_hottest`] draws. By chance alone, about eight share a counter.
const DRAWS: usize = 1 << 15;

/// How many counters [`find_hottest`] hashes them into.
pub const COUNTERS: usize = 1 << 16;

/// A random sample of the indices, along an axis of at least two, that estimates their collisions.
#[derive(Clone, Copy, Debug, Hash, serde::Serialize, serde::Deserialize)]
pub struct CollisionSample {
    pub dim: usize,
    /// Whether to count the updates of the hottest slot, and not those that share a typical one's.
    pub finds_hottest: bool,
    /// With a greater count, the indices are better sorted.
    pub most: i32,
}

impl CollisionSample {
    /// For indices of this `shape`, which are crowded if more than `limit` updates share a slot.
    pub fn new(dim: usize, finds_hottest: bool, shape: &[usize], limit: f64) -> Self {
        let (all, drawn) = match finds_hottest {
            true => (shape.iter().product(), DRAWS),
            false => (shape[dim], PAIRS),
        };
        Self { dim, finds_hottest, most: (limit * drawn as f64 / all as f64) as i32 }
    }
}

/// Adds to the second `i32` in `counts` how many of some scattered pairs of indices are equal. The two
/// of a pair differ in their place along `dim` alone, and that axis has at least two.
pub fn count_collisions(grid: Grid, indices: &View, dim: usize, bound: usize, counts: &Handle) {
    assert!(counts.size_in_used() >= 8 && indices.shape[dim] > 1);
    let (dims, all) = IndexLines::of(grid, PAIRS, indices, dim, bound);
    // SAFETY: the kernel takes each coordinate modulo its length, and writes only the counts.
    unsafe {
        launch!(grid, dims => collisions_kernel(all, bind(counts), grid.traversal));
    }
}

/// Sets the second `i32` in `counts` to the most draws that fell into one of the zeroed `i32` in
/// `counters`, rounded down to a power of two. All draws of one slot fall into the same.
pub fn find_hottest(
    grid: Grid,
    indices: &View,
    dim: usize,
    bound: usize,
    [counts, counters]: [&Handle; 2],
) {
    assert!(counts.size_in_used() >= 8 && counters.size_in_used() as usize >= 4 * COUNTERS);
    let (dims, all) = IndexLines::of(grid, DRAWS, indices, dim, bound);
    // SAFETY: the kernel takes each coordinate, and each counter, modulo its length.
    unsafe {
        launch!(grid, dims => hottest_kernel(all, bind(counts), bind(counters), grid.traversal));
    }
}

/// Lines of indices to draw from.
#[derive(CubeType, CubeLaunch)]
struct IndexLines {
    indices: Buffer,
    shape: Sequence<usize>,
    strides: Sequence<usize>,
    lines: usize,
    len: usize,
    step: usize,
    bound: usize,
}

impl IndexLines {
    fn of(
        grid: Grid,
        items: usize,
        indices: &View,
        dim: usize,
        bound: usize,
    ) -> (LaunchDims, IndexLinesLaunch) {
        assert!(indices.count() > 0);
        let Lines { kept, along } =
            Lines::new(&indices.shape, core::slice::from_ref(&indices.strides), &[dim]);
        let all = IndexLinesLaunch::new(
            indices.buffer(),
            sizes(&kept.shape),
            strides(&kept.strides[0]),
            kept.count(),
            along.count(),
            along.strides[0][0] as usize,
            bound,
        );
        (grid.dims(items, indices.buffer_len().max(2 * indices.count()).max(bound)), all)
    }
}

#[cube]
impl IndexLines {
    fn index(&self, line: usize, place: usize) -> usize {
        let start = offset(&coordinates(line, &self.shape), &self.strides);
        self.indices.read_index(start + place * self.step, self.bound)
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn collisions_kernel(
    all: &IndexLines,
    counts: &mut [Atomic<i32>],
    #[comptime] traversal: Traversal,
) {
    let pair = item(traversal);
    if pair < PAIRS {
        let line = hash(3 * pair) % all.lines;
        let first = hash(3 * pair + 1) % all.len;
        let second = (first + 1 + hash(3 * pair + 2) % (all.len - 1)) % all.len;
        if all.index(line, first) == all.index(line, second) {
            counts[1].fetch_add(1);
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn hottest_kernel(
    all: &IndexLines,
    counts: &mut [Atomic<i32>],
    counters: &mut [Atomic<i32>],
    #[comptime] traversal: Traversal,
) {
    let draw = item(traversal);
    if draw < DRAWS {
        let line = hash(2 * draw) % all.lines;
        let index = all.index(line, hash(2 * draw + 1) % all.len);
        let count = counters[hash(hash(line) ^ index) % COUNTERS].fetch_add(1) + 1;
        // Only powers of two are reported, or the draws of a hot slot would contend a second time.
        if (count > 2) & (count.count_ones() == 1) {
            counts[1].fetch_max(count);
        }
    }
}

/// Wellons's `lowbias32` hash.
#[cube]
fn hash(seed: usize) -> usize {
    let first = (seed as u32 ^ (seed as u32 >> 16)) * 0x7feb_352du32;
    let second = (first ^ (first >> 15)) * 0x846c_a68bu32;
    (second ^ (second >> 16)) as usize
}
