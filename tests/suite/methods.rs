//! Small methods whose results follow from exact identities.

use core::f64::consts::{PI, TAU};

use burn::tensor::{DType, Distribution};
use burn_argand::{ComplexTensor, NumericTensorExt, Order, einsum};

use crate::site::{INF, NAN, Site, Values, assert_equal, assert_near, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        add!(
            tests,
            conjugate_gradients,
            truth,
            masks_that_select_all_or_nothing,
            gradients_can_be_replaced
        );
        add!(
            tests,
            tensors_like_others,
            a_long_ramp_is_unwrapped,
            correlations_at_both_ends,
            running_extremes
        );
    }
}

/// Three eigenvalues take three steps.
fn conjugate_gradients(site: &Site) {
    let (scales, b) = (site.real(&[1.0, 2.0, 4.0], [3]), site.uniform(0, 6, 1.0));
    let mut residual = site.complex(&b, [2, 3]);
    let (mut x, mut direction) = (residual.zeros_like(), residual.clone());
    for _ in 0..3 {
        let image = einsum!("ij,j->ij", &direction, &scales);
        let before = residual.clone().vdot_all(&residual);
        let step = &before / direction.clone().vdot_all(&image);
        x += &step * &direction;
        residual -= step * &image;
        direction = &residual + residual.clone().l2_norm_all().square() / before * direction;
    }
    let expected: Vec<_> =
        b.iter().enumerate().map(|(at, z)| z / f64::from(1 << (at % 3))).collect();
    assert_near(&x.values(), &expected, 1e-6, "the solution");
}

fn truth(site: &Site) {
    let (zero, one) = (c(0.0, -0.0), c(1.0, 0.0));
    let z = || site.complex(&[zero, zero, c(0.0, 1e-30), zero, c(NAN, 0.0), one], [3, 2]);
    assert_equal(&z().any_dim(1).values(), &[zero, one, one]);
    assert_equal(&z().all_dim(1).values(), &[zero, zero, one]);
    let wholes = [z().any(), z().all(), z().contains_nan(), z().narrow(0, 0, 2).contains_nan()];
    assert_equal(&wholes.map(Values::values).concat(), &[one, zero, one, zero]);
}

fn masks_that_select_all_or_nothing(site: &Site) {
    let values = [c(INF, NAN), c(-0.0, 1.0), c(2.0, 3.0)];
    let (z, all) = (site.vector(&values), site.vector(&[c(NAN, 0.0); 3]).is_nan());
    assert_equal(&z.clone().mask_select(all.clone()).values(), &values);
    assert_eq!(z.mask_select(all.bool_not()).dims(), [0]);
    assert_eq!(site.vector(&[]).mask_select(site.vector(&[]).is_nan()).dims(), [0]);
}

fn gradients_can_be_replaced(site: &Site) {
    let z = site.vector(&[c(3.0, 4.0)]).autodiff().set_require_grad(true);
    assert!((&z * 2).is_tracked() && !z.clone().without_autodiff().is_tracked());
    let mut grads = z.clone().abs_square().backward();
    let clipped = z.grad(&grads).unwrap().sign();
    z.grad_replace(&mut grads, clipped);
    site.assert_close(&z.grad(&grads).unwrap().values(), &[c(0.6, 0.8)], 1.0);
}

fn tensors_like_others(site: &Site) {
    let mut z = site.complex(&[c(1.0, 2.0); 2], [1, 2]);
    assert_equal(&z.random_like(Distribution::Uniform(3.0, 3.0)).values(), &[c(3.0, 3.0); 2]);
    z.inplace(ComplexTensor::conj);
    assert_eq!(z.extract().try_into_vec_as::<f64>().unwrap(), [c(1.0, -2.0); 2]);
    assert_eq!(z.empty_like().dims(), [0, 0]);
}

/// A sum of the steps would drift, where a count of whole turns does not.
fn a_long_ramp_is_unwrapped(site: &Site) {
    let ramp: Vec<_> = (0..20_000).map(|at| c(-2.9 * f64::from(at), 0.0)).collect();
    let z: Vec<_> = ramp.iter().map(|phase| (phase * c(0.0, 1.0)).exp()).collect();
    site.assert_close(&site.vector(&z).unwrap_phase(0).values(), &ramp, 2.0);

    // As in NumPy, a step of exactly half a turn stays.
    let phases = site.real(&[0.0, PI, 0.0, -PI, 2.0 * TAU - PI], [5]).unwrap_phase(0);
    site.assert_close(&phases.values(), &[0.0, PI, 0.0, -PI, -PI].map(|x| c(x, 0.0)), 4.0);
}

fn correlations_at_both_ends(site: &Site) {
    let row = [c(1.0, 0.0), c(0.0, 1.0), c(-1.0, -1.0)];
    let rows = [row.map(|z| z * 1e30), row.map(|z| z * c(0.0, 1e-30))].concat();
    let expected = [c(1.0, 0.0), c(0.0, -1.0), c(0.0, 1.0), c(1.0, 0.0)];
    site.assert_close(&site.complex(&rows, [2, 3]).corrcoef(1).values(), &expected, 2.0);
    assert_equal(&site.complex(&[c(0.1, 0.7); 7], [1, 7]).cov(1, 1).values(), &[c(0.0, 0.0)]);
}

fn running_extremes(site: &Site) {
    let values = site.uniform(0, 37, 1.0);
    let mut greatest = c(0.0, 0.0);
    let keep = |&z: &num_complex::Complex64| {
        greatest = if z.norm() >= greatest.norm() { z } else { greatest };
        greatest
    };
    assert_equal(
        &site.vector(&values).cummax(0, Order::Magnitude).values(),
        &values.iter().map(keep).collect::<Vec<_>>(),
    );
}
