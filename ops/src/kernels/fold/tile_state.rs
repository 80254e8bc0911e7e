//! The tile states of decoupled look-back, through which cubes pass on their aggregates.
//!
//! Each cube publishes its aggregate. The last of each group of [`PLANE`] publishes the group's a
//! level higher, and so on up, so a cube needs less than a group from each level. Unlike CUB's, the
//! grouping is fixed, so timing cannot change the bits.

use cubecl::prelude::*;
use cubecl::server::Handle;

use super::partition::{Chunking, Exchange, FoldConfig, Partitions, UnitPos};
use crate::kernels::launch::{Grid, mailboxes, poll, post};
use crate::plan::{CUBE_UNITS, PLANE};

use crate::{Complex, Fold, Partial, Real};

/// Each plane of a cube takes one chunk, all of the same line.
pub(super) const CHUNKS_PER_CUBE: usize = CUBE_UNITS / PLANE;

/// Zeroed states. A line has two for each of its cubes, which is enough for all the levels.
pub(super) fn tile_states<F: Real>(grid: Grid, chunking: &Chunking, fold: Fold) -> Handle {
    let entries = 2 * chunking.lines * chunking.chunks / CHUNKS_PER_CUBE;
    mailboxes::<F>(grid, entries * fold.width())
}

/// The exclusive prefix of this chunk within its line, given its own aggregate, `total`.
///
/// Every unit of the cube must call it. It waits for the cubes at lower positions.
#[cube]
pub(super) fn look_back<F: Real>(
    tile_states: &[Atomic<F::Bits>],
    partitions: &Partitions,
    pos: &UnitPos,
    total: Partial<F>,
    #[comptime] config: FoldConfig,
) -> Partial<F> {
    let (fold, plane) = (comptime!(config.fold), UNIT_POS as usize / PLANE);
    let mut exchange = Exchange::<F>::new(comptime!(FoldConfig { in_plane: false, ..config }));
    exchange.write(total);
    let mut start = Partial::<F>::identity(fold);
    if plane == 0 {
        let written = exchange.read(total, pos.member % CHUNKS_PER_CUBE * PLANE);
        let chunk = Partial::<F>::choose(pos.member < CHUNKS_PER_CUBE, written, start);
        let (within, all) =
            partitions.scan::<F>(&mut Exchange::<F>::new(config), pos.member, chunk);
        start = look_back_cubes::<F>(tile_states, partitions, pos, all, config).join(within, fold);
    }
    exchange.write(start);
    exchange.read(start, plane)
}

/// The same for whole cubes. One plane of each calls it.
#[cube]
fn look_back_cubes<F: Real>(
    tile_states: &[Atomic<F::Bits>],
    partitions: &Partitions,
    pos: &UnitPos,
    total: Partial<F>,
    #[comptime] config: FoldConfig,
) -> Partial<F> {
    let fold = comptime!(config.fold);
    let mut len = partitions.chunks / CHUNKS_PER_CUBE;
    let mut level = 2 * len * pos.line;
    let mut place = pos.chunk / CHUNKS_PER_CUBE;
    let mut is_last_of_group = !pos.is_padding;
    let mut before = Partial::<F>::identity(fold);
    while is_last_of_group | (place > 0) {
        if is_last_of_group & (pos.member == 0) {
            publish::<F>(tile_states, level + place, before.join(total, fold), fold);
        }
        let rank = place % PLANE;
        let mut entry = Partial::<F>::identity(fold);
        if pos.member < rank {
            entry = wait_for::<F>(tile_states, level + place - rank + pos.member, fold);
        }
        let (_, all) = partitions.scan::<F>(&mut Exchange::<F>::new(config), pos.member, entry);
        before = all.join(before, fold);
        is_last_of_group &= rank == PLANE - 1;
        level += len;
        len /= PLANE;
        place /= PLANE;
    }
    before
}

#[cube]
fn publish<F: Real>(
    tile_states: &[Atomic<F::Bits>],
    entry: usize,
    value: Partial<F>,
    #[comptime] fold: Fold,
) {
    let (fields, width) = (value.fields(), comptime!(fold.width()));
    #[unroll]
    for field in 0..width {
        post::<F>(tile_states, width * entry + field, fields[field]);
    }
}

#[cube]
fn wait_for<F: Real>(
    tile_states: &[Atomic<F::Bits>],
    entry: usize,
    #[comptime] fold: Fold,
) -> Partial<F> {
    let width = comptime!(fold.width());
    let mut value = Partial::<F>::identity(fold);
    let mut is_missing = true;
    while is_missing {
        is_missing = false;
        let mut fields = Sequence::<Complex<F>>::new();
        #[unroll]
        for field in 0..width {
            let (own, is_late) = poll::<F>(tile_states, width * entry + field);
            is_missing |= is_late;
            fields.push(own);
        }
        value = Partial::<F>::from_fields(&fields);
    }
    value
}
