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

/// Starts a copy of so many `bytes` from global memory to shared memory, at an `offset` in bytes from `shared`. Only
/// the first `filled` ones are read, and the rest become zeros.
#[cube]
#[allow(unused_variables)]
pub(crate) fn copy_async<F: Real, T: CubePrimitive>(
    shared: &mut Vector<F, Const<2>>,
    offset: u32,
    from: &T,
    filled: u32,
    #[comptime] bytes: usize,
) {
    intrinsic!(|scope| {
        // Only the widest copy can bypass the L1 cache.
        let cache = if bytes == 16 { "cg" } else { "ca" };
        let template = format!(
            "{{ .reg .u64 start, from; .reg .u32 to; \
             cvta.to.shared.u64 start, $0; cvt.u32.u64 to, start; add.u32 to, to, $1; \
             cvta.to.global.u64 from, $2; cp.async.{cache}.shared.global [to], [from], {bytes}, $3; }}"
        );
        let inputs = vec![
            shared.value(scope),
            offset.read_value(scope),
            from.value(scope),
            filled.read_value(scope),
        ];
        emit(scope, &template, "l,r,l,r,~{memory}", inputs);
    })
}

/// Makes a group of the unit's copies since the last one. `shared` tells the compiler which memory they change.
#[cube]
#[allow(unused_variables)]
pub(crate) fn commit_copies<F: Real>(shared: &mut Vector<F, Const<2>>) {
    intrinsic!(|scope| {
        emit(scope, "cp.async.commit_group;", "l,~{memory}", vec![shared.value(scope)]);
    })
}

/// Waits for all but the last `pending` groups. Other units see their results after a barrier.
#[cube]
#[allow(unused_variables)]
pub(crate) fn wait_for_copies<F: Real>(
    shared: &mut Vector<F, Const<2>>,
    #[comptime] pending: usize,
) {
    intrinsic!(|scope| {
        let template = format!("cp.async.wait_group {pending};");
        emit(scope, &template, "l,~{memory}", vec![shared.value(scope)]);
    })
}

/// `mma.m16n8k4` in `f64`, which every unit of the plane must call.
///
/// Lane `4 g + t` gives term `t` of the rows `g` and `g + 8` as `left`, and of the column `g` as `right`. Its four
/// `sums` are those of the columns `2 t` and `2 t + 1`, in each of its rows.
#[cube]
#[allow(unused_variables)]
pub(crate) fn mma_f64(
    sums: &Sequence<f64>,
    left: (f64, f64),
    right: f64,
    #[comptime] is_subtracted: bool,
) -> Sequence<f64> {
    intrinsic!(|scope| {
        let sums = (0..4usize).map(|at| *sums.__expand_index_method(scope, at.into()));
        let inputs = [left.0, left.1, right].into_iter().chain(sums);
        let inputs: Vec<Value> = inputs.map(|input| input.read_value(scope)).collect();
        // The assembler folds this negation into the instruction, but not the XOR that LLVM makes of one.
        let signed = if is_subtracted { "neg" } else { "mov" };
        let template = format!(
            "{{ .reg .f64 right; {signed}.f64 right, $6; mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 \
             {{$0, $1, $2, $3}}, {{$4, $5}}, {{right}}, {{$7, $8, $9, $10}}; }}"
        );
        let mut results = Sequence::<f64>::__expand_new(scope);
        for result in emit(scope, &template, "=d,=d,=d,=d,d,d,d,d,d,d,d", inputs) {
            results.__expand_push_method(scope, result.into());
        }
        results
    })
}
