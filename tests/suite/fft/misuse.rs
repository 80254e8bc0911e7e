//! Bad input to transforms: each message names the op and the cause.

use burn::tensor::{DType, Tensor};
use burn_argand::{
    ComplexTensor, ConvolveMode, Error, FftOptions, FftTensorExt, StftOptions, fftfreq, rfftfreq,
};

use crate::devices::Runtime;
use crate::misuse::assert_panics;
use crate::site::{NAN, Site};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        add!(tests, lengths_and_axes, frames, windows_that_cannot_be_inverted);
    }
}

fn lengths_and_axes(site: &Site) {
    let z = |shape: [usize; 2]| ComplexTensor::<2>::ones(shape, site.options());
    let x = |shape: [usize; 2]| Tensor::<2>::ones(shape, site.options());
    let of = |len| FftOptions::new().length(len);
    assert_panics(|| z([3, 0]).fft(1), &["fft", "axis 1", "[3, 0]", "length of zero"]);
    assert_panics(|| x([3, 4]).rfft_with(0, of(0)), &["rfft", "length of zero"]);
    assert_panics(|| z([3, 1]).irfft_with(1, FftOptions::new()), &["irfft", "length of zero"]);
    assert_panics(|| z([3, 4]).ifft(2), &["ifft", "axis 2", "rank 2"]);
    assert_panics(|| x([3, 4]).fftshift(&[-3]), &["fftshift", "axis -3"]);
    assert_panics(|| z([3, 4]).fftn(&[1, -1]), &["fftn", "twice"]);
    assert_panics(|| z([3, 4]).fftn(&[0; 0]), &["fftn", "no axes"]);
    assert_panics(|| z([3, 4]).fftn_with(&[0, 1], of(4)), &["fftn", "[4]", "[0, 1]"]);
    assert_panics(|| z([3, 4]).reshape([12]).fft2(), &["fft2", "fewer than two axes"]);
    assert_panics(|| z([1, 4]).fft_with(1, of(usize::MAX)), &["fft", "limit of 1073741824"]);
    assert_panics(|| z([4096, 1]).fft_with(1, of(1 << 30)), &["fft", "limit"]);
    assert_panics(|| fftfreq(0, 1.0, site.options()), &["fftfreq", "length of zero"]);
    assert_panics(|| rfftfreq(4, 0.0, site.options()), &["rfftfreq", "spacing 0"]);

    let convolve = |a, b, mode| z(a).fft_convolve(z(b), &[1], mode);
    assert_panics(|| convolve([2, 4], [3, 4], ConvolveMode::Full), &["fft_convolve", "axis 0"]);
    assert_panics(|| convolve([2, 4], [2, 0], ConvolveMode::Same), &["length of zero"]);
    assert_panics(|| convolve([2, 4], [2, 5], ConvolveMode::Circular), &["circular", "[2, 5]"]);

    // The result fits, but not the longer lines of Bluestein's algorithm. Flex takes them one at a time.
    let (len, most) = (100_003, site.table.max_bytes() / 8);
    if site.runtime != Runtime::Flex {
        let wide = z([1, 1]).expand([most / len, len]);
        assert_panics(|| wide.fft(1), &["fft", "too large", "split the tensor"]);
    }
}

fn frames(site: &Site) {
    let window = |len| Tensor::<1>::ones([len], site.options());
    let stft = |samples, taps, options| {
        Tensor::<2>::ones([1, samples], site.options()).stft(window(taps), options)
    };
    let eight = StftOptions::new(8);
    assert_panics(|| stft(20, 1, StftOptions::new(0)), &["stft", "length of zero", "n_fft"]);
    assert_panics(|| stft(20, 8, eight.hop_length(0)), &["stft", "hop", "zero"]);
    assert_panics(|| stft(20, 9, eight), &["stft", "window has 9", "8"]);
    assert_panics(|| stft(7, 8, eight.center(false)), &["stft", "7 samples", "frame of 8"]);
    assert_panics(|| stft(4, 8, eight), &["stft", "reflect 4", "pad_mode"]);
    let istft =
        |shape: [usize; 3]| ComplexTensor::<3>::ones(shape, site.options()).istft(window(8), eight);
    assert_panics(|| istft([1, 5, 11]), &["istft", "5 bins, not 11", "[.., frames, bins]"]);
    assert_panics(|| istft([1, 0, 5]), &["istft", "no frames"]);
}

fn windows_that_cannot_be_inverted(site: &Site) {
    let z = ComplexTensor::<3>::ones([1, 3, 3], site.options());
    let (hann, uncentred) = ([0.0, 0.5, 1.0, 0.5], StftOptions::new(4).center(false));
    let cases = [
        (hann, uncentred, 0),
        (hann, StftOptions::new(4).hop_length(4), 2),
        ([1.0; 4], uncentred.hop_length(5), 4),
        ([0.0; 4], uncentred, 0),
        ([1.0, NAN, 1.0, 1.0], uncentred, 1),
    ];
    for (taps, options, lost) in cases {
        let error = z.clone().try_istft(site.real(&taps, [4]), options).unwrap_err();
        assert!(
            matches!(error, Error::WindowNotInvertible { sample, .. } if sample == lost),
            "{error}"
        );
    }
    assert_panics(
        || z.clone().istft(site.real(&hann, [4]), uncentred),
        &["istft", "cannot be inverted"],
    );
    // Only the shape of a window counts, and not its size.
    assert!(z.try_istft(site.real(&[1e-9; 4], [4]), uncentred).is_ok());
}
