//! Adding up frames that overlap, on the host.

use argand_ops::expr::Kind;
use burn_core::backend::TensorMetadata;
use burn_flex::FlexTensor;
use rayon::prelude::*;

use crate::flex::memory::zeros;
use crate::flex::storage::{Elements, Part, tensor};

pub(crate) fn overlap_add<P: Part>(frames: FlexTensor, hop: usize, len: usize) -> FlexTensor {
    let ([rows, count, size], dtype) = (frames.shape().dims(), frames.dtype());
    let mut sums: Vec<P::Wide> = zeros(rows * len);
    let frames = Elements::new(frames.to_contiguous(), Kind::Real);
    sums.par_chunks_mut(len.max(1)).enumerate().for_each(|(row, sums)| {
        for frame in 0..count.min(len.div_ceil(hop)) {
            let numbers = frames.numbers::<P>().run(((row * count + frame) * size) as isize, size);
            sums[frame * hop..].iter_mut().zip(numbers).for_each(|(sum, x)| *sum += x.load());
        }
    });
    tensor(sums.into_iter().map(P::store).collect(), [rows, len].into(), dtype)
}
