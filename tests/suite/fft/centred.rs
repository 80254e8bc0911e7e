//! Transforms of rolled tensors, which read through the roll.

use burn::tensor::DType;
use burn_argand::{ComplexTensor, FftNorm, FftOptions};
use num_complex::Complex64;

use super::bound;
use super::oracle::{Oracle, Whole};
use crate::Tests;
use crate::matmul::whole;
use crate::site::{Site, Values, assert_equal, assert_near, coordinates, gradients, position};

type Shape = [usize; 3];

/// Odd and even, then Bluestein's algorithm, and then several passes of each kind.
const SHAPES: [Shape; 4] = [[2, 5, 6], [1, 11, 37], [1, 1, 20_000], [1, 10_007, 2]];

pub fn add(tests: &mut Tests) {
    let is_single = tests.site.dtype == DType::F32;
    for (at, shape @ [a, b, c]) in SHAPES.into_iter().enumerate() {
        let name = format!("fft::centred::sums_{a}x{b}x{c}");
        tests.add_thorough(!is_single || at > 1, &name, move |site| match_their_sums(site, shape));
    }
    tests.add_thorough(
        !is_single,
        "fft::centred::rolls_are_kept_where_they_do_not_cancel",
        rolls_are_kept_where_they_do_not_cancel,
    );
    tests.add_thorough(
        !is_single,
        "fft::centred::the_gradient_is_the_inverse",
        the_gradient_is_the_inverse,
    );
}

/// What `numpy.roll` gives.
fn rolled(values: &[Complex64], shape: Shape, shifts: Shape) -> Vec<Complex64> {
    let source = |at: Shape| [0, 1, 2].map(|axis| at[axis] + shape[axis] - shifts[axis]);
    coordinates(shape).map(|at| values[position(source(at), shape)]).collect()
}

fn ortho() -> FftOptions {
    FftOptions::new().norm(FftNorm::Ortho)
}

fn centred(z: ComplexTensor<3>, axes: &[usize]) -> ComplexTensor<3> {
    z.ifftshift(axes).fftn_with(axes, ortho()).fftshift(axes)
}

/// Each axis in turn, at some bins, of a product that is still pending.
fn match_their_sums(site: &Site, shape: Shape) {
    let values = whole(1, shape.iter().product());
    for axis in [1, 2] {
        let (len, oracle) = (shape[axis], Oracle::new(shape[axis]));
        let found = centred(site.complex(&values, shape) * 2, &[axis]).values();
        let bin = |at: Shape| {
            let sample = |step: usize| {
                let mut own = at;
                own[axis] = step + len / 2;
                let z = 2.0 * values[position(own, shape)];
                Whole::new(z.re as i128, z.im as i128)
            };
            let line: Vec<_> = (0..len).map(sample).collect();
            oracle.bin(&line, (at[axis] + len - len / 2) % len, false) / (len as f64).sqrt()
        };
        let chosen = coordinates(shape).step_by((values.len() / 200) | 1);
        let (found, expected): (Vec<_>, Vec<_>) =
            chosen.map(|at| (found[position(at, shape)], bin(at))).unzip();
        assert_near(&found, &expected, bound(site), &format!("axis {axis}"));
    }
}

fn rolls_are_kept_where_they_do_not_cancel(site: &Site) {
    let shape = SHAPES[0];
    let values = whole(2, shape.iter().product());
    let z = site.complex(&values, shape);
    type Op = fn(ComplexTensor<3>) -> ComplexTensor<3>;
    let ops: [(_, Op); 5] = [
        ("no shift after", |z| z.fft2()),
        ("the same shift after", |z| z.fft2().roll_dim(2, 1)),
        ("another axis", |z| z.fft(2)),
        ("padded", |z| z.fftn_with(&[1, 2], FftOptions::new().lengths(&[6, 6]))),
        ("a view", |z| z.transpose().flip([0])),
    ];
    for (name, op) in ops {
        let expected = op(site.complex(&rolled(&values, shape, [0, 2, 1]), shape)).values();
        assert_near(&op(z.clone().roll(&[2, 1], &[1, 2])).values(), &expected, bound(site), name);
    }
    let turned = (0..1001).fold(z, |z, _| (-z).roll(&[1, 1], &[0, 2]));
    let expected: Vec<_> = rolled(&values, shape, [1, 0, 1001 % 6]).iter().map(|z| -z).collect();
    assert_equal(&turned.values(), &expected);
}

/// A unitary transform takes the weights `U w` back to `w`.
fn the_gradient_is_the_inverse(site: &Site) {
    let shape = SHAPES[0];
    let values = whole(3, shape.iter().product());
    let weights = centred(site.complex(&values, shape), &[1, 2]);
    let leaf = ComplexTensor::ones(shape, site.options()).autodiff().require_grad();
    let [found] = gradients(centred(leaf.clone(), &[1, 2]), weights, [&leaf]);
    assert_near(&found, &values, 2.0 * bound(site), "the gradient");
}
