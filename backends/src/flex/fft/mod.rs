//! Fourier transforms on the host: sharing out the lines among threads.

mod engine;
mod overlap_add;
mod tile;

use core::mem::MaybeUninit;
use core::ops::Range;

use argand_ops::expr::Kind;
use argand_ops::plan::fft::Transform;
use burn_flex::{Flex, FlexTensor};
use rayon::prelude::*;

use super::memory::with_capacity;
use super::source::{Source, TASK};
use super::storage::{Part, tensor, with_part};
use crate::call::{FftSpec, MapSpec};
use crate::extension::Execute;
use crate::stored_shape;
use engine::{Engine, FftFloat};
use tile::{FftTile, STRIDED_LINES};

impl Execute<Flex> for FftSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        vec![with_part!(self.map.dtype, |P| fft::<P>(inputs, &self))]
    }
}

fn fft<P: Part<Wide: FftFloat>>(mut inputs: Vec<FlexTensor>, spec: &FftSpec) -> FlexTensor {
    let (last, earlier) = spec.transforms.split_last().expect("there is a transform");
    let mut map = spec.map.clone();
    for transform in earlier {
        inputs = vec![along::<P::Wide>(inputs, &map.widened(), transform)];
        map = MapSpec::copy(transform.output_shape(&map.shape), map.dtype);
    }
    along::<P>(inputs, &map, last)
}

/// The lines that one thread takes.
struct LineBatch<'a, P> {
    /// Their positions before the axis, and after it.
    outer: Range<usize>,
    inner: Range<usize>,
    /// The room for their results: all of it if the axis is the last, or else a piece for each
    /// position up to and along the axis.
    pieces: Vec<&'a mut [MaybeUninit<P>]>,
}

/// Cuts `out`, which has `inner` elements of `kind` after the axis.
fn tasks<'a, P>(
    out: &'a mut [MaybeUninit<P>],
    transform: &Transform,
    inner: usize,
    kind: Kind,
) -> Vec<LineBatch<'a, P>> {
    let (lines, row) = (TASK.div_ceil(transform.len), inner * kind.parts());
    let (slabs, band) = (lines.div_ceil(inner), lines.next_multiple_of(STRIDED_LINES));
    let mut tasks = Vec::new();
    for (at, piece) in out.chunks_mut(slabs * transform.output_len * row).enumerate() {
        let outer = at * slabs..at * slabs + piece.len() / (transform.output_len * row);
        if inner == 1 {
            tasks.push(LineBatch { outer, inner: 0..1, pieces: vec![piece] });
            continue;
        }
        let first = tasks.len();
        let bands = (0..inner).step_by(band).map(|start| start..inner.min(start + band));
        tasks.extend(bands.map(|inner| LineBatch {
            outer: outer.clone(),
            inner,
            pieces: Vec::new(),
        }));
        for row in piece.chunks_mut(row) {
            let cuts = tasks[first..].iter_mut().zip(row.chunks_mut(band * kind.parts()));
            cuts.for_each(|(task, cut)| task.pieces.push(cut));
        }
    }
    tasks
}

fn along<P: Part<Wide: FftFloat>>(
    inputs: Vec<FlexTensor>,
    map: &MapSpec,
    transform: &Transform,
) -> FlexTensor {
    let (kind, shape) = (transform.form.output_kind(), transform.output_shape(&map.shape));
    let (len, inner) = (map.shape[transform.axis], shape[transform.axis + 1..].iter().product());
    let count = kind.parts() * shape.iter().product::<usize>();
    let (source, engine) = (Source::new(inputs, map), Engine::of(transform));

    let mut out = with_capacity::<P>(count);
    let tasks = tasks(&mut out.spare_capacity_mut()[..count], transform, inner, kind);
    let outer = shape[..transform.axis].iter().product();
    let tile = || FftTile::new(&source, transform, &engine, (outer, len, inner));
    tasks.into_par_iter().for_each_init(
        tile,
        |tile, LineBatch { outer, inner: band, mut pieces }| {
            if inner == 1 {
                return tile.rows(outer, pieces.remove(0));
            }
            for (outer, pieces) in outer.zip(pieces.chunks_mut(transform.output_len)) {
                tile.columns(outer, band.clone(), pieces);
            }
        },
    );
    // SAFETY: the pieces cover the first `count` numbers, and a tile fills all that it is given.
    unsafe { out.set_len(count) };
    tensor(out, stored_shape(&shape, kind), map.dtype)
}
