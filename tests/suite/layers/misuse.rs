//! Settings and inputs that the layers refuse.

use burn::nn::loss::Reduction;
use burn::tensor::DType;
use burn_argand::nn::*;
use burn_argand::{ComplexTensor, Error, FftOptions};

use crate::misuse::assert_panics;
use crate::site::Site;
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        add!(tests, settings, inputs, pools_transposes_and_upsampling);
    }
}

fn settings(site: &Site) {
    let options = site.options();
    assert_panics(
        || ComplexConv1dConfig::new(2, 2, 3).with_stride(0).init(options),
        &["ComplexConv1d", "stride [0]"],
    );
    assert_panics(
        || ComplexConv2dConfig::new([4, 3], [1, 1]).with_groups(2).init(options),
        &["[4, 3]", "2 groups"],
    );
    assert_panics(|| ComplexDropoutConfig::new(f64::NAN).init(), &["ComplexDropout", "NaN"]);
    assert_panics(
        || ComplexLayerNormConfig::new(2).with_epsilon(0.0).init(options),
        &["ComplexLayerNorm", "epsilon"],
    );
    assert_panics(
        || ComplexBatchNormConfig::new(2).with_momentum(2.0).init(options),
        &["momentum 2"],
    );
    assert_panics(|| LruConfig::new(2, 2).with_r_max(1.5).init(options), &["Lru", "1.5"]);
    assert_panics(
        || ComplexInitializer::Normal { std: -1.0 }.init([2], 1, 1, options),
        &["deviation -1"],
    );
}

fn inputs(site: &Site) {
    let (options, z) = (site.options(), || ComplexTensor::<3>::ones([1, 2, 6], site.options()));
    let features = |layer| [layer, "[1, 2, 6]", "5 features"];
    assert_panics(
        || ComplexLinearConfig::new(5, 1).init(options).forward(z()),
        &features("ComplexLinear"),
    );
    assert_panics(
        || ComplexConv1dConfig::new(5, 1, 1).init(options).forward(z()),
        &features("ComplexConv1d"),
    );
    assert_panics(
        || ComplexLayerNormConfig::new(5).init(options).forward(z()),
        &features("ComplexLayerNorm"),
    );
    assert_panics(
        || ComplexBatchNormConfig::new(5).init(options).forward(z()),
        &features("ComplexBatchNorm"),
    );
    assert_panics(|| ModReluConfig::new(5).init(options).forward(z()), &features("ModRelu"));
    assert_panics(|| LruConfig::new(5, 1).init(options).forward(z().real()), &features("Lru"));
    assert_panics(
        || SpectralConv1dConfig::new(5, 1, 1).init(options).forward(z().real()),
        &features("SpectralConv1d"),
    );

    assert_panics(
        || ComplexConv1dConfig::new(2, 1, 7).init(options).forward(z()),
        &["spans 7", "only 6"],
    );
    assert_panics(
        || SpectralConv1dConfig::new(2, 1, 5).init(options).forward(z().real()),
        &["4 bins", "5 modes"],
    );
    let plane = || z().unsqueeze::<4>().real();
    assert_panics(
        || SpectralConv2dConfig::new([1, 1], [2, 1]).init(options).forward(plane()),
        &["too few rows"],
    );
    let one = || z().narrow(2, 0, 1).autodiff();
    assert_panics(
        || ComplexBatchNormConfig::new(2).init(&one().device()).forward(one()),
        &["more than one value"],
    );
    assert_panics(
        || ComplexMseLoss::default().forward(z(), one(), Reduction::Sum),
        &["[1, 2, 6]", "[1, 2, 1]"],
    );
    let state = || ComplexTensor::zeros([1, 4], options);
    assert_panics(
        || LruConfig::new(6, 3).init(options).forward_with_state(z().real(), state()),
        &["[1, 4]", "[1, 3]"],
    );
    let error = ComplexEmbeddingConfig::new(5, 3)
        .init(options)
        .try_forward(site.ints(&[5], [1, 1]))
        .unwrap_err();
    assert!(matches!(error, Error::IndexOutOfRange { index: 5, .. }));

    assert_panics(|| z().unfold::<4>(2, 7, 1), &["unfold", "frame of 7"]);
    assert_panics(|| z().unfold::<4>(2, 2, 0), &["unfold", "step"]);
    assert_panics(|| z().unfold::<3>(2, 2, 1), &["unfold", "rank 4, not 3"]);
    assert_panics(|| z().fft_with(2, FftOptions::new().first(7)), &["fft", "7 results", "6"]);
}

fn pools_transposes_and_upsampling(site: &Site) {
    let (options, z) =
        (site.options(), |len| ComplexTensor::<3>::ones([1, 2, len], site.options()));
    let transposed = || ComplexConvTranspose1dConfig::new([2, 1], 2);
    assert_panics(
        || transposed().with_padding_out(1).init(options),
        &["ComplexConvTranspose1d", "padding_out [1]"],
    );
    assert_panics(
        || transposed().with_padding(2).init(options).forward(z(3)),
        &["[1, 2, 3]", "too short"],
    );
    assert_panics(
        || transposed().with_stride(usize::MAX).init(options).forward(z(3)),
        &["ComplexConvTranspose1d", "limit"],
    );

    assert_panics(|| ComplexAvgPool2dConfig::new([2, 0]).init(), &["ComplexAvgPool2d", "[2, 0]"]);
    let padded =
        ComplexMaxPool1dConfig::new(3).with_padding(burn::nn::PaddingConfig1d::Explicit(0, 2));
    assert_panics(|| padded.init(), &["ComplexMaxPool1d", "padding of 2", "kernel of 3"]);
    assert_panics(|| ComplexMaxPool1dConfig::new(4).init().forward(z(3)), &["spans 4", "only 3"]);

    assert_panics(|| ComplexUpsampleConfig::new(f64::NAN).init(), &["ComplexUpsample", "NaN"]);
    assert_panics(
        || ComplexUpsampleConfig::new(2.0).with_align_corners(true).init(),
        &["align_corners", "Nearest"],
    );
    assert_panics(
        || ComplexUpsampleConfig::new(0.1).init().forward(z(3)),
        &["[1, 2, 3]", "lengths [0]"],
    );
    assert_panics(
        || ComplexUpsampleConfig::new(1e300).init().forward(z(3)),
        &["ComplexUpsample", "limit"],
    );
    assert_panics(
        || ComplexUpsampleConfig::new(2.0).init().forward_to(z(3), &[4, 4]),
        &["lengths [4, 4]"],
    );
}
