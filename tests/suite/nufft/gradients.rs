//! The gradients by the values, the points and the weights, against the derivatives of the exact sums.

use burn::tensor::Tensor;
use burn_argand::{ComplexTensor, Nufft, NufftOptions, OneLess, Rank};
use num_complex::Complex64;

use super::case::{Case, finest};
use crate::site::{Site, Values, assert_near, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(tests, by_one_point, two_axes, through_normal, of_nothing);
    tests.add_thorough(true, "nufft::gradients::three_axes", |site| {
        check(Case::uniform(site, [5, 4, 7], 20))
    });
}

fn by_one_point(site: &Site) {
    for (part, expected) in [(c(1.0, 0.0), 2.0), (c(0.0, 1.0), -1.0)] {
        let point = site.real(&[0.0], [1, 1]).autodiff().require_grad();
        // Only the point has autodiff.
        let image = site.complex(&[c(0.0, 0.0), c(0.0, 0.0), c(1.0, 2.0)], [1, 3]);
        let sample = Nufft::new(point.clone(), [3], NufftOptions::new()).forward(image);
        let gradient = point.grad(&(sample * part.conj()).real().backward()).unwrap();
        assert!((gradient.values()[0] - expected).norm() < 7.0 * finest(site));
    }
}

fn of_nothing(site: &Site) {
    for [batch, modes, count] in [[0, 3, 4], [2, 0, 4], [2, 3, 0]] {
        let points = Tensor::<2>::ones([1, count], site.options()).autodiff().require_grad();
        let image = ComplexTensor::ones([batch, modes], site.options()).autodiff().require_grad();
        let plan = Nufft::new(points.clone(), [modes], NufftOptions::new());
        let grads = plan.normal(image.clone()).sum().real().backward();
        assert_eq!(points.grad(&grads).unwrap().values(), vec![c(0.0, 0.0); count]);
        assert_eq!(image.grad(&grads).unwrap().values(), vec![c(0.0, 0.0); batch * modes]);
    }
}

fn two_axes(site: &Site) {
    check(Case::uniform(site, [9, 6], 40));
}

/// That of the real inner products of `samples` with the transforms of `images`.
fn by_points<const N: usize>(
    case: &Case<N>,
    images: &[Complex64],
    samples: &[Complex64],
) -> Vec<Complex64> {
    let count = case.points.len();
    let mut gradient = vec![c(0.0, 0.0); N * count];
    for (image, samples) in images.chunks(case.mode_count()).zip(samples.chunks(count)) {
        for (axis, row) in gradient.chunks_mut(count).enumerate() {
            let slopes: Vec<_> = image
                .iter()
                .enumerate()
                .map(|(mode, z)| z * c(0.0, -case.wavenumbers(mode)[axis]))
                .collect();
            (0..count).for_each(|point| {
                row[point] += (samples[point].conj() * case.sample(&slopes, point)).re
            });
        }
    }
    gradient
}

fn check<const N: usize, const D: usize>(case: Case<N>)
where
    Rank<N>: OneLess<D>,
{
    let (site, bound) = (&case.site, 3.0 * finest(&case.site));
    let (images, samples) =
        (site.uniform(1, 2 * case.mode_count(), 1.0), site.uniform(2, 2 * case.points.len(), 1.0));
    let points = case.angles().autodiff().require_grad();
    let plan = Nufft::new(points.clone(), case.modes, NufftOptions::new());
    let expected = by_points(&case, &images, &samples);

    let leaf = case.images(&images).autodiff().require_grad();
    let grads = (plan.forward(leaf.clone()) * case.samples(&samples).conj()).real().backward();
    let adjoints: Vec<_> =
        samples.chunks(case.points.len()).flat_map(|own| case.adjoint(own)).collect();
    assert_near(&leaf.grad(&grads).unwrap().values(), &adjoints, bound, "by the image");
    assert_near(&points.grad(&grads).unwrap().values(), &expected, bound, "type 2 by the points");

    let leaf = case.samples(&samples).autodiff().require_grad();
    let grads = (plan.adjoint(leaf.clone()) * case.images(&images).conj()).real().backward();
    let forwards: Vec<_> =
        images.chunks(case.mode_count()).flat_map(|own| case.forward(own)).collect();
    assert_near(&leaf.grad(&grads).unwrap().values(), &forwards, bound, "by the samples");
    assert_near(&points.grad(&grads).unwrap().values(), &expected, bound, "type 1 by the points");
}

/// The loss is the real inner product of `other` with `normal(image)`. Each plan is used twice.
fn through_normal(site: &Site) {
    let (case, bound) = (Case::uniform(site, [7], 30), 6.0 * finest(site));
    let [image, other] = [1, 2].map(|seed| site.uniform(seed, 7, 1.0));
    let weights: Vec<f64> = site.uniform(3, 30, 1.0).iter().map(|z| z.re.abs()).collect();
    let weighted = |image| {
        case.forward(image).iter().zip(&weights).map(|(z, weight)| z * weight).collect::<Vec<_>>()
    };
    let halves =
        [by_points(&case, &image, &weighted(&other)), by_points(&case, &other, &weighted(&image))];
    let by_points: Vec<_> = halves[0].iter().zip(&halves[1]).map(|(a, b)| a + b).collect();
    let products = case.forward(&image).into_iter().zip(case.forward(&other));
    let by_weights: Vec<_> = products.map(|(a, b)| c((a * b.conj()).re, 0.0)).collect();

    for [learns_points, learns_weights] in [[false, false], [true, false], [false, true]] {
        let points = case.angles().autodiff().set_require_grad(learns_points);
        let factors: Tensor<1> =
            site.real(&weights, [30]).autodiff().set_require_grad(learns_weights);
        let plan = Nufft::new(points.clone(), [7], NufftOptions::new().weights(factors.clone()));
        for _ in 0..2 {
            let leaf = case.images(&image).autodiff().require_grad();
            let grads = (plan.normal(leaf.clone()) * case.images(&other).conj()).real().backward();
            assert_near(
                &leaf.grad(&grads).unwrap().values(),
                &case.adjoint(&weighted(&other)),
                bound,
                "by the image",
            );
            if learns_points {
                assert_near(
                    &points.grad(&grads).unwrap().values(),
                    &by_points,
                    bound,
                    "by the points",
                );
            }
            if learns_weights {
                assert_near(
                    &factors.grad(&grads).unwrap().values(),
                    &by_weights,
                    bound,
                    "by the weights",
                );
            }
        }
    }
}
