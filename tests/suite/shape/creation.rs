//! Making, reading, reshaping, casting, moving and printing tensors.

use burn::tensor::{Bool, DType, Int, Tensor};
use burn_argand::{Complex, ComplexTensor, NumericTensorExt, RealTensorExt};
use num_complex::Complex64;

use crate::devices::Runtime;
use crate::map::properties::small_integers;
use crate::site::{INF, NAN, Site, Values, assert_equal, assert_identical, c, gradients};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.is_half() {
        add!(tests, casts_keep_subnormals);
    }
    add!(tests, data_outlives_a_write_over_its_tensor);
    add!(
        tests,
        values_come_back,
        fills,
        the_standard_normal,
        reshapes,
        casts,
        printing,
        scalars_and_assignment,
        autodiff_on_and_off
    );
    if cfg!(feature = "flex") {
        add!(tests, moves);
    }
    if tests.site.dtype == DType::F32 {
        add!(tests, real_tensors, eight_axes);
    }
}

fn values_come_back(site: &Site) {
    let values = [c(1.0, -0.0), c(INF, NAN), c(-2.5, 3.0), c(0.0, -INF)];
    let z = ComplexTensor::<2>::from_data(
        [[values[0], values[1]], [values[2], values[3]]],
        site.options(),
    );
    assert_eq!((z.dims(), z.dtype(), z.to_data().dtype()), ([2, 2], site.dtype, site.dtype));
    assert_identical(&z.clone().values(), &values);
    let (re, im) = z.clone().into_parts();
    assert_identical(&ComplexTensor::from_parts(re, im).values(), &values);
    assert_identical(&z.into_interleaved().values()[4..6], &[c(-2.5, 0.0), c(3.0, 0.0)]);
    assert_eq!(site.vector(&values[2..3]).into_scalar::<f32>(), Complex::new(-2.5, 3.0));
}

fn fills(site: &Site) {
    for shape in [[3, 5], [0, 2], [2, 0]] {
        let check = |z: ComplexTensor<2>, value| {
            assert_eq!((z.dims(), z.dtype()), (shape, site.dtype));
            assert_identical(&z.values(), &vec![site.round(value); shape[0] * shape[1]]);
        };
        check(ComplexTensor::zeros(shape, site.options()), c(0.0, 0.0));
        check(ComplexTensor::ones(shape, site.options()), c(1.0, 0.0));
        check(ComplexTensor::full(shape, c(0.1, -INF), site.options()), c(0.1, -INF));
    }
}

/// The device's generator is shared with other tests, so the bounds are seven standard errors.
fn the_standard_normal(site: &Site) {
    let values = ComplexTensor::<2>::random_normal([200, 200], site.options()).values();
    let mean =
        |of: fn(&Complex64) -> Complex64| values.iter().map(of).sum::<Complex64>() / 40_000.0;
    assert!(mean(|z| *z).norm() < 0.035);
    assert!((mean(|z| z * z.conj()) - 1.0).norm() < 0.035);
    assert!(mean(|z| z * z).norm() < 0.05, "the parts are alike and uncorrelated");
    assert_eq!(ComplexTensor::<2>::random_normal([0, 3], site.options()).values(), []);
}

fn reshapes(site: &Site) {
    let values = small_integers(1, 12);
    let z = site.complex(&values, [3, 4]);
    assert_eq!(z.clone().reshape([0, -1, 2]).dims(), [3, 2, 2]);
    assert_eq!(z.clone().unsqueeze_dim::<3>(0).dims(), [1, 3, 4]);
    let column = z.conj().unsqueeze_dim::<3>(-1);
    assert_eq!(column.dims(), [3, 4, 1]);
    assert_equal(&column.conj().reshape([12]).values(), &values);

    let empty = site.complex(&[], [2, 0]);
    assert_eq!(empty.clone().reshape([0, 7]).into_data().shape().dims(), [0, 7]);
    assert_eq!(empty.unsqueeze_dim::<3>(0).into_data().shape().dims(), [1, 2, 0]);
}

fn casts_keep_subnormals(site: &Site) {
    let tiny = [c(0.5, -0.125), c(1.0, 0.25)].map(|z| z * site.smallest_normal());
    let wide = DType::F32;
    let narrowed = Site { dtype: wide, ..site.clone() }.vector(&tiny).cast(site.dtype);
    assert_identical(&narrowed.clone().values(), &tiny);
    assert_identical(&narrowed.clone().cast(wide).values(), &tiny);
    let joined = ComplexTensor::cat(vec![narrowed.clone().narrow(0, 1, 1), narrowed], 0);
    assert_identical(&joined.values(), &[tiny[1], tiny[0], tiny[1]]);
}

fn casts(site: &Site) {
    let values = [site.uniform(1, 7, 100.0), vec![c(-0.0, INF), c(NAN, 0.0)]].concat();
    let z = site.vector(&values);
    for dtype in [DType::F16, DType::BF16, DType::F32, DType::F64] {
        if site.table.supports(dtype.into()) {
            let target = Site { dtype, ..site.clone() };
            let expected: Vec<_> = values.iter().map(|&z| target.round(z)).collect();
            let cast = z.clone().cast(dtype);
            assert_eq!(cast.dtype(), dtype);
            assert_identical(&cast.values(), &expected);
            assert_eq!(site.complex(&[], [2, 0]).cast(dtype).values(), []);
        }
    }
    let truncated = site.vector(&[c(2.75, 9.0), c(-2.75, 9.0)]).int().into_data();
    assert_eq!(truncated.iter::<i64>().collect::<Vec<_>>(), [2, -2]);
}

fn moves(site: &Site) {
    let host = Runtime::Flex.open().expect("Flex is built in");
    let values = small_integers(1, 6);
    let z = site.complex(&values, [2, 3]).autodiff().require_grad();
    let moved = z.clone().conj().to_device(&host.clone().autodiff());
    assert_eq!((moved.device(), moved.dtype()), (host, site.dtype));
    let back = moved.conj().to_device(&z.device());
    assert_equal(&back.clone().values(), &values);
    assert_eq!(gradients(back, site.complex(&values, [2, 3]), [&z]), [values]);
}

fn printing(site: &Site) {
    let z = site.complex(&[c(1.0, 2.0), c(-0.5, -0.0), c(INF, NAN), c(0.0, -3.0)], [2, 2]);
    let text = z.to_string();
    assert!(text.contains("[[1.0+2.0i, -0.5-0.0i],\n [inf+NaNi, 0.0-3.0i]]"), "{text}");
    assert!(text.contains("[2, 2]") && text.contains(site.dtype.name()), "{text}");
    assert!(format!("{z:.2}").contains("1.00+2.00i"));

    let long: Vec<_> = (0..2000).map(|k| c(f64::from(k / 100), f64::from(k % 100))).collect();
    let text = format!("{:.0}", site.vector(&long));
    assert!(text.contains("[0+0i, 0+1i, 0+2i, ..., 19+97i, 19+98i, 19+99i]"), "{text}");
    assert!(site.complex(&[], [0, 2]).to_string().contains("[]"));
}

fn scalars_and_assignment(site: &Site) {
    let mut z = site.vector(&[c(1.0, 2.0)]);
    z += 3u8;
    z -= Complex::new(0.0f32, 4.0);
    z *= 3i64;
    z /= 2.0f32;
    z %= c(4.0, 2.0);
    z *= site.real(&[2.0], [1]);
    assert_eq!((z.dtype(), z.values()), (site.dtype, vec![c(4.0, 2.0)]));

    let tenth = (site.vector(&[c(1.0, 0.0)]) * 0.1).values();
    assert_equal(&tenth, &[site.round(c(0.1, 0.0))]);
}

fn autodiff_on_and_off(site: &Site) {
    let plain = site.vector(&[c(1.0, 2.0)]);
    let z = plain.clone().autodiff().require_grad();
    assert!(z.is_autodiff() && z.is_require_grad() && !plain.is_autodiff());
    assert!(!(z.clone() * 2).without_autodiff().is_autodiff());

    let product = z.clone() * (z.clone() * 1).detach() * plain;
    let mut grads = product.real().backward();
    assert_equal(&z.grad_remove(&mut grads).unwrap().values(), &[c(-3.0, -4.0)]);
    assert!(z.grad(&grads).is_none());
}

fn real_tensors(site: &Site) {
    let floats = site.real(&[-2.0, INF], [2]);
    assert_equal(&floats.clone().conj().real().values(), &[c(-2.0, 0.0), c(INF, 0.0)]);
    assert_identical(&floats.imag().values(), &[Complex64::ZERO; 2]);

    let ints: Tensor<1, Int> = site.ints(&[-2, 3], [2]);
    assert_equal(&ints.clone().conj().real().complex().values(), &[c(-2.0, 0.0), c(3.0, 0.0)]);
    assert_equal(&ints.clone().imag().complex().values(), &[Complex64::ZERO; 2]);
    let half_turn = site.round(core::f64::consts::PI.into());
    assert_equal(&ints.angle().values(), &[half_turn, Complex64::ZERO]);

    let bools = Tensor::<1, Bool>::from_data([true, false], &site.device);
    assert_equal(&bools.conj().complex().values(), &[c(1.0, 0.0), c(0.0, 0.0)]);
}

/// No two neighbouring axes can be merged.
fn eight_axes(site: &Site) {
    let a = site.complex(&[c(1.0, 1.0); 16], [2, 1, 2, 1, 2, 1, 2, 1]).autodiff().require_grad();
    let product = a.clone() * site.complex(&[c(0.0, 1.0); 16], [1, 2, 1, 2, 1, 2, 1, 2]);
    assert_equal(&product.clone().values(), &[c(-1.0, 1.0); 256]);
    let weights = ComplexTensor::ones([2; 8], site.options());
    assert_eq!(gradients(product, weights, [&a]), [[c(0.0, -16.0); 16]]);
}

/// Burn puts off a read until its first use.
fn data_outlives_a_write_over_its_tensor(site: &Site) {
    let z = site.vector(&[c(1.0, 2.0); 8]);
    let before = z.to_data();
    assert_equal(&(z * 2).values(), &[c(2.0, 4.0); 8]);
    assert_equal(&before.to_vec(), &[c(1.0, 2.0); 8]);
}
