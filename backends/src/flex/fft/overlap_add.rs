//! Adding up frames that overlap, on the host.

use argand_ops::expr::Kind;
use burn_core::backend::TensorMetadata;
use burn_flex::{Flex, FlexTensor};
use rayon::prelude::*;

use crate::OverlapAddSpec;
use crate::extension::{Execute, first};
use crate::flex::memory::zeros;
use crate::flex::storage::{Elements, Part, tensor, with_part};

impl Execute<Flex> for OverlapAddSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let [frames] = first(inputs);
        vec![with_part!(frames.dtype(), |P| overlap_add::<P>(frames, self.hop, self.len))]
    }
}

fn overlap_add<P: Part>(frames: FlexTensor, hop: usize, len: usize) -> FlexTensor {
    let ([rows, count, size], dtype) = (frames.shape().dims(), frames.dtype());
    let mut sums: Vec<P::Wide> = zeros(rows * len);
    let frames = Elements::new(frames.to_contiguous(), Kind::Real);
    sums.par_chunks_mut(len).enumerate().for_each(|(row, sums)| {
        for frame in 0..count.min(len.div_ceil(hop)) {
            let numbers = frames.numbers::<P>().run(((row * count + frame) * size) as isize, size);
            sums[frame * hop..].iter_mut().zip(numbers).for_each(|(sum, x)| *sum += x.load());
        }
    });
    tensor(sums.into_iter().map(P::store).collect(), [rows, len].into(), dtype)
}
