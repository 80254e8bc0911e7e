//! Small programs of many different ops, whose first call shows what compiling costs.

use burn::tensor::{Device, Int, Tensor};
use burn_argand::{ComplexTensor, FftOptions, FftTensorExt, linalg};

use super::work::{Call, Setting, Work, random, work};

pub const PROGRAMS: &[Work] = work! {
    "program_mvdr", |_s| 0 => beamformer();
    "program_s4", |_s| 0 => state_space_layer();
};

/// Capon's beamformer, on 257 frequencies of 200 frames from eight microphones.
fn beamformer(device: &Device, setting: Setting) -> Call {
    let [spectra, steering] = [200, 1].map(|frames| random(device, setting, [257, 8, frames]));
    let identity = ComplexTensor::<2>::eye(8, (device, setting.dtype)).unsqueeze::<3>().eval();
    Box::new(move || {
        let covariance =
            spectra.clone().matmul(spectra.clone().adjoint()) / 200 + identity.clone() * 1e-3;
        let solved = linalg::solve(covariance, steering.clone());
        let weights = solved.clone() / (steering.clone().conj() * solved).sum_dim(1);
        Box::new(weights.adjoint().matmul(spectra.clone()))
    })
}

/// Gu et al.'s diagonal S4 layer and its gradients, with 64 channels of 32 states over 1,024 steps.
fn state_space_layer(device: &Device, setting: Setting) -> Call {
    let (device, len) = (&device.clone().autodiff(), 1024);
    let [logs, weights] = [(); 2].map(|()| random(device, setting, [64, 32, 1]).require_grad());
    let input = random(device, setting, [64, 1, len]).real();
    let steps = Tensor::<1, Int>::arange(0..len as i64, device)
        .float()
        .cast(setting.dtype)
        .reshape([1, 1, len]);
    Box::new(move || {
        let poles = -(logs.clone() * 0.1).exp() * 0.01;
        let gains = weights.clone() * poles.clone().expm1() / poles.clone();
        let kernel = (gains * (poles * steps.clone()).exp()).sum_dim(1).real();
        let bins = |signal: Tensor<3>| signal.rfft_with(2, FftOptions::new().length(2 * len));
        let output = (bins(kernel) * bins(input.clone())).irfft(2, 2 * len);
        Box::new(ComplexTensor::from_real(output).square().mean().real().backward())
    })
}
