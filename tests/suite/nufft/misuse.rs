//! Bad plans and bad inputs: each message names the op and the cause.

use burn::tensor::{DType, Tensor};
use burn_argand::{ComplexTensor, Error, Nufft, NufftOptions};

use super::case::{Case, finest};
use crate::misuse::assert_panics;
use crate::site::{INF, NAN, Site};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.is_half() {
        add!(tests, half_precision);
    } else {
        add!(tests, points_that_are_not_finite, tolerances_and_grids, shapes);
    }
}

fn half_precision(site: &Site) {
    let error = Nufft::try_new(site.real(&[0.5], [1, 1]), [4], NufftOptions::new().tolerance(0.1))
        .unwrap_err();
    assert!(
        matches!(error, Error::ToleranceTooFine { .. })
            && error.to_string().contains("cast them to f32")
    );
}

fn points_that_are_not_finite(site: &Site) {
    for (first, bad) in [(0, NAN), (600, INF), (999, -INF)] {
        let mut case = Case::uniform(site, [9, 6], 1000);
        (case.points[999][0], case.points[first][1]) = (bad, bad);
        let error = Nufft::try_new(case.angles(), case.modes, NufftOptions::new()).unwrap_err();
        assert!(matches!(error, Error::PointNotFinite { index, .. } if index == first), "{error}");
        assert_panics(
            || case.plan(NufftOptions::new()),
            &["Nufft::new", &format!("point {first} is not finite")],
        );
    }
}

fn tolerances_and_grids(site: &Site) {
    let points = |rank| Tensor::<2>::zeros([rank, 5], site.options());
    let error = Nufft::try_new(points(1), [8], NufftOptions::new().tolerance(finest(site) / 2.0))
        .unwrap_err();
    assert!(matches!(error, Error::ToleranceTooFine { .. }));
    assert!(error.to_string().contains(&format!("ask for {:e} or more", finest(site))), "{error}");
    for tolerance in [0.0, -1.0, NAN] {
        assert_panics(|| NufftOptions::new().tolerance(tolerance), &["tolerance", "above zero"]);
    }
    let too_large = [
        Nufft::try_new(points(1), [1 << 30], NufftOptions::new()).err(),
        Nufft::try_new(points(2), [usize::MAX; 2], NufftOptions::new()).err(),
        Nufft::try_new(points(3), [4096; 3], NufftOptions::new()).err(),
    ];
    assert!(too_large.iter().all(|error| matches!(error, Some(Error::GridTooLarge { .. }))));
    let message = too_large[2].as_ref().unwrap().to_string();
    assert!(
        message.contains("[8192, 8192, 8192]") && message.contains(site.table.name()),
        "{message}"
    );
}

fn shapes(site: &Site) {
    let (points, options) = (|shape| Tensor::<2>::zeros(shape, site.options()), NufftOptions::new);
    assert_panics(
        || Nufft::new(points([5, 2]), [9, 6], options()),
        &["Nufft::new", "[5, 2]", "a row for each axis"],
    );
    assert_panics(|| Nufft::new(points([4, 2]), [8; 4], options()), &["one, two or three axes"]);
    let weights = Tensor::ones([4], site.options());
    assert_panics(
        || Nufft::new(points([2, 5]), [9, 6], options().weights(weights.clone())),
        &["4 weights for 5 points"],
    );

    let plan = Nufft::new(points([2, 5]), [9, 6], options());
    let image = |shape| ComplexTensor::<3>::zeros(shape, site.options());
    assert_panics(|| plan.forward(image([1, 6, 9])), &["Nufft::forward", "[1, 6, 9]", "[9, 6]"]);
    assert_panics(|| plan.normal(image([9, 6, 1])), &["Nufft::normal", "[9, 6, 1]"]);
    assert_panics(
        || plan.adjoint(ComplexTensor::zeros([5, 1], site.options())),
        &["Nufft::adjoint", "[5, 1]", "[5]"],
    );
    if site.dtype == DType::F64 {
        assert_panics(
            || plan.forward(image([1, 9, 6]).cast(DType::F32)),
            &["Nufft::forward", "f64", "f32", "cast"],
        );
    }
}
