//! Each layer against PyTorch's.

use burn::nn::loss::Reduction;
use burn::nn::{PaddingConfig1d, PaddingConfig2d, PaddingConfig3d};
use burn_argand::nn::*;

use super::comparison::case;
use super::fixture::{Options, complex, flat};
use crate::Tests;

pub fn add(tests: &mut Tests) {
    let head = |o: Options| ComplexLinearConfig::new(4, 4).init(o);
    case(
        tests,
        "linear",
        |o| ComplexLinearConfig::new(5, 3).init(o),
        |m, x| flat(m.forward(complex(x, [2, 4, 5]))),
    );
    case(
        tests,
        "conv1d",
        |o| ComplexConv1dConfig::new(2, 3, 4).with_padding(PaddingConfig1d::Same).init(o),
        |m, x| flat(m.forward(complex(x, [2, 2, 9]))),
    );
    case(
        tests,
        "conv1d_strided",
        |o| {
            let config = ComplexConv1dConfig::new(2, 2, 3).with_stride(2).with_dilation(3);
            config.with_padding(PaddingConfig1d::Explicit(1, 1)).with_bias(false).init(o)
        },
        |m, x| flat(m.forward(complex(x, [1, 2, 16]))),
    );
    case(
        tests,
        "conv1d_long",
        |o| ComplexConv1dConfig::new(1, 2, 35).with_dilation(2).init(o),
        |m, x| flat(m.forward(complex(x, [1, 1, 110]))),
    );
    case(
        tests,
        "conv2d",
        |o| ComplexConv2dConfig::new([2, 3], [3, 3]).with_padding(PaddingConfig2d::Same).init(o),
        |m, x| flat(m.forward(complex(x, [2, 2, 4, 5]))),
    );
    case(
        tests,
        "conv2d_grouped",
        |o| {
            let config =
                ComplexConv2dConfig::new([4, 2], [3, 2]).with_stride([2, 1]).with_dilation([1, 2]);
            config.with_groups(2).with_padding(PaddingConfig2d::Explicit(1, 0, 3, 2)).init(o)
        },
        |m, x| flat(m.forward(complex(x, [1, 4, 6, 5]))),
    );
    case(
        tests,
        "embedding",
        |o| ComplexEmbeddingConfig::new(5, 3).init(o),
        |m, x| flat(m.forward(x.int().reshape([2, 3]))),
    );
    case(
        tests,
        "layer_norm",
        |o| ComplexLayerNormConfig::new(6).init(o),
        |m, x| flat(m.forward(complex(x, [2, 3, 6]))),
    );
    case(
        tests,
        "batch_norm",
        |o| ComplexBatchNormConfig::new(3).init(o),
        |m, x| flat(m.forward(complex(x, [4, 3, 5]))),
    );
    case(
        tests,
        "mod_relu",
        |o| ModReluConfig::new(3).with_dim(1).init(o),
        |m, x| flat(m.forward(complex(x, [2, 3, 5]))),
    );
    case(tests, "split_relu", head, |m, x| {
        flat(SplitReluConfig::new().init().forward(m.forward(complex(x, [3, 4]))))
    });
    case(tests, "cardioid", head, |m, x| {
        flat(CardioidConfig::new().init().forward(m.forward(complex(x, [3, 4]))))
    });
    case(tests, "mse", head, |m, x| {
        let z = complex(x, [3, 4]);
        ComplexMseLossConfig::new().init().forward(m.forward(z.clone()), z, Reduction::Mean)
    });
    case(tests, "l1", head, |m, x| {
        let z = complex(x, [3, 4]);
        ComplexL1LossConfig::new().init().forward(m.forward(z.clone()), z, Reduction::Sum)
    });
    case(
        tests,
        "spectral1d",
        |o| SpectralConv1dConfig::new(2, 3, 4).init(o),
        |m, x| m.forward(x.reshape([2, 2, 15])).reshape([-1]),
    );
    case(
        tests,
        "spectral2d",
        |o| SpectralConv2dConfig::new([2, 3], [2, 4]).init(o),
        |m, x| m.forward(x.reshape([2, 2, 5, 6])).reshape([-1]),
    );
    case(
        tests,
        "lru",
        |o| LruConfig::new(3, 4).init(o),
        |m, x| m.forward(x.reshape([2, 9, 3])).reshape([-1]),
    );
    case(
        tests,
        "pointwise",
        |o| PointwiseConvConfig::new(2, 3).init(o),
        |m, x| m.forward(x.reshape([2, 2, 3, 4])).reshape([-1]),
    );
    case(
        tests,
        "pointwise_odd",
        |o| PointwiseConvConfig::new(2, 3).init(o),
        |m, x| m.forward(x.reshape([2, 2, 5])).reshape([-1]),
    );
    convolutions_of_a_u_net(tests);
    pools_and_upsampling(tests);
}

const LINE: [usize; 3] = [2, 2, 4];
const IMAGE: [usize; 4] = [1, 2, 7, 4];
const VOLUME: [usize; 5] = [1, 1, 3, 5, 4];

fn convolutions_of_a_u_net(tests: &mut Tests) {
    case(
        tests,
        "conv3d",
        |o| {
            let config = ComplexConv3dConfig::new([1, 2], [2, 3, 2]).with_stride([1, 2, 1]);
            config.with_padding(PaddingConfig3d::Explicit(1, 1, 0)).init(o)
        },
        |m, x| flat(m.forward(complex(x, VOLUME))),
    );
    case(
        tests,
        "transposed1d",
        |o| ComplexConvTranspose1dConfig::new([2, 3], 4).with_stride(2).with_padding(1).init(o),
        |m, x| flat(m.forward(complex(x, LINE))),
    );
    case(
        tests,
        "transposed2d",
        |o| {
            let config = ComplexConvTranspose2dConfig::new([2, 4], [3, 2])
                .with_groups(2)
                .with_stride([3, 2]);
            config.with_padding([2, 1]).with_padding_out([1, 2]).with_dilation([2, 3]).init(o)
        },
        |m, x| flat(m.forward(complex(x, IMAGE))),
    );
    case(
        tests,
        "transposed3d",
        |o| {
            ComplexConvTranspose3dConfig::new([1, 1], [2; 3])
                .with_stride([2; 3])
                .with_bias(false)
                .init(o)
        },
        |m, x| flat(m.forward(complex(x, VOLUME))),
    );
}

fn pools_and_upsampling(tests: &mut Tests) {
    use UpsampleMode::{Cubic, Linear, NearestExact};

    /// A linear layer comes first, which gives each some parameters to train.
    macro_rules! headed {
        ($($name:literal, $shape:ident: $config:expr => $method:ident($($size:expr)?);)*) => {$(
            case(tests, $name, |o| ComplexLinearConfig::new(4, 4).init(o), |m, x| {
                flat($config.init().$method(m.forward(complex(x, $shape)) $(, &$size)?))
            });
        )*};
    }

    const ONE: PaddingConfig1d = PaddingConfig1d::Explicit(1, 1);
    const ONES: PaddingConfig2d = PaddingConfig2d::Explicit(1, 1, 1, 1);
    headed! {
        "avg_pool1d", LINE: ComplexAvgPool1dConfig::new(3).with_stride(2).with_padding(ONE).with_ceil_mode(true)
            => forward();
        "avg_pool2d", IMAGE: ComplexAvgPool2dConfig::new([3; 2]).with_stride([2; 2]).with_padding(ONES)
            .with_ceil_mode(true).with_count_include_pad(false) => forward();
        "avg_pool3d", VOLUME: ComplexAvgPool3dConfig::new([2; 3]) => forward();
        "max_pool1d", LINE: ComplexMaxPool1dConfig::new(2).with_stride(3).with_padding(ONE).with_ceil_mode(true)
            => forward();
        "max_pool2d", IMAGE: ComplexMaxPool2dConfig::new([3; 2]).with_stride([2; 2]).with_padding(ONES)
            .with_ceil_mode(true) => forward();
        "max_pool3d", VOLUME: ComplexMaxPool3dConfig::new([2; 3]) => forward();
        "nearest", IMAGE: ComplexUpsampleConfig::new(2.0) => forward();
        "nearest_exact", IMAGE: ComplexUpsampleConfig::new(1.7).with_mode(NearestExact) => forward();
        "nearest_to", IMAGE: ComplexUpsampleConfig::new(2.0) => forward_to([5, 7]);
        "bilinear", IMAGE: ComplexUpsampleConfig::new(1.5).with_mode(Linear) => forward();
        "bilinear_slightly", IMAGE: ComplexUpsampleConfig::new(1.2).with_mode(Linear) => forward();
        "trilinear", VOLUME: ComplexUpsampleConfig::new(2.0).with_mode(Linear).with_align_corners(true)
            => forward_to([4, 1, 7]);
        "bicubic", IMAGE: ComplexUpsampleConfig::new(2.0).with_mode(Cubic) => forward_to([9, 3]);
    }
}
