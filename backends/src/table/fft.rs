//! What a device's table says of Fourier transforms.

use argand_ops::plan::fft::{Chip, Plan, Problem};
use burn_core::tensor::DType;

use super::{Primitive, Strategy, Table};
use crate::{Error, FftSpec, wide};

impl Table {
    /// Where the device's kernels keep a line. Flex has none.
    pub(crate) fn chip(&self, dtype: DType) -> Option<Chip> {
        match self.strategy(Primitive::Fft, dtype.into()) {
            Strategy::Teams => Some(Chip::teams(self.profile.shared_bytes, 2 * wide(dtype).size())),
            Strategy::Vectors => Some(Chip::Units),
            Strategy::Chunks => Some(Chip::Core),
            _ => None,
        }
    }

    /// Refuses transforms whose results the device cannot hold, at the end or between passes.
    pub fn check_fft(&self, op: &'static str, spec: &FftSpec) -> Result<(), Error> {
        let (dtype, chip) = (spec.map.dtype, self.chip(spec.map.dtype));
        self.check_size(op, &spec.output_shape(), spec.output_kind().parts() * dtype.size())?;
        for (at, (transform, mut shape)) in spec.steps().enumerate() {
            let plan = chip.map(|chip| Plan::new(Problem::new(transform, &shape, chip)));
            let between = plan.map_or(Vec::new(), |plan| plan.between(transform.form));
            let is_last = at + 1 == spec.transforms.len();
            for len in between.into_iter().chain((!is_last).then_some(transform.kept)) {
                shape[transform.axis] = len;
                self.check_size(op, &shape, 2 * wide(dtype).size())?;
            }
        }
        Ok(())
    }
}
