//! Adding up frames that overlap, on the host.

use argand_ops::expr::Kind;
use argand_ops::vectorised;
use burn_core::backend::TensorMetadata;
use burn_flex::{Flex, FlexTensor};

use crate::OverlapAddSpec;
use crate::extension::{Execute, first};
use crate::flex::map::{dense, owned};
use crate::flex::memory::Buffer;
use crate::flex::parallel::{TASK, for_each};
use crate::flex::storage::{Part, numbers, tensor, with_part};

impl Execute<Flex> for OverlapAddSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let [frames] = first(inputs).map(|frames| dense(frames, Kind::Real));
        let sums = with_part!(frames.dtype(), |P| overlap_add::<P>(&frames, self.hop, self.len));
        vec![owned(sums, Kind::Real, frames.dtype())]
    }
}

/// The sums, in the compute precision.
fn overlap_add<P: Part>(frames: &FlexTensor, hop: usize, len: usize) -> FlexTensor {
    let ([rows, count, size], frames) = (frames.shape().dims(), numbers::<P>(frames));
    let mut sums = Buffer::<P::Wide>::new(rows * len);
    let per_task = (2 * TASK).div_ceil(len.max(count * size));
    for_each(
        sums.chunks_mut(per_task * len).enumerate(),
        || (),
        |(), (task, sums)| {
            sums.fill(Default::default());
            vectorised(
                #[inline(always)]
                || {
                    for (row, sums) in (task * per_task..).zip(sums.chunks_mut(len)) {
                        for frame in 0..count.min(len.div_ceil(hop)) {
                            let numbers = &frames[(row * count + frame) * size..][..size];
                            for (sum, x) in sums[frame * hop..].iter_mut().zip(numbers) {
                                *sum += x.load();
                            }
                        }
                    }
                },
            );
        },
    );
    tensor(sums, [rows, len].into(), crate::wide(P::dtype()))
}
