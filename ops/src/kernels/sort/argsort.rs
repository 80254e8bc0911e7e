//! Ordering complex values. Long lines take one radix sort for each word of their keys, from the least significant on.

use cubecl::prelude::*;

use super::entries::{Segments, SortEntry, entry, payload};
use super::lines::{self, Lines};
use super::merge;
use super::segmented::sort;
use crate::kernels::launch::{Buffer, Grid, View, bind, index_bound, item, launch};
use crate::layout::merged_around;
use crate::plan::{Sort, Traversal};
use crate::scalar::real::primitives::{narrow, widen};
use crate::{Order, Real};

/// The entries of a unit that copies. It loads them all before it stores any, so that the loads overlap.
const COPIES: usize = 4;

/// Fills `out` with the positions of the first elements of each line of `values`. Both are dense, and have
/// from 1 to `u32::MAX` elements. A cube may use `shared_bytes` of shared memory.
pub fn argsort<F: Real>(grid: Grid, values: &View, plan: Sort, shared_bytes: usize, out: &View) {
    let shape @ [outer, len, inner] = merged_around(&values.shape, plan.axis);
    assert!(values.is_dense() && out.is_dense() && plan.kept <= len);
    assert!(merged_around(&out.shape, plan.axis) == [outer, plan.kept, inner]);
    let (segments, count) = (Segments { count: outer * inner, len }, values.count());
    assert!(u32::try_from(count).is_ok());
    if let Some(units) = merge::units::<F>(grid, len, grid.per_traversal(shared_bytes, 0)) {
        // SAFETY: the views have been checked.
        return unsafe { merge::argsort::<F>(grid, values, plan, out, units) };
    }

    let (light, bound) = (grid.for_work(4 * count), index_bound([values, out]));
    let mut entries = grid.scratch::<[u32; 2]>(count);
    for (at, (is_major, shift, bits)) in words::<F>(plan.order).enumerate() {
        let flipped = if plan.is_descending { u32::MAX >> (u32::BITS - bits) } else { 0 };
        let word = KeyWordLaunch::new(is_major.into(), shift, flipped);
        let dims = light.dims(count.div_ceil(COPIES), bound);
        // SAFETY: there is an entry for each value, and the payloads are positions within a line.
        unsafe {
            launch!(light, dims => load_keys::<F>(
                values.buffer(), bind(&entries), lines::of(shape, plan.kept), word, at == 0, plan.order,
                grid.traversal,
            ));
            entries = sort(grid, entries, segments, bits);
        }
    }
    let dims = light.dims(out.count().div_ceil(COPIES), bound);
    // SAFETY: `out` has the lines of the entries, and none longer.
    unsafe {
        launch!(light, dims => store_positions(
            bind(&entries), out.buffer(), lines::of(shape, plan.kept), grid.traversal,
        ));
    }
}

/// Whether each word is of the major key, where it starts, and its bits.
fn words<F: Real>(order: Order) -> impl Iterator<Item = (bool, u32, u32)> {
    let width = 8 * size_of::<F>() as u32;
    let keys = [(false, if order == Order::Magnitude { 1 } else { width }), (true, width)];
    keys.into_iter().flat_map(|(is_major, bits)| {
        (0..bits).step_by(32).map(move |shift| (is_major, shift, (bits - shift).min(32)))
    })
}

#[derive(CubeType, CubeLaunch)]
struct KeyWord {
    is_major: u32,
    shift: u32,
    flipped: u32,
}

/// Gives each entry a word of its value's key. At first the entries are in the order of the values.
#[cube(launch_unchecked, address_type = "dynamic")]
fn load_keys<F: Real>(
    values: &Buffer,
    entries: &mut [SortEntry],
    lines: &Lines,
    word: &KeyWord,
    #[comptime] is_first: bool,
    #[comptime] order: Order,
    #[comptime] traversal: Traversal,
) {
    let (first, count) = (item(traversal), lines.count * lines.len);
    let step = count.div_ceil(COPIES);
    if first < step {
        let mut loaded = Sequence::<SortEntry>::new();
        #[unroll]
        for copy in 0..COPIES {
            let at = select(first + copy * step < count, first + copy * step, first);
            let line = at / lines.len;
            let position =
                if comptime!(is_first) { at - line * lines.len } else { payload(entries[at]) };
            let z = values.read::<F>(2 * lines.place(line, position, lines.len));
            let key = select(word.is_major != 0, z.major_key(order), z.minor_key(order));
            loaded.push(entry(
                narrow::<F>(key >> widen::<F>(word.shift)) ^ word.flipped,
                position as u32,
            ));
        }
        #[unroll]
        for copy in 0..COPIES {
            if first + copy * step < count {
                entries[first + copy * step] = loaded[copy];
            }
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn store_positions(
    entries: &[SortEntry],
    out: &mut Buffer,
    lines: &Lines,
    #[comptime] traversal: Traversal,
) {
    let (first, count) = (item(traversal), lines.count * lines.kept);
    let step = count.div_ceil(COPIES);
    if first < step {
        let mut loaded = Sequence::<u32>::new();
        #[unroll]
        for copy in 0..COPIES {
            let at = min(first + copy * step, count - 1);
            loaded.push(payload(entries[at / lines.kept * lines.len + at % lines.kept]) as u32);
        }
        #[unroll]
        for copy in 0..COPIES {
            let at = first + copy * step;
            if at < count {
                out.write_one::<u32>(
                    lines.place(at / lines.kept, at % lines.kept, lines.kept),
                    loaded[copy],
                );
            }
        }
    }
}
