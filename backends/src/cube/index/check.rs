//! Checking indices, and reading the flag while the device goes on.

use argand_ops::expr::Kind::Real;
use argand_ops::kernels::index::{
    COUNTERS, CollisionSample, count_collisions, find_bad_index, find_hottest,
};
use burn_core::tensor::DType;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;
use burn_std::Bytes;

use crate::cube::submit::start_read;
use crate::cube::tensor::{Context, view};
use crate::extension::Execute;
use crate::{CheckIndicesSpec, IndexCheck, Passed};

impl Execute<CubeBackend> for CheckIndicesSpec {
    fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        vec![self.launch(&inputs[0])]
    }
}

impl CheckIndicesSpec {
    pub(super) fn launch(self, indices: &CubeTensor) -> CubeTensor {
        let (context, Self { bound, sample }) = (Context::of(indices), self);
        let (grid, indices) = (context.grid(), view(indices, Real));
        let flag = context.flags(1 + usize::from(sample.is_some()));
        find_bad_index(grid, &indices, bound, &flag.handle);
        match sample {
            Some(CollisionSample { dim, finds_hottest: true, .. }) => {
                let counters = context.zeros(COUNTERS, DType::I32);
                find_hottest(grid, &indices, dim, bound, [&flag.handle, &counters.handle]);
            }
            Some(CollisionSample { dim, .. }) => {
                count_collisions(grid, &indices, dim, bound, &flag.handle)
            }
            None => {}
        }
        flag
    }
}

/// A copy of a flag to the host, which has its place in the device's queue.
pub(super) struct FlagRead<'a> {
    passed: &'a Passed,
    bytes: Box<dyn FnOnce() -> Option<Bytes> + 'a>,
}

impl<'a> FlagRead<'a> {
    /// `None` unless the `check` is awaited.
    pub(super) fn start(check: &'a IndexCheck, flag: Option<&'a CubeTensor>) -> Option<Self> {
        let (IndexCheck::Awaited(passed), Some(flag)) = (check, flag) else { return None };
        Some(Self { passed, bytes: start_read(flag) })
    }

    /// Waits for it, and gives its last word. If it fails or the flag is set, the caller's own read tells why.
    pub(super) fn finish(self) -> Option<i32> {
        let bytes = (self.bytes)()?;
        let words: &[i32] = bytemuck::cast_slice(&bytes);
        if words[0] == 0 {
            self.passed.set();
        }
        words.last().copied()
    }
}
