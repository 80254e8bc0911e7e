//! Identities and special inputs.

use core::f64::consts::{FRAC_1_SQRT_2, PI, TAU};

use burn::tensor::{DType, Tensor, s};
use burn_argand::{
    ComplexTensor, ConvolveMode, FftOptions, FftTensorExt, RealTensorExt, StftOptions, fftfreq,
    rfftfreq,
};
use num_complex::Complex64;

use super::{bound, ortho};
use crate::site::{INF, NAN, Site, Values, assert_equal, assert_identical, assert_near, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(tests, frequencies);
    let tests_of: [(_, fn(&Site), _); 10] = [
        ("imaginary_ends_are_ignored", imaginary_ends_are_ignored, false),
        ("cut_samples_have_no_gradient", cut_samples_have_no_gradient, false),
        ("pending_ops_are_computed_on_the_way", pending_ops_are_computed_on_the_way, false),
        ("windows_are_read_through", windows_are_read_through, true),
        ("lines_do_not_spoil_each_other", lines_do_not_spoil_each_other, true),
        ("real_results_keep_a_positive_zero", real_results_keep_a_positive_zero, true),
        ("empty_tensors", empty_tensors, false),
        ("long_gradients_are_adjoints", long_gradients_are_adjoints, true),
        ("convolutions_match_their_sums", convolutions_match_their_sums, true),
        ("short_time_transforms_round_trip", short_time_transforms_round_trip, true),
    ];
    for (name, test, repeats) in tests_of {
        let repeats = repeats || tests.site.dtype != DType::F32;
        tests.add_thorough(repeats, &format!("fft::properties::{name}"), test);
    }
}

fn reals(site: &Site, seed: u64, len: usize) -> Vec<f64> {
    site.uniform(seed, len, 1.0).iter().map(|z| z.re).collect()
}

fn frequencies(site: &Site) {
    let rounded =
        |values: &[f64]| -> Vec<_> { values.iter().map(|&x| site.round(x.into())).collect() };
    let found = fftfreq(5, 0.1, site.options());
    assert_eq!(found.dtype(), site.dtype);
    assert_equal(&found.values(), &rounded(&[0.0, 2.0, 4.0, -4.0, -2.0]));
    assert_equal(&fftfreq(4, 1.0, site.options()).values(), &rounded(&[0.0, 0.25, -0.5, -0.25]));
    assert_equal(&rfftfreq(4, 1.0, site.options()).values(), &rounded(&[0.0, 0.25, 0.5]));
    assert_equal(&rfftfreq(3, 1.0, site.options()).values(), &rounded(&[0.0, 1.0 / 3.0]));
}

fn imaginary_ends_are_ignored(site: &Site) {
    let (far, near) = (FRAC_1_SQRT_2 + 0.5, FRAC_1_SQRT_2 - 0.5);
    let expected = [0.0, -far, 0.5, -near, 0.0, near, -0.5, far].map(Complex64::from);
    for [dc, nyquist] in [[0.0, 4.0], [NAN, INF]] {
        let bins = site.vector(&[dc, 1.0, 2.0, 3.0, nyquist].map(|im| c(0.0, im)));
        assert_near(&bins.irfft(0, 8).values(), &expected, bound(site), "irfft");
    }
}

fn cut_samples_have_no_gradient(site: &Site) {
    let x = site.real(&reals(site, 1, 10), [10]).autodiff().require_grad();
    let grads = x.clone().rfft_with(0, FftOptions::new().length(5)).real().backward();
    let found = x.grad(&grads).unwrap().values();
    // Each is `1 + cos(2 pi j / 5) + cos(4 pi j / 5)`.
    assert_near(&found[..5], &[3.0, 0.5, 0.5, 0.5, 0.5].map(Complex64::from), bound(site), "kept");
    assert_equal(&found[5..], &[Complex64::ZERO; 5]);
}

/// A short program is unrolled, and a long one is a loop. Each has a path for rare values.
fn pending_ops_are_computed_on_the_way(site: &Site) {
    type Z = ComplexTensor<2>;
    let (mut values, mut kernel) = (site.uniform(1, 3 * 48, 1.0), site.uniform(2, 48, 1.0));
    let ops: [fn(Z, Z) -> Z; 2] = [|z, k| z * k.conj(), |z, k| z.sqrt() + k];
    if !site.is_half() {
        // A term of this product overflows, and so does the square of this modulus.
        let large = if site.dtype == DType::F64 { f64::MAX } else { f32::MAX.into() };
        (values[48], kernel[0]) = (site.round(c(0.35 * large, 0.9 * large)), c(0.25, -1.125));
    }
    let (z, k) = (site.complex(&values, [3, 48]), site.complex(&kernel, [1, 48]));
    for op in ops {
        let fused = op(z.clone(), k.clone()).ifft(1).values();
        let apart = op(z.clone(), k.clone()).eval().ifft(1).values();
        if site.is_half() {
            assert_near(&fused, &apart, 2.0 * bound(site), "fused");
        } else {
            assert!(fused.iter().all(|z| z.is_finite()));
            assert_equal(&fused, &apart);
        }
    }
}

fn windows_are_read_through(site: &Site) {
    let z = site.complex(&site.uniform(3, 41 * 50, 1.0), [41, 50]);
    let stored = |view: ComplexTensor<2>| site.complex(&view.clone().values(), view.dims());
    let views: [fn(ComplexTensor<2>) -> ComplexTensor<2>; 4] = [
        |z| z.slice(s![1.., ..]).transpose(),
        |z| z.slice(s![1..;-2, 1..49]),
        |z| z.slice(s![..;3, ..;-1]).conj(),
        |z| z.narrow(1, 3, 1).expand([41, 40]),
    ];
    for view in views {
        let expected = stored(view(z.clone())).fft(1).values();
        assert_near(&view(z.clone()).fft(1).values(), &expected, bound(site), "a window");
    }
    // Pairs of samples that start at an odd number, and that are not adjacent.
    let x = z.real();
    for view in [x.clone().narrow(1, 1, 48), x.narrow(0, 1, 40).transpose()] {
        let dense = Tensor::<2>::from_data(view.to_data(), site.options());
        assert_near(&view.rfft(1).values(), &dense.rfft(1).values(), bound(site), "samples");
    }
}

fn lines_do_not_spoil_each_other(site: &Site) {
    for len in [22, 48] {
        let clean = reals(site, 4, 3 * len);
        let mut spoilt = clean.clone();
        spoilt[2 * len - 1] = NAN;
        let [clean, spoilt] = [clean, spoilt].map(|x| site.real(&x, [3, len]).rfft(1).values());
        let bins = len / 2 + 1;
        assert_identical(&spoilt[..bins], &clean[..bins]);
        assert_identical(&spoilt[2 * bins..], &clean[2 * bins..]);
        assert!(spoilt[bins..2 * bins].iter().all(|z| z.is_nan()));
    }
}

fn real_results_keep_a_positive_zero(site: &Site) {
    let angles = site.vector(&[c(-3.0, 0.0), c(1.0, 0.0)]).ifft(0).angle().values();
    site.assert_close(&angles, &[PI.into(); 2], 1.0);
}

fn empty_tensors(site: &Site) {
    let none = ComplexTensor::<2>::zeros([0, 6], site.options()).autodiff().require_grad();
    assert_eq!(none.clone().fft(1).dims(), [0, 6]);
    assert_eq!(none.clone().irfft(1, 11).dims(), [0, 11]);
    assert_eq!(none.clone().real().rfft(1).fftshift(&[0, 1]).dims(), [0, 4]);
    let window = site.real(&[1.0; 4], [4]);
    let frames = none.clone().real().stft(window.clone(), StftOptions::new(4));
    assert_eq!(frames.istft(window, StftOptions::new(4)).dims(), [0, 6]);
    let padded = none.clone().fft_with(0, FftOptions::new().length(2));
    assert_equal(&padded.clone().values(), &[Complex64::ZERO; 12]);
    assert_eq!(none.grad(&padded.real().backward()).unwrap().dims(), [0, 6]);
}

/// For a linear `f`, the gradient of `<f(x), w>` has the same product with `x`.
fn long_gradients_are_adjoints(site: &Site) {
    let dot = |a: &[Complex64], b: &[Complex64]| -> f64 {
        a.iter().zip(b).map(|(a, b)| (a * b.conj()).re).sum()
    };
    type Linear = fn(ComplexTensor<1>, usize) -> ComplexTensor<1>;
    let functions: [Linear; 3] = [
        |z, n| z.fft_with(0, ortho(n)),
        |z, n| z.real().rfft_with(0, ortho(n)),
        |z, n| z.irfft_with(0, ortho(n)).complex(),
    ];
    for (given, len) in [(9_001, 30_000), (4_001, 20_014), (301, 1_000)] {
        for function in functions {
            let values = site.uniform(5, given, 0.125);
            let z = site.vector(&values).autodiff().require_grad();
            let result = function(z.clone(), len);
            // With the result as its own weights, the product does not cancel.
            let found = result.clone().values();
            let [gradient] = crate::site::gradients(result, site.vector(&found), [&z]);
            let (ours, theirs) = (dot(&gradient, &values), dot(&found, &found));
            assert!(
                (ours / theirs - 1.0).abs() < 2.0 * bound(site),
                "{given} {len}: {ours} {theirs}"
            );
        }
    }
}

fn convolutions_match_their_sums(site: &Site) {
    for (n, m) in [(37, 10), (5, 21)] {
        let (x, k) = (reals(site, 6, n), reals(site, 7, m));
        let mut full = vec![Complex64::ZERO; n + m - 1];
        (0..n * m).for_each(|at| full[at / m + at % m] += x[at / m] * k[at % m]);
        let mut circular = vec![Complex64::ZERO; n];
        full.iter().enumerate().for_each(|(at, z)| circular[at % n] += z);
        let modes = [
            (ConvolveMode::Full, &full[..]),
            (ConvolveMode::Same, &full[(m - 1) / 2..][..n]),
            (ConvolveMode::Valid, &full[n.min(m) - 1..n.max(m)]),
            (ConvolveMode::Causal, &full[..n]),
            (ConvolveMode::Circular, &circular[..]),
        ];
        let (x, k) = (site.real(&x, [n]), site.real(&k, [m]));
        for (mode, expected) in modes.into_iter().take(if m <= n { 5 } else { 4 }) {
            let found = x.clone().fft_convolve(k.clone(), &[0], mode);
            assert_near(&found.values(), expected, bound(site), &format!("{mode:?} {n} {m}"));
        }
    }
}

fn short_time_transforms_round_trip(site: &Site) {
    for (n_fft, width, hop, center) in
        [(400, 400, 160, true), (63, 50, 17, true), (32, 32, 32, false)]
    {
        let samples = if center { 2_001 } else { 320 };
        let values = site.uniform(8, 2 * samples, 1.0);
        let hamming = |at| 0.54 - 0.46 * (TAU * at as f64 / width as f64).cos();
        let taps: Vec<f64> = (0..width).map(|at| if center { hamming(at) } else { 1.0 }).collect();
        let window = site.real(&taps, [width]);
        let options = StftOptions::new(n_fft).hop_length(hop).center(center).length(samples);

        let z = site.complex(&values, [2, samples]);
        let back = z.clone().stft(window.clone(), options).istft_complex(window.clone(), options);
        assert_near(&back.values(), &values, bound(site), "complex signals");
        let frames = z.clone().real().stft(window.clone(), options);
        let count = 1 + (samples + if center { n_fft / 2 * 2 } else { 0 } - n_fft) / hop;
        assert_eq!(frames.dims(), [2, count, n_fft / 2 + 1]);
        assert_near(
            &frames.istft(window, options).values(),
            &z.real().values(),
            bound(site),
            "real signals",
        );
    }
}
