//! What no fixture shows: random layers, hard inputs, and states.

use burn::config::Config;
use burn::module::Module;
use burn::nn::loss::Reduction;
use burn::tensor::{DType, Tensor};
use burn_argand::nn::*;
use burn_argand::{ComplexTensor, FftOptions, FftTensorExt};
use num_complex::Complex64;

use crate::site::{Site, Values, assert_equal, assert_near, c, gradients};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(tests, dropout_has_one_mask, losses_do_not_overflow);
    if tests.site.dtype == DType::F32 {
        add!(
            tests,
            initializers_have_their_variances,
            eigenvalues_start_on_the_ring,
            a_sequence_may_come_in_pieces
        );
        add!(
            tests,
            whitening_hard_inputs,
            a_frozen_batch_norm_keeps_its_moments,
            activations_at_zero
        );
        add!(tests, empty_batches, real_inputs_and_configs, the_first_results_of_transforms);
    }
}

fn mean(values: &[Complex64], of: impl Fn(Complex64) -> f64) -> f64 {
    values.iter().map(|&z| of(z)).sum::<f64>() / values.len() as f64
}

fn dropout_has_one_mask(site: &Site) {
    let (layer, plain) = (
        ComplexDropoutConfig::new(0.75).init(),
        ComplexTensor::<1>::full([4000], c(1.0, -2.0), site.options()),
    );
    let input = plain.clone().autodiff().require_grad();
    let found = layer.forward(input.clone());
    let [gradient] = gradients(found.clone(), plain.clone(), [&input]);
    let found = found.values();
    assert!(found.iter().all(|z| [c(0.0, 0.0), c(4.0, -8.0)].contains(z)));
    // The deviation of this mean is 0.027.
    assert!((mean(&found, |z| z.re) - 1.0).abs() < 0.16);
    assert_equal(&gradient, &found);

    assert_equal(&layer.forward(plain.clone()).values(), &plain.clone().values());
    assert_equal(&layer.freeze().forward(input.clone()).values(), &plain.values());
    assert_equal(
        &ComplexDropoutConfig::new(1.0).init().forward(input).values(),
        &[c(0.0, 0.0); 4000],
    );
}

/// The first square, and the sum of the moduli, are past the largest `f16`.
fn losses_do_not_overflow(site: &Site) {
    let mut errors = vec![c(0.0, 0.0); 64];
    errors[0] = c(192.0, 256.0);
    let (z, zeros) =
        (site.complex(&errors, [4, 16]), ComplexTensor::zeros([4, 16], site.options()));
    let (mse, l1) = (ComplexMseLoss::default(), ComplexL1Loss::default());
    assert_equal(
        &mse.forward(z.clone(), zeros.clone(), Reduction::Mean).values(),
        &[c(1600.0, 0.0)],
    );
    assert_equal(
        &mse.forward(z.clone(), zeros.clone(), Reduction::BatchMean).values(),
        &[c(25600.0, 0.0)],
    );
    assert_equal(
        &mse.forward_no_reduction(z / 64, zeros.clone()).values()[..2],
        &[c(25.0, 0.0), c(0.0, 0.0)],
    );
    let far = zeros.full_like(c(0.0, 2048.0));
    assert_equal(&l1.forward(far, zeros, Reduction::Auto).values(), &[c(2048.0, 0.0)]);
}

fn initializers_have_their_variances(site: &Site) {
    let conv = |initializer| {
        let config = ComplexConv2dConfig::new([32, 96], [3, 5]).with_initializer(initializer);
        config.init(site.options()).weight.val().values()
    };
    for (values, variance) in [
        (conv(ComplexInitializer::Glorot), 2.0 / (128.0 * 15.0)),
        (conv(ComplexInitializer::He), 2.0 / (32.0 * 15.0)),
        (
            ComplexLinearConfig::new(100, 300).init(site.options()).weight.val().values(),
            2.0 / 400.0,
        ),
        (ComplexEmbeddingConfig::new(300, 100).init(site.options()).weight.val().values(), 1.0),
    ] {
        // A Rayleigh modulus has these moments, and a uniform phase makes the other means zero.
        let unit: Vec<_> = values.iter().map(|z| z / f64::sqrt(variance)).collect();
        let moments: [fn(Complex64) -> f64; 5] = [
            |z| z.norm_sqr() - 1.0,
            |z| z.norm_sqr().powi(2) / 2.0 - 1.0,
            |z| z.re + z.im,
            |z| (z * z).re,
            |z| (z * z).im,
        ];
        let found = moments.map(|moment| mean(&unit, moment));
        assert!(found.iter().all(|moment| moment.abs() < 0.08), "{found:?}");
    }
}

fn eigenvalues_start_on_the_ring(site: &Site) {
    let layer = LruConfig::new(2, 2000)
        .with_r_min(0.9)
        .with_r_max(0.999)
        .with_max_phase(0.3)
        .init(site.options());
    let [nu, theta, gamma] =
        [layer.nu_log, layer.theta_log, layer.gamma_log].map(|log| log.val().values());
    let squares: Vec<_> = nu.iter().map(|nu| (-2.0 * nu.exp()).exp()).collect();
    assert!(squares.iter().all(|square| (0.809..0.9981).contains(&square.re)));
    assert!(
        (mean(&squares, |z| z.re) - 0.904).abs() < 0.01
            && (mean(&theta, |z| z.re.exp()) - 0.15).abs() < 0.015
    );
    let rest: Vec<_> = gamma.iter().map(|gamma| 1.0 - (2.0 * gamma).exp()).collect();
    assert_near(&rest, &squares, 1e-6, "gamma");
}

fn a_sequence_may_come_in_pieces(site: &Site) {
    let layer = LruConfig::new(3, 4).init(site.options());
    let input = site.complex(&site.uniform(0, 54, 1.0), [2, 9, 3]).real();
    let (first, state) = layer.forward_with_state(
        input.clone().narrow(1, 0, 4),
        ComplexTensor::zeros([2, 4], site.options()),
    );
    let (second, _) = layer.forward_with_state(input.clone().narrow(1, 4, 5), state);
    assert_near(
        &Tensor::cat(vec![first, second], 1).values(),
        &layer.forward(input).values(),
        1e-6,
        "pieces",
    );
}

/// Real values, values on a line, constants, and those whose determinant would overflow.
fn whitening_hard_inputs(site: &Site) {
    let (layer, signs) =
        (ComplexLayerNormConfig::new(4).init(site.options()), [1.0, -1.0, -1.0, 1.0]);
    let found = |rows: [Complex64; 4]| layer.forward(site.complex(&rows, [1, 4])).values();
    let half = 0.5f64.sqrt();
    assert_near(
        &found(signs.map(|sign| c(1e3 * sign + 5.0, 0.0))),
        &signs.map(|sign| c(half * sign, 0.0)),
        1e-6,
        "real",
    );
    assert_equal(&found([c(3.0, 4.0); 4]), &[c(0.0, 0.0); 4]);
    // Across the line, the rounding of the values is divided by the root of epsilon.
    assert_near(
        &found(signs.map(|sign| c(3.0, 4.0) * sign)),
        &signs.map(|sign| c(0.6, 0.8) * half * sign),
        1e-3,
        "line",
    );
    let corners = [c(1.0, 0.0), c(-1.0, 0.0), c(0.0, 1.0), c(0.0, -1.0)];
    assert_near(&found(corners.map(|z| z * 1e15)), &corners, 1e-6, "large");
}

fn a_frozen_batch_norm_keeps_its_moments(site: &Site) {
    let (values, device) = (site.uniform(0, 12, 2.0), site.device.clone().autodiff());
    let (layer, input) = (
        ComplexBatchNormConfig::new(3).init(&device).freeze(),
        site.complex(&values, [4, 3]).autodiff(),
    );
    for _ in 0..2 {
        let expected: Vec<_> = values.iter().map(|z| z / 1.00002f64.sqrt()).collect();
        assert_near(&layer.forward(input.clone()).values(), &expected, 1e-6, "frozen");
    }
}

fn activations_at_zero(site: &Site) {
    let input = site.vector(&[c(0.0, 0.0), c(3e30, 4e30), c(-2.0, 0.0)]).autodiff().require_grad();
    let shifted = ModReluConfig::new(1).with_bias(1.0).init(&input.device()).forward(input.clone());
    let cardioid = Cardioid::default().forward(input.clone());
    for (output, expected) in [
        (shifted, [c(0.0, 0.0), c(3e30, 4e30), c(-3.0, 0.0)]),
        (cardioid, [c(0.0, 0.0), c(2.4e30, 3.2e30), c(0.0, 0.0)]),
    ] {
        let [gradient] = gradients(output.clone(), input.ones_like().inner(), [&input]);
        assert!(gradient.iter().all(|z| z.is_finite()), "{gradient:?}");
        site.assert_close(&output.values(), &expected, 4.0);
    }
}

fn empty_batches(site: &Site) {
    let (options, none) = (site.options(), || ComplexTensor::<3>::zeros([0, 2, 6], site.options()));
    assert_eq!(
        ComplexLinearConfig::new(6, 4).init(options).forward(none()).eval().dims(),
        [0, 2, 4]
    );
    assert_eq!(
        ComplexConv1dConfig::new(2, 3, 3).init(options).forward(none()).eval().dims(),
        [0, 3, 4]
    );
    assert_eq!(
        SpectralConv1dConfig::new(2, 3, 2).init(options).forward(none().real()).dims(),
        [0, 3, 6]
    );
    assert_eq!(LruConfig::new(6, 3).init(options).forward(none().real()).dims(), [0, 2, 6]);
    assert_eq!(
        PointwiseConvConfig::new(2, 3).init(options).forward(none().real()).dims(),
        [0, 3, 6]
    );
    for shape in [[0, 2], [2, 0]] {
        let found = ComplexEmbeddingConfig::new(5, 3).init(options).forward(site.ints(&[], shape));
        assert_eq!(found.dims(), [shape[0], shape[1], 3]);
    }
}

fn real_inputs_and_configs(site: &Site) {
    let config =
        ComplexLinearConfig::new(3, 2).with_initializer(ComplexInitializer::Normal { std: 2.0 });
    let config = ComplexLinearConfig::load_binary(config.to_string().as_bytes()).unwrap();
    assert_eq!(config.initializer, ComplexInitializer::Normal { std: 2.0 });
    let layer = config.init(site.options());
    let w = layer.weight.val().values();
    let found = layer.forward(site.real(&[1.0, 0.0, -2.0], [3])).values();
    assert_near(&found, &[w[0] - 2.0 * w[2], w[3] - 2.0 * w[5]], 1e-6, "a real vector");
    assert!(layer.to_string().contains("params: 16"), "{layer}");
}

fn the_first_results_of_transforms(site: &Site) {
    let (z, first) =
        (site.complex(&site.uniform(0, 60, 1.0), [5, 12]), || FftOptions::new().first(3));
    let complex = z.clone().fftn_with(&[1, 0], first());
    assert_near(&complex.values(), &z.clone().fft2().narrow(0, 0, 3).values(), 1e-6, "fftn");
    let bins = z.clone().real().rfftn_with(&[0, 1], first());
    assert_near(&bins.values(), &z.clone().real().rfft2().narrow(1, 0, 3).values(), 1e-6, "rfftn");
    assert_near(
        &z.clone().irfft_with(1, first()).values(),
        &z.irfft(1, 22).narrow(1, 0, 3).values(),
        1e-6,
        "irfft",
    );
}
