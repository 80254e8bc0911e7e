//! Fourier transforms, of as many rows or planes as fit the elements.

use burn::tensor::Device;
use burn_argand::{ComplexTensor, FftTensorExt, StftOptions};

use super::work::{Call, Setting, Work, normal};

/// Each line has a name, how many numbers it must read and write for an element, and its call.
macro_rules! work {
    ($($name:literal, $numbers:literal: $call:ident($len:expr);)*) => {
        &[$(Work {
            name: $name,
            bytes: |setting| setting.numbers($numbers),
            prepare: |device, setting| $call(device, setting, $len),
        }),*]
    };
}

pub const FFT: &[Work] = work! {
    "fft_16", 4: fft(16);
    "fft_256", 4: fft(256);
    "fft_1000", 4: fft(1000);
    "fft_1009", 4: fft(1009);
    "fft_1024", 4: fft(1024);
    "fft_4096", 4: fft(4096);
    "fft_10007", 4: fft(10_007);
    "fft_65536", 4: fft(1 << 16);
    "fft_1048576", 4: fft(1 << 20);
    "rfft_256", 2: rfft(256);
    "rfft_1024", 2: rfft(1024);
    "rfft_4096", 2: rfft(4096);
    "irfft_1024", 2: irfft(1024);
    "fft2_256", 4: fft2(256);
    "fftfilter_4096", 4: filter(4096);
    "stft_1024", 1: stft(1024);
};

fn rows(device: &Device, setting: Setting, len: usize) -> ComplexTensor<2> {
    let len = len.min(setting.elements);
    let elements = setting.elements / len * len;
    normal(device, Setting { elements, ..setting }).reshape([elements / len, len])
}

fn fft(device: &Device, setting: Setting, len: usize) -> Call {
    let z = rows(device, setting, len);
    Box::new(move || Box::new(z.clone().fft(1).eval()))
}

fn rfft(device: &Device, setting: Setting, len: usize) -> Call {
    let x = rows(device, setting, len).real();
    Box::new(move || Box::new(x.clone().rfft(1)))
}

fn irfft(device: &Device, setting: Setting, len: usize) -> Call {
    let x = rows(device, setting, len).real();
    let (len, bins) = (x.dims()[1], x.rfft(1));
    Box::new(move || Box::new(bins.clone().irfft(1, len)))
}

fn fft2(device: &Device, setting: Setting, side: usize) -> Call {
    let side = side.min(1 << (setting.elements.ilog2() / 2));
    let z = normal(device, setting).reshape([setting.elements / side / side, side, side]);
    Box::new(move || Box::new(z.clone().fft2()))
}

/// `ifft(fft(x) * k)`, with one `k` for all rows.
fn filter(device: &Device, setting: Setting, len: usize) -> Call {
    let z = rows(device, setting, len);
    let kernel = z.clone().narrow(0, 0, 1).eval();
    Box::new(move || Box::new((z.clone().fft(1) * kernel.clone()).ifft(1)))
}

/// One signal, whose frames hold as many samples in all as there are elements.
fn stft(device: &Device, setting: Setting, n_fft: usize) -> Call {
    let n_fft = n_fft.min(setting.elements / 4);
    let signal =
        rows(device, Setting { elements: setting.elements / 4, ..setting }, usize::MAX).real();
    let window = normal(device, Setting { elements: n_fft, ..setting }).real();
    Box::new(move || Box::new(signal.clone().stft(window.clone(), StftOptions::new(n_fft))))
}
