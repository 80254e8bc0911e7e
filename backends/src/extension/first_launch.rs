//! Giving the kernel compilers stack enough, and making their panics reach the caller.
//!
//! CubeCL compiles on the device's thread. An error there is reported when the output is read, but a panic
//! is only logged, and the output is left unwritten. So a call that may need a new kernel runs on that
//! thread, where the panic unwinds through it. Later calls with the same signature do not wait.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{LazyLock, PoisonError, RwLock};

use burn_cubecl::tensor::CubeTensor;
use foldhash::quality::FixedState;

use crate::call::Call;

/// This many signatures are remembered, and then all are forgotten.
const MAX_SIGNATURES: usize = 1 << 16;

/// The compilers recurse over a kernel's blocks, and in a debug build a long kernel overflows the 2 MiB of
/// the device's thread. Only the pages that are used take memory.
const STACK_BYTES: usize = 64 << 20;

static SIGNATURES: LazyLock<RwLock<HashSet<u64, FixedState>>> = LazyLock::new(RwLock::default);

/// Runs `launch` on the `call` and its `inputs`.
pub fn await_if_first(
    call: Call,
    inputs: Vec<CubeTensor>,
    launch: fn(Call, Vec<CubeTensor>) -> Vec<CubeTensor>,
) -> Vec<CubeTensor> {
    let signature = signature(&call, &inputs);
    if SIGNATURES.read().unwrap_or_else(PoisonError::into_inner).contains(&signature) {
        return launch(call, inputs);
    }
    let client = inputs[0].client.clone();
    let outputs = client.exclusive(move || stacker::grow(STACK_BYTES, || launch(call, inputs)));
    let outputs = outputs.unwrap_or_else(|cause| panic!("a kernel failed to launch: {cause}"));
    let mut compiled = SIGNATURES.write().unwrap_or_else(PoisonError::into_inner);
    if compiled.len() == MAX_SIGNATURES {
        compiled.clear();
    }
    compiled.insert(signature);
    outputs
}

/// A hash of all that the choice of kernels depends on.
fn signature(call: &Call, inputs: &[CubeTensor]) -> u64 {
    let mut state = FixedState::default().build_hasher();
    (call, &inputs[0].device).hash(&mut state);
    for input in inputs {
        let alignment = input.handle.offset_start.unwrap_or(0) % 64;
        let (shape, strides) = (&input.meta.shape()[..], &input.meta.strides()[..]);
        (input.dtype, shape, strides, alignment, input.can_mut()).hash(&mut state);
    }
    state.finish()
}
