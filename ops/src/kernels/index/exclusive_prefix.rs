//! The exclusive prefix of each update of a scatter within its slot, by a segmented scan.

use core::marker::PhantomData;

use cubecl::prelude::*;
use cubecl::server::Handle;

use super::lookup::Indexing;
use super::segmented::sort_updates;
use crate::kernels::launch::{Buffer, Grid, View, bind, index_bound, item, launch};
use crate::kernels::sort::{SortEntry, key, payload};
use crate::plan::Traversal;
use crate::scalar::combiner::combine;
use crate::{Combiner, Complex, Real};

/// A complex value in scratch memory, kept in the compute precision.
type Interleaved<F> = Vector<F, Const<2>>;

/// Writes to the dense `out` what each update would find in its slot, were they applied to
/// `target` one by one, from the first or from the last. An index out of range finds zero.
pub fn scatter_prefix<F: Real>(
    grid: Grid,
    target: &View,
    indexing: Indexing,
    values: &View,
    update: Combiner,
    reverse: bool,
    out: &View,
) {
    assert!(out.shape == values.shape && out.is_dense());
    let segments = Segments::<F>::new(grid, target, indexing, values, update, reverse);
    let len = values.count();
    let dims = grid.dims(len, index_bound([target, out]));
    // SAFETY: `Segments::new` made `len` entries and partials. The kernel skips the one key that
    // is not a slot of the dense target, and each payload is the position of an element of `out`.
    unsafe {
        launch!(grid, dims => write_prefixes::<F>(
            bind(&segments.entries), bind(&segments.partials), target.buffer(), out.buffer(), len,
            target.count() as u32, update, grid.traversal,
        ));
    }
}

/// The updates in the order of their slots.
struct Segments<F> {
    /// As [`sort_updates`] lists them.
    entries: Handle,
    /// Each update combined with those before it in its segment.
    partials: Handle,
    precision: PhantomData<F>,
}

impl<F: Real> Segments<F> {
    fn new(
        grid: Grid,
        target: &View,
        indexing: Indexing,
        values: &View,
        update: Combiner,
        reverse: bool,
    ) -> Self {
        assert!(target.is_dense() && values.is_dense());
        let entries = sort_updates(grid, indexing, (&values.shape, &target.shape), reverse);
        let len = values.count();
        let dims = grid.dims(len, values.buffer_len());
        // SAFETY: there are `len` entries and partials, and each payload is the position of one of
        // the dense values.
        unsafe {
            let partials = grid.scratch::<[F; 2]>(len);
            launch!(grid, dims => fetch_values::<F>(
                bind(&entries), values.buffer(), bind(&partials), len, grid.traversal,
            ));
            let segments = Self { entries, partials, precision: PhantomData };
            segments.scan(grid, len, update);
            segments
        }
    }

    /// Scans within chunks, then the chunks' last values, and then carries those forward.
    ///
    /// # Safety
    ///
    /// There must be `len` entries and partials.
    unsafe fn scan(&self, grid: Grid, len: usize, update: Combiner) {
        let chunk = grid.per_traversal(8, 256);
        let chunks = len.div_ceil(chunk);
        let tails = Self {
            entries: grid.scratch::<[u32; 2]>(chunks),
            partials: grid.scratch::<[F; 2]>(chunks),
            precision: PhantomData,
        };
        let dims = grid.dims(chunks, len + chunk);
        // SAFETY: the kernels touch `len` entries and partials, and one tail for each chunk.
        unsafe {
            launch!(grid, dims => scan_chunks::<F>(
                bind(&self.entries), bind(&self.partials), bind(&tails.entries),
                bind(&tails.partials), len, chunk, update, grid.traversal,
            ));
            if chunks > 1 {
                tails.scan(grid, chunks, update);
                let dims = grid.dims(len, len);
                launch!(grid, dims => carry_tails::<F>(
                    bind(&self.entries), bind(&self.partials), bind(&tails.entries),
                    bind(&tails.partials), len, chunk, update, grid.traversal,
                ));
            }
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn fetch_values<F: Real>(
    entries: &[SortEntry],
    values: &Buffer,
    partials: &mut [Interleaved<F>],
    len: usize,
    #[comptime] traversal: Traversal,
) {
    let at = item(traversal);
    if at < len {
        partials[at] = values.read::<F>(2 * payload(entries[at])).to_vector::<F>();
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn scan_chunks<F: Real>(
    entries: &[SortEntry],
    partials: &mut [Interleaved<F>],
    tail_entries: &mut [SortEntry],
    tails: &mut [Interleaved<F>],
    len: usize,
    #[comptime] chunk: usize,
    #[comptime] update: Combiner,
    #[comptime] traversal: Traversal,
) {
    let own = item(traversal);
    if own < len.div_ceil(chunk) {
        let first = own * chunk;
        let end = min(first + chunk, len);
        let mut running = Complex::<F>::from_vector::<F>(partials[first]);
        for at in first + 1..end {
            let value = Complex::<F>::from_vector::<F>(partials[at]);
            if key(entries[at]) == key(entries[at - 1]) {
                running = combine::<F>(running, value, update);
                partials[at] = running.to_vector::<F>();
            } else {
                running = value;
            }
        }
        tail_entries[own] = entries[end - 1];
        tails[own] = running.to_vector::<F>();
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn carry_tails<F: Real>(
    entries: &[SortEntry],
    partials: &mut [Interleaved<F>],
    tail_entries: &[SortEntry],
    tails: &[Interleaved<F>],
    len: usize,
    #[comptime] chunk: usize,
    #[comptime] update: Combiner,
    #[comptime] traversal: Traversal,
) {
    let at = item(traversal);
    if at >= chunk && at < len {
        let previous = at / chunk - 1;
        if key(entries[at]) == key(tail_entries[previous]) {
            let carried = Complex::<F>::from_vector::<F>(tails[previous]);
            let own = Complex::<F>::from_vector::<F>(partials[at]);
            partials[at] = combine::<F>(carried, own, update).to_vector::<F>();
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn write_prefixes<F: Real>(
    entries: &[SortEntry],
    partials: &[Interleaved<F>],
    target: &Buffer,
    out: &mut Buffer,
    len: usize,
    slots: u32,
    #[comptime] update: Combiner,
    #[comptime] traversal: Traversal,
) {
    let at = item(traversal);
    if at < len {
        let slot = key(entries[at]);
        let mut found = Complex::<F>::zero();
        if slot < slots {
            found = target.read::<F>(2 * slot as usize);
            if at > 0 && key(entries[at - 1]) == slot {
                let earlier = Complex::<F>::from_vector::<F>(partials[at - 1]);
                found = combine::<F>(found, earlier, update);
            }
        }
        out.write::<F>(2 * payload(entries[at]), found);
    }
}
