//! Frames and seeded convolutions, against their defining sums.

use burn::nn::PaddingConfig2d;
use burn::tensor::{DType, s};
use burn_argand::nn::{ComplexConv2dConfig, ComplexConvTranspose2dConfig};
use burn_argand::{ComplexParam, ComplexTensor};
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::site::{Site, Values, assert_equal, assert_near, c, coordinates, gradients};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(tests, frames_of_views);
    if tests.site.dtype != DType::F32 {
        return;
    }
    for seed in 0..16 {
        tests.add_thorough(
            seed >= 2,
            &format!("layers::convolutions::random_{seed}"),
            move |site| random(site, seed),
        );
    }
    let is_gpu = tests.site.has_gpu();
    // These are cut into slabs of images, of rows, and of rows with phases.
    tests.add_or_ignore(!is_gpu, "layers::convolutions::slabs", |site| {
        let square = || ComplexConv2dConfig::new([64, 64], [3, 3]);
        check(site, square(), [5, 57, 56], [1, 0, 1, 1]);
        check(site, square(), [1, 131, 120], [1; 4]);
        check(
            site,
            ComplexConv2dConfig::new([16, 64], [4, 3]).with_stride([2, 2]),
            [1, 441, 420],
            [1; 4],
        );
    });
    tests.add_thorough(true, "layers::convolutions::long", |site| {
        check(site, ComplexConv2dConfig::new([5, 2], [1, 900]), [2, 1, 960], [0; 4]);
    });
    // Large enough for tensor cores, whose TF32 would be off by 3e-4.
    tests.add_or_ignore(!is_gpu, "layers::convolutions::wide", |site| {
        check(site, ComplexConv2dConfig::new([128, 128], [3, 3]), [2, 34, 34], [1, 1, 1, 1]);
    });
}

fn frames_of_views(site: &Site) {
    let counted = |len: u32| (0..len).map(|at| c(at.into(), -f64::from(at))).collect::<Vec<_>>();
    let times =
        |counts: &[f64]| counts.iter().map(|&count| c(count, 2.0 * count)).collect::<Vec<_>>();
    let pulled = |frames: ComplexTensor<3>, leaf: &ComplexTensor<2>| {
        let weights = ComplexTensor::<3>::full(frames.dims(), c(1.0, 2.0), site.options());
        let [found] = gradients(frames.reshape([1, -1]), weights.reshape([1, -1]), [leaf]);
        found
    };
    let z = site.complex(&counted(8), [1, 8]).autodiff().require_grad();

    let frames = z.clone().slice(s![.., 1..;-1]).unfold::<3>(-1, 4, 2);
    assert_eq!(frames.dims(), [1, 2, 4]);
    assert_equal(&frames.clone().values(), &[7, 6, 5, 4, 5, 4, 3, 2].map(|at| counted(8)[at]));
    assert_equal(&pulled(frames, &z), &times(&[0.0, 0.0, 1.0, 1.0, 2.0, 2.0, 1.0, 1.0]));

    let repeated = z.clone().expand([3, 8]).unfold::<3>(0, 2, 1).narrow(1, 2, 1);
    assert_equal(&repeated.clone().values(), &[counted(8)[2]; 4]);
    assert_equal(&pulled(repeated, &z), &times(&[0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0, 0.0]));

    let sums = (z.clone().unfold::<3>(1, 2, 3) * 2).sum_dim(2);
    assert_equal(&sums.clone().values(), &[c(2.0, -2.0), c(14.0, -14.0), c(26.0, -26.0)]);
    assert_equal(&pulled(sums, &z), &times(&[2.0, 2.0, 0.0, 2.0, 2.0, 0.0, 2.0, 2.0]));
    assert_eq!(z.unfold::<3>(1, 8, usize::MAX).values(), counted(8));
}

fn random(site: &Site, seed: u64) {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut pair = |most: usize| [(); 2].map(|()| rng.random_range(1..=most));
    let ([groups, batch], channels, kernel, stride, dilation) =
        (pair(2), pair(3), pair(7), pair(3), pair(3));
    let (spare, [top, left], [bottom, right]) = (pair(9), pair(3), pair(3));
    let [rows, columns] = [0, 1].map(|axis| (kernel[axis] - 1) * dilation[axis] + spare[axis] + 2);
    let config = ComplexConv2dConfig::new(channels.map(|count| count * groups), kernel);
    let config = config.with_stride(stride).with_dilation(dilation).with_groups(groups);
    check(site, config, [batch, rows, columns], [top, left, bottom, right].map(|len| len - 1));
}

fn check(
    site: &Site,
    config: ComplexConv2dConfig,
    [batch, rows, columns]: [usize; 3],
    padding: [usize; 4],
) {
    let [top, left, bottom, right] = padding;
    let config = config.with_padding(PaddingConfig2d::Explicit(top, left, bottom, right));
    let mut layer = config.init(&site.device.clone().autodiff());
    let (shape, kernel @ [outputs, inputs, taps, across]) =
        ([batch, config.channels[0], rows, columns], layer.weight.dims());
    let (x, w) = (
        site.uniform(1, shape.iter().product(), 1.0),
        site.uniform(2, kernel.iter().product(), 1.0),
    );
    layer.weight = ComplexParam::from_tensor(site.complex(&w, kernel).autodiff());
    let input = site.complex(&x, shape).autodiff().require_grad();
    let output = layer.forward(input.clone());
    let places = |axis: usize, len: usize, taps: usize| {
        (len - (taps - 1) * config.dilation[axis]).div_ceil(config.stride[axis])
    };
    let (high, wide) =
        (places(0, top + rows + bottom, taps), places(1, left + columns + right, across));
    assert_eq!(output.dims(), [batch, outputs, high, wide]);

    let g = site.uniform(3, batch * outputs * high * wide, 1.0);
    let [mut y, mut of_x, mut of_w] =
        [g.len(), x.len(), w.len()].map(|len| vec![Complex64::ZERO; len]);
    for (at, [plane, row, column]) in coordinates([batch * outputs, high, wide]).enumerate() {
        let (image, out) = (plane / outputs, plane % outputs);
        for (tap, [channel, u, v]) in coordinates([inputs, taps, across]).enumerate() {
            let row = (row * config.stride[0] + u * config.dilation[0]).wrapping_sub(top);
            let column = (column * config.stride[1] + v * config.dilation[1]).wrapping_sub(left);
            if row < rows && column < columns {
                let channel = out / (outputs / config.groups) * inputs + channel;
                let (read, tap) = (
                    ((image * shape[1] + channel) * rows + row) * columns + column,
                    out * inputs * taps * across + tap,
                );
                y[at] += x[read] * w[tap];
                of_x[read] += g[at] * w[tap].conj();
                of_w[tap] += g[at] * x[read].conj();
            }
        }
    }
    let weights = site.complex(&g, output.dims());
    let [found_x, found_w] = gradients(output.clone(), weights, [&input, &layer.weight.val()]);
    // The transposed layer takes the conjugate of the output's gradient to that of the input's.
    let transposed = ComplexConvTranspose2dConfig::new([outputs, shape[1]], config.kernel_size);
    let transposed = transposed.with_stride(config.stride).with_dilation(config.dilation);
    let mut transposed = transposed
        .with_groups(config.groups)
        .with_padding_out(config.stride.map(|step| step - 1))
        .init(site.options());
    transposed.weight = ComplexParam::from_tensor(site.complex(&w, kernel));
    let back = transposed
        .forward(site.complex(&g, output.dims()).conj())
        .narrow(2, top, rows)
        .narrow(3, left, columns);
    assert_near(&back.conj().values(), &of_x, 1e-6, &format!("the transpose of {config}"));

    for (found, expected, what) in
        [(output.values(), y, "output"), (found_x, of_x, "input"), (found_w, of_w, "weight")]
    {
        assert_near(&found, &expected, 1e-6, &format!("{what} of {config}"));
    }
}
