//! Every strategy at the edges of its tiles and in every layout, on integers, which are exact.

use burn::tensor::{DType, s};
use burn_argand::{ComplexTensor, MatmulOptions, MatmulTensorExt};
use num_complex::Complex64;

use super::{adjoint, defined, strategies, whole};
use crate::site::{Site, Values, assert_equal, c};
use crate::{Tests, add};

/// The batch, rows, terms and columns. The first two reach all of a kernel's code between them.
const SHAPES: [[usize; 4]; 17] = [
    [2, 35, 70, 19],
    [1, 3, 4200, 2],
    [1, 1, 1, 1],
    [37, 4, 4, 4],
    [70, 3, 2, 5],
    [9, 16, 16, 16],
    [1, 130, 67, 1],
    [3, 1, 1100, 150],
    [1, 70, 3, 300],
    [5, 1, 300, 1],
    [2, 70, 700, 1],
    [1, 20, 4200, 9],
    [2, 129, 17, 133],
    [1, 260, 130, 67],
    [110, 65, 5, 66],
    [26, 70, 150, 67],
    [17, 70, 90, 67],
];

pub fn add(tests: &mut Tests) {
    let is_single = tests.site.dtype == DType::F32;
    for (name, options) in strategies(&tests.site) {
        for (at, shape) in SHAPES.into_iter().enumerate() {
            let [batch, m, k, n] = shape;
            let name = format!("matmul::kernels::{name}_{batch}x{m}x{k}x{n}");
            let repeats = at >= if is_single { 7 } else { 1 };
            tests.add_thorough(repeats, &name, move |site| multiplies(site, shape, options));
        }
        let layouts: [(_, fn(&Site, _)); 4] = [
            ("views", reads_views),
            ("adjoints", takes_adjoints),
            ("reals", takes_reals),
            ("across", batches_across_memory),
        ];
        for (layout, test) in layouts {
            let name = format!("matmul::kernels::{name}_{layout}");
            let repeats = !is_single || layout == "adjoints";
            tests.add_thorough(repeats, &name, move |site| test(site, options));
        }
    }
    add!(tests, half_precision_adds_up_in_f32);
    if tests.site.dtype == DType::F64 {
        add!(tests, double_precision_keeps_its_digits);
    }
    if is_single {
        add!(tests, a_gate_acts_on_each_qubit, empty_products_are_zeros);
    }
}

#[track_caller]
fn assert_exact(site: &Site, found: impl Values, expected: Vec<Complex64>) {
    assert_equal(&found.values(), &expected.into_iter().map(|z| site.round(z)).collect::<Vec<_>>());
}

fn multiplies(site: &Site, shape @ [batch, m, k, n]: [usize; 4], options: MatmulOptions) {
    let (a, b) = (whole(1, batch * m * k), whole(2, batch * k * n));
    let found =
        site.complex(&a, [batch, m, k]).matmul_with(site.complex(&b, [batch, k, n]), options);
    assert_eq!(found.dims(), [batch, m, n]);
    assert_exact(site, found, defined(&a, &b, shape));
}

/// An adjoint, times rows that run backward and whose pairs start at odd addresses, among NaNs.
fn reads_views(site: &Site, options: MatmulOptions) {
    let shape @ [batch, m, k, n] = [2, 19, 21, 18];
    let (a, b) = (whole(3, batch * m * k), whole(4, batch * k * n));
    let left = site.complex(&adjoint(&a, [m, k]), [batch, k, m]).adjoint();
    let mut numbers = Vec::new();
    for row in b.chunks(n) {
        numbers.push(f64::NAN);
        numbers.extend(row.iter().rev().flat_map(|z| [z.re, z.im]));
    }
    let stored = site.real(&numbers, [batch, k, 2 * n + 1]).slice(s![.., .., 1..]);
    let right = ComplexTensor::from_interleaved(stored).flip([2]);
    assert_exact(site, left.matmul_with(right, options), defined(&a, &b, shape));
}

/// Each factor as it is stored, and as the adjoint of what is stored.
fn takes_adjoints(site: &Site, options: MatmulOptions) {
    let shape @ [batch, m, k, n] = SHAPES[15];
    let (a, b) = (whole(14, batch * m * k), whole(15, batch * k * n));
    let both = |values: &[Complex64], [rows, columns]: [usize; 2]| {
        let turned = site.complex(&adjoint(values, [rows, columns]), [batch, columns, rows]);
        [site.complex(values, [batch, rows, columns]), turned.adjoint()]
    };
    let expected = defined(&a, &b, shape);
    for [left, right] in [[0, 1], [1, 0], [1, 1]] {
        let (left, right) = (both(&a, [m, k])[left].clone(), both(&b, [k, n])[right].clone());
        assert_exact(site, left.matmul_with(right, options), expected.clone());
    }
}

/// The gradient of a real factor is a product whose result is real.
fn takes_reals(site: &Site, options: MatmulOptions) {
    let side = 18;
    let (z, weights) = (whole(5, side * side), whole(6, side * side));
    let parts: Vec<f64> = whole(7, side * side).iter().map(|z| z.re).collect();
    let x: Vec<Complex64> = parts.iter().map(Complex64::from).collect();
    let product = |a: &[Complex64], b: &[Complex64]| defined(a, b, [1, side, side, side]);
    let (complex, real) = (site.complex(&z, [side; 2]), site.real(&parts, [side; 2]));
    assert_exact(site, real.clone().matmul_complex_with(complex.clone(), options), product(&x, &z));

    let leaf = real.autodiff().require_grad();
    let found = complex.matmul_with(leaf.clone(), options);
    assert_exact(site, found.clone(), product(&z, &x));
    let seed = site.complex(&weights, [side; 2]).autodiff().into_interleaved();
    let grads = (found.into_interleaved() * seed).backward();
    let expected = product(&adjoint(&z, [side; 2]), &weights).iter().map(|z| z.re.into()).collect();
    assert_exact(site, leaf.grad(&grads).expect("the leaf has a gradient"), expected);
}

/// The spectral layer's product, of a corner of the modes.
fn batches_across_memory(site: &Site, options: MatmulOptions) {
    let shape @ [batch, m, k, n] = [6, 35, 20, 33];
    let (a, b) = (whole(8, batch * m * k), whole(9, batch * k * n));
    let x = site.complex(&a, [2, 3, m, k]).permute([2, 3, 0, 1]).pad([(0, 1), (0, 2)], 1.0).eval();
    let weights = site.complex(&b, [2, 3, k, n]).permute([2, 3, 0, 1]).eval();
    let operands = [x.slice(s![.., .., ..2, ..3]).into(), weights.into()];
    let found = ComplexTensor::<4>::einsum_with("bixy,ioxy->boxy", operands, options);
    assert_exact(site, found.permute([2, 3, 0, 1]), defined(&a, &b, shape));
}

fn a_gate_acts_on_each_qubit(site: &Site) {
    let (gate, state) = (whole(10, 4), whole(11, 1 << 11));
    for right in (0..11).map(|bit| 1 << bit) {
        let left = state.len() / 2 / right;
        let found =
            site.complex(&gate, [1, 2, 2]).matmul(site.vector(&state).reshape([left, 2, right]));
        assert_exact(site, found, defined(&gate, &state, [left, 2, 2, right]));
    }
}

fn half_precision_adds_up_in_f32(site: &Site) {
    let a = site.complex(&[c(1.0, 2.0), c(3.0, 4.0)], [1, 2]);
    assert_exact(
        site,
        a.matmul(site.complex(&[c(2.0, 3.0), c(4.0, 5.0)], [2, 1])),
        vec![c(-12.0, 38.0)],
    );
    // The products overflow `f16`, and either half precision would lose the 1 beside them.
    let a = site.complex(&[c(512.0, 0.0), c(1.0, 0.0), c(512.0, 0.0)], [1, 3]);
    let b = site.complex(&[c(0.0, 512.0), c(0.0, 1.0), c(0.0, -512.0)], [3, 1]);
    assert_exact(site, a.matmul(b), vec![c(0.0, 1.0)]);
}

/// The left factor has 39 bits, and the sums 49.
fn double_precision_keeps_its_digits(site: &Site) {
    let shape @ [batch, m, k, n] = SHAPES[0];
    let a: Vec<_> = whole(12, batch * m * k).iter().map(|z| z * (2f64.powi(37) + 1.0)).collect();
    let b = whole(13, batch * k * n);
    for (_, options) in strategies(site) {
        let found = site
            .complex(&a, [batch, m, k])
            .matmul_with(site.complex(&b, [batch, k, n]), options.tf32());
        assert_exact(site, found, defined(&a, &b, shape));
    }
}

fn empty_products_are_zeros(site: &Site) {
    for [batch, m, k, n] in [[1, 2, 0, 3], [0, 2, 2, 3], [1, 0, 2, 3]] {
        let leaf =
            |shape| ComplexTensor::<3>::ones(shape, site.options()).autodiff().require_grad();
        let (a, b) = (leaf([batch, m, k]), leaf([1, k, n]));
        let found = a.matmul(b.clone());
        assert_eq!(found.dims(), [batch, m, n]);
        assert_exact(site, found.clone(), vec![Complex64::ZERO; batch * m * n]);
        let grads = found.into_interleaved().backward();
        assert_exact(site, b.grad(&grads).expect("a gradient"), vec![Complex64::ZERO; k * n]);
    }
}
