//! Bad plans and bad inputs: each message names the op and the cause.

use argand_backends::{GriddingSpec, dispatch};
use argand_ops::plan::nufft::Gridding;
use argand_ops::scalar::nufft::Width;
use burn::tensor::{DType, Int, Tensor, TensorData};
use burn_argand::{ComplexTensor, Error, Nufft, NufftOptions};

use super::case::{Case, finest};
use crate::misuse::assert_panics;
use crate::site::{INF, NAN, Site, Values};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.is_half() {
        add!(tests, half_precision);
    } else {
        add!(tests, points_that_are_not_finite, tolerances_and_grids, shapes);
        tests.add_thorough(true, "nufft::misuse::any_tables_are_safe", any_tables_are_safe);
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

/// A server checks only the sizes of what a client calls sorted points. The results are then arbitrary, but
/// nothing may crash, and compute-sanitizer must find no access outside a buffer.
fn any_tables_are_safe(site: &Site) {
    let gridding = Gridding::new(&[17, 6, 13], Width::for_tolerance(1e-5, 3), 700);
    let len = gridding.tables().iter().sum();
    let entry = |z: &num_complex::Complex64| {
        if z.im > 500.0 { u32::MAX - z.re.abs() as u32 } else { z.re.abs() as u32 }
    };
    let entries = TensorData::new(site.uniform(0, len, 800.0).iter().map(entry).collect(), [len]);
    let tables = Tensor::<1, Int>::from_data(entries, (&site.device, DType::U32)).into_dispatch();
    let coordinates: Vec<_> = site.uniform(1, 2100, 40.0).iter().map(|z| z.re).collect();
    let coordinates = site.real(&coordinates, [700, 3]).into_dispatch();
    for is_deterministic in [false, true] {
        let gridded = |spreads, values| {
            dispatch(
                GriddingSpec { gridding, spreads, is_deterministic },
                [values, coordinates.clone(), tables.clone()],
            )
        };
        let cells = gridded(true, Tensor::<2>::zeros([2, 1400], site.options()).into_dispatch());
        assert_eq!(Tensor::<2>::from_dispatch(gridded(false, cells.clone())).values().len(), 2800);
        assert_eq!(Tensor::<4>::from_dispatch(cells).values().len(), 4 * gridding.cells());
    }
}
