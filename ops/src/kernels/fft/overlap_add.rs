//! Overlap-add. Each sample adds its frames in order.

use cubecl::prelude::*;

use crate::Real;
use crate::kernels::launch::{Buffer, Grid, View, index_bound, item, launch, strides};
use crate::plan::Traversal;
use crate::scalar::real::{bits::zero, rounded::*};

/// Adds real `frames` of `[rows, count, size]`, each `hop` after the last, into a dense `out` of
/// `[rows, len]`. Neither is empty.
pub fn overlap_add<F: Real>(grid: Grid, frames: &View, hop: usize, out: &View) {
    let (&[rows, count, size], &[out_rows, len]) = (&frames.shape[..], &out.shape[..]) else {
        panic!("{frames:?} are not the frames of {out:?}");
    };
    assert!(rows == out_rows && out.is_dense());
    let span = grid.per_traversal(1, 1024);
    let spans = len.div_ceil(span);
    // A longer hop gives the same sums, and would overflow in the kernel, which adds it to a sample.
    let hop = hop.min(len);
    let dims =
        grid.dims(rows * spans, index_bound([frames, out]).max(2 * len).max(count).max(size));
    // SAFETY: the kernel reads only frames below `count`, at offsets below `size`, and writes only
    // samples below `len`, all in rows below `rows`. No index wraps. Its loops are bounded by those.
    unsafe {
        launch!(grid, dims => overlap_kernel::<F>(
            frames.buffer(), out.buffer(), strides(&frames.strides),
            OverlapLaunch::new(rows, count, size, hop, len), span, grid.traversal,
        ));
    }
}

#[derive(CubeType, CubeLaunch)]
struct Overlap {
    rows: usize,
    count: usize,
    size: usize,
    hop: usize,
    len: usize,
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn overlap_kernel<F: Real>(
    frames: &Buffer,
    out: &mut Buffer,
    strides: &Sequence<usize>,
    sizes: &Overlap,
    #[comptime] span: usize,
    #[comptime] traversal: Traversal,
) {
    let (item, spans) = (item(traversal), sizes.len.div_ceil(span));
    let (row, first) = (item / spans, item % spans * span);
    if row < sizes.rows {
        for sample in first..min(first + span, sizes.len) {
            let earliest = (max(sample + sizes.hop, sizes.size) - sizes.size) / sizes.hop;
            let mut sum = zero::<F>();
            for frame in earliest..min(sample / sizes.hop + 1, sizes.count) {
                let within = sample - frame * sizes.hop;
                let at = row * strides[0] + frame * strides[1] + within * strides[2];
                let number = frames.read_run::<F>(at, 1usize);
                sum = sum.plus(number[0]);
            }
            out.write_one::<F>(row * sizes.len + sample, sum);
        }
    }
}
