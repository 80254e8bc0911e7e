//! A transform, a product and the inverse, which a GPU runs as one kernel. They are a circular convolution.

use burn::tensor::DType;
use burn_argand::{ComplexTensor, ConvolveMode, FftNorm, FftOptions, RealTensorExt};
use num_complex::Complex64;

use super::bound;
use crate::Tests;
use crate::matmul::whole;
use crate::site::{Site, Values, assert_near, c, coordinates, position};

type Shape = [usize; 3];
type Z = ComplexTensor<3>;

/// Filtered along the middle axis: in stages of unlike radices, strided, in one stage, and too long for a cube.
const SHAPES: [Shape; 6] =
    [[3, 60, 1], [2, 24, 19], [130, 2, 1], [2, 1, 3], [2, 4096, 1], [1, 20_000, 1]];

pub fn add(tests: &mut Tests) {
    let is_single = tests.site.dtype == DType::F32;
    for (at, shape @ [a, b, c]) in SHAPES.into_iter().enumerate() {
        let name = format!("fft::filter::convolves_{a}x{b}x{c}");
        tests.add_thorough(!is_single || at > 1, &name, move |site| convolves(site, shape));
    }
    tests.add_thorough(!is_single, "fft::filter::takes_any_factor", takes_any_factor);
    tests.add_thorough(!is_single, "fft::filter::leaves_what_is_kept", leaves_what_is_kept);
}

/// Each line of `values`, convolved with `taps` over a period of `len`, of which `kept` results are wanted.
fn convolved(
    values: &[Complex64],
    shape: Shape,
    taps: &[Complex64],
    [len, kept]: [usize; 2],
) -> Vec<Complex64> {
    let result = |[row, at, column]: Shape| {
        let places = (0..taps.len()).map(|tap| (tap, (at + len - tap) % len));
        let inside = places.filter(|&(_, place)| place < shape[1]);
        inside.map(|(tap, place)| taps[tap] * values[position([row, place, column], shape)]).sum()
    };
    coordinates([shape[0], kept, shape[2]]).map(result).collect()
}

fn spectrum(site: &Site, taps: &[Complex64], len: usize) -> Z {
    site.complex(taps, [1, taps.len(), 1]).fft_with(1, FftOptions::new().length(len))
}

#[track_caller]
fn assert_close(site: &Site, found: Z, expected: &[Complex64], name: &str) {
    // There are three transforms, and a product.
    assert_near(&found.values(), expected, 3.0 * bound(site), name);
}

fn convolves(site: &Site, shape @ [_, len, _]: Shape) {
    let (values, taps) = (whole(1, shape.iter().product()), whole(2, len.min(3)));
    let (z, ortho) = (site.complex(&values, shape), || super::ortho(len));
    let found = (z.clone().fft_with(1, ortho()) * spectrum(site, &taps, len)).ifft_with(1, ortho());
    assert_close(site, found, &convolved(&values, shape, &taps, [len; 2]), "circular");
    let found = z.fft_convolve(site.complex(&taps, [1, taps.len(), 1]), &[1], ConvolveMode::Full);
    assert_close(site, found, &convolved(&values, shape, &taps, [len + taps.len() - 1; 2]), "full");
}

fn takes_any_factor(site: &Site) {
    let shape @ [_, len, _] = SHAPES[0];
    let (values, taps) = (whole(3, shape.iter().product()), whole(4, 5));
    let (z, factor) = (site.complex(&values, shape), spectrum(site, &taps, len).eval());
    let expected = convolved(&values, shape, &taps, [len; 2]);

    let forward = || FftOptions::new().norm(FftNorm::Forward);
    let found = (factor.clone() * z.clone().fft_with(1, forward())).ifft_with(1, forward());
    assert_close(site, found, &expected, "on the left, with a scaled spectrum");
    let stored = factor.conj().expand(shape).flip([1]).eval();
    let found = ((z.clone() * 2).fft(1) * (stored.flip([1]).conj() / 2)).ifft(1);
    assert_close(site, found, &expected, "expressions");

    // The spectrum of a delay by half the period is real.
    let signs: Vec<_> = (0..len).map(|bin| if bin % 2 == 0 { 1.0 } else { -1.0 }).collect();
    let (signs, mut delay) = (site.real(&signs, [1, len, 1]), vec![Complex64::ZERO; len / 2]);
    delay.push(c(1.0, 0.0));
    let expected = convolved(&values, shape, &delay, [len; 2]);
    assert_close(site, (z.clone().fft(1) * signs.clone()).ifft(1), &expected, "real");
    assert_close(site, (z.fft(1) * signs.complex()).ifft(1), &expected, "made complex");
}

fn leaves_what_is_kept(site: &Site) {
    let shape @ [_, len, _] = SHAPES[0];
    let (values, taps) = (whole(5, shape.iter().product()), whole(6, 4));
    let (z, factor) = (site.complex(&values, shape), spectrum(site, &taps, len));
    let expected = convolved(&values, shape, &taps, [len; 2]);

    let bins = z.clone().fft(1);
    assert_close(site, (bins.clone() * factor.clone()).ifft(1), &expected, "of a kept spectrum");
    assert_close(site, bins.ifft(1), &values, "the spectrum");
    let product = z.clone().fft(1) * factor.clone();
    assert_close(site, product.clone().ifft(1), &expected, "of a kept product");
    assert_close(site, product.ifft(1), &expected, "the product");
    let found = (z.clone().fft(1) * factor.clone()).ifft(0).ifft(1).fft(0);
    assert_close(site, found, &expected, "along another axis");

    // The sum of the results is that of the signal, times the factor's first bin.
    let factor = factor.autodiff().require_grad();
    let grads = (z.fft(1) * factor.clone()).ifft(1).sum().real().backward();
    let mut expected = vec![Complex64::ZERO; len];
    expected[0] = values.iter().sum::<Complex64>().conj();
    assert_close(
        site,
        factor.grad(&grads).expect("it is a leaf"),
        &expected,
        "the factor's gradient",
    );
}
