//! Ops on small whole tensors: their values and gradients, against PyTorch's.

mod cases;

use burn::tensor::DType;

use crate::Tests;
use crate::site::Values;

/// Between them, these reach every kernel that reads or writes the stored precision.
const TYPICAL: [&str; 8] =
    ["adjoint", "slice_assign_steps", "cat", "sum_fused", "std", "min_dim", "prod", "linear_scan"];

/// Between them, these pad and cut each form of transform. Its kernels take long to compile.
const TYPICAL_FOURIER: [&str; 6] =
    ["fft_padded", "fftn", "rfft_padded", "irfft_odd", "stft", "istft"];

pub fn add(tests: &mut Tests) {
    let is_single = tests.site.dtype == DType::F32;
    for case in cases::all() {
        let is_spared = case.is_fourier && !TYPICAL_FOURIER.contains(&case.name);
        let repeats = is_spared || (!is_single && (case.dim == 1 || !TYPICAL.contains(&case.name)));
        let name = format!("tensors::{}", case.key.replace(' ', "_"));
        tests.add_thorough(repeats, &name, move |site| {
            for (found, expected) in case.run(|values| site.vector(values)) {
                case.assert_near(&found.values(), &expected, site.epsilon());
            }
        });
    }
}
