//! An op on no rows must not change the same op on one row, as in a mixture of experts.
//!
//! Burn's fusion joins ops whose shapes broadcast, and runs none of them if one is empty.

use burn::tensor::ops::{InterpolateMode, PadMode};
use burn::tensor::{DType, Device, Distribution, Int, Tensor, s};
use burn_argand::nn::*;
use burn_argand::{
    ComplexTensor, ConvolveMode, FftTensorExt, GatherOptions, NumericTensorExt, Order,
    RealTensorExt, StftOptions,
};
use num_complex::Complex64;

use crate::site::{Site, Values, assert_equal, c};
use crate::{Tests, add};

type Z = ComplexTensor<2>;

/// Takes rows of four elements.
type Op = Box<dyn Fn(Z) -> Z>;

/// Makes an op, with parameters on this device.
type Maker = fn(&Device) -> Op;

fn plain(op: impl Fn(Z) -> Z + 'static) -> Op {
    Box::new(op)
}

/// For a layer on real `[rows, 2, 2]`.
fn real(layer: impl Fn(Tensor<3>) -> Tensor<3> + 'static) -> Op {
    plain(move |z| layer(z.clone().reshape([z.dims()[0], 2, 2]).real()).complex().flatten(1, 2))
}

const OPS: [(&str, Maker); 37] = [
    ("cast", |_| plain(|z| z.cast(DType::F16).cast(DType::F32))),
    ("reshape", |_| plain(|z| z.t().unsqueeze::<3>().squeeze_dim::<2>(0).t())),
    ("view_as_real", |_| plain(|z| Z::view_as_complex(z.view_as_real::<3>()))),
    ("slices", |_| plain(|z| z.clone().slice_assign(s![.., ..2], z.narrow(1, 2, 2)))),
    ("split_and_cat", |_| plain(|z| Z::cat(z.split(1, 1), 1).roll_dim(1, 1))),
    ("pad", |_| plain(|z| z.pad([(1, 1)], PadMode::Reflect).pad([(0, 1)], 2))),
    ("tril", |_| plain(|z| z.tril(1))),
    ("std", |_| plain(|z| z.clone() / z.std(1))),
    ("integers", |_| plain(|z| z.clone() * z.clone().int().complex() + z.int().angle())),
    ("argmax", |_| plain(|z| z.clone() * z.argmax(1, Order::Magnitude).complex())),
    ("masks", |_| plain(|z| z.clone() * z.greater(2, Order::Magnitude).complex())),
    ("fftshift", |_| plain(|z| z.real().fftshift(&[1]).complex())),
    ("fft_convolve", |_| {
        plain(|z| z.clone().real().fft_convolve(z.imag(), &[1], ConvolveMode::Same).complex())
    }),
    ("stft", |device| {
        let (window, options) =
            (Tensor::from_floats([1.0; 2], device), StftOptions::new(4).length(5));
        plain(move |z| {
            z.real().stft(window.clone(), options).istft(window.clone(), options).complex()
        })
    }),
    ("topk", |_| plain(|z| z.topk(3, 1, Order::Magnitude))),
    ("median", |_| plain(|z| z.median(1, Order::Lexicographic))),
    ("cummax", |_| plain(|z| z.cummax(1, Order::Magnitude))),
    ("any_dim", |_| plain(|z| z.clone() * z.any_dim(1).complex())),
    ("diag_embed", |_| plain(|z| z.diag_embed::<3>().flatten(1, 2))),
    ("cross", |_| plain(|z| z.clone().narrow(1, 0, 3).cross(z.narrow(1, 1, 3), 1))),
    ("take", |device| {
        let indices = Tensor::<2, Int>::from_data([[3, 0], [1, 1]], device);
        plain(move |z| z.take::<2, 3>(1, indices.clone()).flatten(1, 2))
    }),
    ("mask_select", |_| plain(|z| z.clone().mask_select(z.not_equal(0)).unsqueeze())),
    ("grid_sample_2d", |_| {
        plain(|z| {
            let images = z.clone().reshape([z.dims()[0], 1, 2, 2]);
            let grid = (&images / 4).squeeze_dim::<3>(1).view_as_real::<4>();
            images.grid_sample_2d(grid, InterpolateMode::Bilinear).flatten(1, 3)
        })
    }),
    ("unwrap_phase", |_| plain(|z| z.unwrap_phase(1).complex().diff(1))),
    ("hilbert", |_| plain(|z| z.real().hilbert(1).resample(1, 6))),
    ("cov", |_| plain(|z| z.unsqueeze_dim::<3>(1).cov(2, 1).squeeze_dim(1))),
    ("pools", |_| {
        let (mean, max) = (
            ComplexAvgPool1dConfig::new(3).with_ceil_mode(true).init(),
            ComplexMaxPool1dConfig::new(2).init(),
        );
        plain(move |z| max.forward(mean.forward(z.unsqueeze_dim(1))).squeeze_dim(1))
    }),
    ("ComplexUpsample", |_| {
        let layer = ComplexUpsampleConfig::new(1.5).with_mode(UpsampleMode::Linear).init();
        plain(move |z| layer.forward(z.unsqueeze_dim::<3>(1)).squeeze_dim(1))
    }),
    ("ComplexConvTranspose1d", |device| {
        let layer = ComplexConvTranspose1dConfig::new([1, 1], 3).with_stride(2).init(device);
        plain(move |z| layer.forward(z.unsqueeze_dim(1)).squeeze_dim(1))
    }),
    ("SplitRelu", |_| plain(|z| SplitReluConfig::new().init().forward(z))),
    ("ModRelu", |device| {
        let layer = ModReluConfig::new(4).with_bias(-2.0).init(device);
        plain(move |z| layer.forward(z))
    }),
    ("ComplexLinear", |device| {
        let layer = ComplexLinearConfig::new(4, 4).init(device);
        plain(move |z| layer.forward(z))
    }),
    ("ComplexLayerNorm", |device| {
        let layer = ComplexLayerNormConfig::new(4).init(device);
        plain(move |z| layer.forward(z))
    }),
    ("ComplexBatchNorm", |device| {
        let layer = ComplexBatchNormConfig::new(1).init(device);
        plain(move |z| layer.forward(z.unsqueeze_dim::<3>(1)).squeeze_dim(1))
    }),
    ("ComplexConv1d", |device| {
        let layer = ComplexConv1dConfig::new(1, 1, 2).init(device);
        plain(move |z| layer.forward(z.unsqueeze_dim(1)).squeeze_dim(1))
    }),
    ("Lru", |device| {
        let layer = LruConfig::new(2, 2).init(device);
        real(move |x| layer.forward(x))
    }),
    ("PointwiseConv", |device| {
        let layer = PointwiseConvConfig::new(2, 2).init(device);
        real(move |x| layer.forward(x))
    }),
];

pub fn add(tests: &mut Tests) {
    if tests.site.dtype != DType::F32 {
        return;
    }
    let has_half = tests.site.table.supports(DType::F16.into());
    add!(tests, new_tensors_beside_empty_ones);
    if has_half {
        add!(tests, a_cast_after_an_empty_one);
    }
    for (name, make) in OPS.iter().filter(|(name, _)| has_half || *name != "cast") {
        tests.add(&format!("empty::{name}"), move |site| one_row_and_none(site, *make));
    }
}

fn a_cast_after_an_empty_one(site: &Site) {
    let values = [c(1.0, 2.0), c(3.0, 4.0)];
    let none = Z::zeros([0, 2], site.options()).cast(DType::F16);
    let one = site.complex(&values, [1, 2]).cast(DType::F16);
    assert_equal(&one.values(), &values);
    assert_equal(&none.values(), &[]);
}

/// Here the empty op is the user's own.
fn new_tensors_beside_empty_ones(site: &Site) {
    let nothing = || Tensor::<1, Int>::zeros([0], &site.device) + 1;
    let table = site.complex(&[c(1.0, 2.0), c(3.0, 4.0)], [2, 1]);
    let (tuple, options) = (site.ints(&[1, 0], [1, 2]), GatherOptions::new().unchecked());
    let _before = nothing();
    let chosen: ComplexTensor<1> = table.gather_nd_with(tuple, options);
    let _between = nothing();
    let drawn = ComplexTensor::<1>::random([1], Distribution::Uniform(3.0, 3.0), site.options());
    let _after = nothing();
    assert_equal(&(chosen + drawn).values(), &[c(6.0, 7.0)]);
}

/// The values and the gradient of one row must be what they are when it is alone.
fn one_row_and_none(site: &Site, make: Maker) {
    let (row, op) = (site.uniform(0, 4, 4.0), make(&site.device.clone().autodiff()));
    let results = |counts: &[usize]| -> Vec<Complex64> {
        let leaf = site.complex(&row, [1, 4]).autodiff().require_grad();
        let outputs: Vec<_> =
            counts.iter().map(|&rows| op(leaf.clone().narrow(0, 0, rows)).eval()).collect();
        let losses = outputs.iter().map(|output| (output.clone() + 1).square().sum());
        let grads = losses.reduce(|sum, loss| sum + loss).unwrap().real().backward();
        outputs.into_iter().chain(leaf.grad(&grads)).flat_map(Values::values).collect()
    };
    let alone = results(&[1]);
    assert!(alone.iter().all(|z| z.is_finite()) && alone.iter().any(|z| z.norm() > 0.0));
    assert_equal(&results(&[0, 1]), &alone);
    assert_equal(&results(&[1, 0]), &alone);
}
