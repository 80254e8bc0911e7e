//! Instructions of NVIDIA's Hopper that CubeCL does not offer, as inline PTX.

#[cfg(feature = "cuda")]
mod op;

use cubecl::ir::pliron::value::Value;
use cubecl::prelude::*;

#[cfg(feature = "cuda")]
use self::op::emit;
use crate::{Complex, Real};

#[cfg(not(feature = "cuda"))]
fn emit(_: &Scope, _: &str, _: &str, _: Vec<Value>) -> Vec<Value> {
    unreachable!("only a CUDA device has the rows that use PTX")
}

/// Adds `value` to the two aligned `f32` in global memory that start at `first`, with one vector atomic.
#[cube]
#[allow(unused_variables)]
pub(crate) fn atomic_add_vector<F: Real>(first: &Atomic<F>, value: Complex<F>) {
    intrinsic!(|scope| {
        let inputs =
            vec![first.value(scope), value.re.read_value(scope), value.im.read_value(scope)];
        let template = "{ .reg .u64 to; cvta.to.global.u64 to, $0; \
                        red.relaxed.gpu.global.add.v2.f32 [to], {$1, $2}; }";
        emit(scope, template, "l,f,f,~{memory}", inputs);
    })
}

/// `mma.m16n8k4` in `f64`, which every unit of the plane must call.
///
/// Lane `4 g + t` gives term `t` of the rows `g` and `g + 8` as `left`, and of the column `g` as `right`. Its four
/// `sums` are those of the columns `2 t` and `2 t + 1`, in each of its rows.
#[cube]
#[allow(unused_variables)]
pub(crate) fn mma_f64(sums: &Sequence<f64>, left: (f64, f64), right: f64) -> Sequence<f64> {
    intrinsic!(|scope| {
        let sums = (0..4usize).map(|at| *sums.__expand_index_method(scope, at.into()));
        let inputs = [left.0, left.1, right].into_iter().chain(sums);
        let inputs: Vec<Value> = inputs.map(|input| input.read_value(scope)).collect();
        let template = "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 \
                        {$0, $1, $2, $3}, {$4, $5}, {$6}, {$7, $8, $9, $10};";
        let mut results = Sequence::<f64>::__expand_new(scope);
        for result in emit(scope, template, "=d,=d,=d,=d,d,d,d,d,d,d,d", inputs) {
            results.__expand_push_method(scope, result.into());
        }
        results
    })
}
