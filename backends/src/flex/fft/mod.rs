//! Fourier transforms on the host: sharing out the lines among threads.

mod deconvolution;
mod engine;
mod overlap_add;
mod real;
mod tile;

use argand_ops::expr::Kind;
use argand_ops::plan::fft::Transform;
use burn_core::tensor::DType;
use burn_flex::{Flex, FlexTensor};

use self::deconvolution::Deconvolution;
use self::engine::{Engine, FftFloat};
use self::tile::{FftTile, STRIDED_LINES};
use super::map::{may_overwrite, owned};
use super::memory::Buffer;
use super::parallel::{SharedSlice, TASK, for_each, ranges};
use super::source::Source;
use super::storage::tensor;
use crate::call::{FftSpec, MapSpec};
use crate::extension::Execute;
use crate::stored_shape;

impl Execute<Flex> for crate::FilterSpec {
    fn execute(self, _: Vec<FlexTensor>) -> Vec<FlexTensor> {
        unreachable!("no filter starts on Flex, whose table has no row for FFTs")
    }
}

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

fn along<F: FftFloat>(
    mut inputs: Vec<FlexTensor>,
    map: &MapSpec,
    transform: &Transform,
) -> FlexTensor {
    let shape = stored_shape(&transform.output_shape(&map.shape), transform.form.output_kind());
    // Strided lines are gathered anyway, so their results can go back where they were.
    let is_in_place = map.shape[transform.axis + 1..].iter().any(|&len| len > 1)
        && transform.keeps_length(map.shape[transform.axis])
        && map.program.copied().is_some()
        && may_overwrite::<F>(map, 0, &inputs[0], (Kind::Complex, &shape));
    if is_in_place {
        let source = Source::in_place([None].into_iter(), map);
        fill::<F>(inputs[0].storage_mut(), &source, &map.shape, transform);
        return inputs.remove(0);
    }
    let mut out = Buffer::<F>::new(shape.num_elements());
    fill(&mut out, &Source::new(inputs, map), &map.shape, transform);
    tensor(out, shape, F::dtype())
}

/// Fills `out` with the transform of a `source` of this `shape`.
fn fill<F: FftFloat>(out: &mut [F], source: &Source, shape: &[usize], transform: &Transform) {
    let [outer, inner] =
        [&shape[..transform.axis], &shape[transform.axis + 1..]].map(|lens| lens.iter().product());
    let (engine, len) = (Engine::of(transform), shape[transform.axis]);
    let sides =
        [(transform.input, transform.input_len(len)), (transform.output, transform.output_len)];
    let deconvolutions = sides.map(|(side, len)| Deconvolution::new(side, len, transform.len));
    let tile = || FftTile::new(source, transform, (&engine, &deconvolutions), (outer, len, inner));

    let lines = TASK.div_ceil(2 * transform.len);
    if inner == 1 {
        let line = transform.form.output_kind().parts() * transform.output_len;
        let tasks = ranges(outer, lines).zip(out.chunks_mut(lines * line));
        return for_each(tasks, tile, |tile, (rows, out)| tile.rows(rows, out));
    }
    let (width, out) = (inner.min(STRIDED_LINES), SharedSlice::new(out));
    let bands = inner.div_ceil(width);
    for_each(ranges(outer * bands, 2 * lines.div_ceil(width)), tile, |tile, groups| {
        for group in groups {
            let first = group % bands * width;
            // SAFETY: each band of columns is in one task.
            unsafe { tile.columns(group / bands, first..inner.min(first + width), out) };
        }
    });
}
