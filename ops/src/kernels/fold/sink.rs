//! Where the results of a reduction go.

use cubecl::prelude::*;

use crate::expr::Kind;
use crate::kernels::launch::{Buffer, View};
use crate::scalar::fold::POSITION_BITS;
use crate::{Fold, Partial, Real};

/// Where each partition's result goes.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Sink {
    buffers: Sequence<Buffer>,
    /// One if the results are final, and none if they are partial.
    divisors: Sequence<InputScalar>,
    #[cube(comptime)]
    kind: Kind,
}

impl Sink {
    pub(super) fn of(arrays: &[View], divisor: Option<InputScalar>) -> SinkLaunch {
        let buffers = arrays.iter().map(View::buffer).collect();
        SinkLaunch::new(buffers, divisor.into_iter().collect(), arrays[0].kind)
    }
}

#[cube]
impl Sink {
    pub(super) fn write<F: Real>(
        &mut self,
        index: usize,
        result: Partial<F>,
        #[comptime] fold: Fold,
    ) {
        let divisors = self.divisors.len();
        if comptime!(divisors == 0) {
            let fields = result.fields();
            #[unroll]
            for field in 0..self.buffers.len() {
                let buffer = &mut self.buffers[field];
                buffer.write::<F>(2 * index, fields[field]);
            }
        } else {
            let value = result.finish(self.divisors[0].get::<F>(), fold);
            let results = &mut self.buffers[0];
            if comptime!(self.kind == Kind::Complex) {
                results.write::<F>(2 * index, value);
            } else {
                results.write_one::<F>(index, value.re);
            }
            if comptime!(fold.has_positions()) {
                let high = u32::cast_from(result.tag.re) as usize;
                let low = u32::cast_from(result.tag.im) as usize;
                let positions = &mut self.buffers[1];
                positions.write_one::<usize>(index, high << POSITION_BITS as usize | low);
            }
        }
    }
}
