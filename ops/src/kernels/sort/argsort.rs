//! Ordering complex values, by one sort for each word of their keys, from the least significant on.

use cubecl::prelude::*;

use super::entries::{Segments, SortEntry, entry, payload};
use super::segmented::sort;
use crate::kernels::launch::{Buffer, Grid, View, bind, index_bound, item, launch};
use crate::plan::{Sort, Traversal};
use crate::scalar::real::primitives::{narrow, widen};
use crate::{Order, Real};

/// Fills `out` with the positions of the first elements of each line of `values`. Both are dense, and have
/// from 1 to `u32::MAX` elements.
pub fn argsort<F: Real>(grid: Grid, values: &View, plan: Sort, out: &View) {
    let ([outer, len, inner], kept) = (plan.lines(&values.shape), plan.lines(&out.shape));
    assert!(values.is_dense() && out.is_dense() && kept == [outer, plan.kept.min(len), inner]);
    let (segments, count) = (Segments { count: outer * inner, len }, values.count());
    assert!(u32::try_from(count).is_ok());

    let (light, bound) = (grid.for_work(4 * count), index_bound([values, out]));
    let mut entries = grid.scratch::<[u32; 2]>(count);
    for (at, (is_major, shift, bits)) in words::<F>(plan.order).enumerate() {
        let flipped = if plan.is_descending { u32::MAX >> (u32::BITS - bits) } else { 0 };
        let word = KeyWordLaunch::new(is_major.into(), shift, flipped);
        let dims = light.dims(count, bound);
        // SAFETY: there is an entry for each value, and the payloads are positions within a line.
        unsafe {
            launch!(light, dims => load_keys::<F>(
                values.buffer(), bind(&entries), count, len, inner, word, (at == 0).into(), plan.order,
                grid.traversal,
            ));
            entries = sort(grid, entries, segments, bits);
        }
    }
    let dims = light.dims(out.count(), bound);
    // SAFETY: `out` has the lines of the entries, and none longer.
    unsafe {
        launch!(light, dims => store_positions(
            bind(&entries), out.buffer(), out.count(), len, inner, kept[1], grid.traversal,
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
    count: usize,
    len: usize,
    inner: usize,
    word: &KeyWord,
    is_first: u32,
    #[comptime] order: Order,
    #[comptime] traversal: Traversal,
) {
    let at = item(traversal);
    if at < count {
        let line = at / len;
        let mut position = at - line * len;
        if is_first == 0 {
            position = payload(entries[at]);
        }
        let z = values.read::<F>(2 * ((line / inner * len + position) * inner + line % inner));
        let key = select(word.is_major != 0, z.major_key(order), z.minor_key(order));
        entries[at] =
            entry(narrow::<F>(key >> widen::<F>(word.shift)) ^ word.flipped, position as u32);
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn store_positions(
    entries: &[SortEntry],
    out: &mut Buffer,
    count: usize,
    len: usize,
    inner: usize,
    kept: usize,
    #[comptime] traversal: Traversal,
) {
    let at = item(traversal);
    if at < count {
        let row = at / inner;
        let line = row / kept * inner + at % inner;
        out.write_one::<u32>(at, payload(entries[line * len + row % kept]) as u32);
    }
}
