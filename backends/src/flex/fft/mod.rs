//! Fourier transforms on the host: sharing out the lines among threads.

mod engine;
mod overlap_add;
mod tile;

use argand_ops::plan::fft::Transform;
use burn_core::tensor::DType;
use burn_flex::{Flex, FlexTensor};

use self::engine::{Engine, FftFloat};
use self::tile::{FftTile, STRIDED_LINES};
use super::map::owned;
use super::memory::Buffer;
use super::parallel::{SharedSlice, TASK, for_each, ranges};
use super::source::Source;
use super::storage::tensor;
use crate::call::{FftSpec, MapSpec};
use crate::extension::Execute;
use crate::stored_shape;

impl Execute<Flex> for FftSpec {
    fn execute(self, mut inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let (kind, dtype, Self { mut map, transforms }) =
            (self.output_kind(), self.map.dtype, self);
        for (at, transform) in transforms.iter().enumerate() {
            let result = match dtype {
                DType::F64 => along::<f64>(inputs, &map, transform),
                _ => along::<f32>(inputs, &map, transform),
            };
            if at + 1 < transforms.len() {
                map = MapSpec::copy(transform.output_shape(&map.shape), result.dtype());
            }
            inputs = vec![result];
        }
        inputs.into_iter().map(|wide| owned(wide, kind, dtype)).collect()
    }
}

fn along<F: FftFloat>(inputs: Vec<FlexTensor>, map: &MapSpec, transform: &Transform) -> FlexTensor {
    let (kind, shape) = (transform.form.output_kind(), transform.output_shape(&map.shape));
    let [outer, inner] =
        [&shape[..transform.axis], &shape[transform.axis + 1..]].map(|lens| lens.iter().product());
    let (source, engine) = (Source::new(inputs, map), Engine::of(transform));
    let tile =
        || FftTile::new(&source, transform, &engine, (outer, map.shape[transform.axis], inner));

    let (line, lines) = (kind.parts() * transform.output_len, TASK.div_ceil(2 * transform.len));
    let mut out = Buffer::<F>::new(outer * line * inner);
    if inner == 1 {
        let tasks = ranges(outer, lines).zip(out.chunks_mut(lines * line));
        for_each(tasks, tile, |tile, (rows, out)| tile.rows(rows, out));
    } else {
        let (width, out) = (inner.min(STRIDED_LINES), SharedSlice::new(&mut out));
        let bands = inner.div_ceil(width);
        for_each(ranges(outer * bands, 2 * lines.div_ceil(width)), tile, |tile, groups| {
            for group in groups {
                let first = group % bands * width;
                // SAFETY: each band of columns is in one task.
                unsafe { tile.columns(group / bands, first..inner.min(first + width), out) };
            }
        });
    }
    tensor(out, stored_shape(&shape, kind), F::dtype())
}
