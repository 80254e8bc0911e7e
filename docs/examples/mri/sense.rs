//! SENSE (Pruessmann et al., 2001): the image whose products with the coil maps best fit the samples.

use anyhow::Result;
use burn::tensor::Tensor;
use burn_argand::{ComplexTensor, FftNorm, FftOptions, Nufft, NufftOptions};

use super::espirit;

/// Where a scan sampled k-space.
pub struct Trajectory {
    /// `[2, samples]`, in radians.
    pub points: Tensor<2>,
    /// The pixels of the image.
    pub size: [usize; 2],
}

pub struct Scan {
    /// Samples each coil's image as the scanner did, and applies the adjoint transform.
    normal: Box<dyn Fn(ComplexTensor<3>) -> ComplexTensor<3>>,
    /// The adjoint transform of each coil's samples, as `[coils, rows, columns]`.
    coil_images: ComplexTensor<3>,
    /// The k-space of each coil on a grid, from whose middle the maps are estimated.
    calibration: ComplexTensor<3>,
}

fn unitary() -> FftOptions {
    FftOptions::new().norm(FftNorm::Ortho)
}

fn to_kspace(images: ComplexTensor<3>) -> ComplexTensor<3> {
    images.ifftshift(&[1, 2]).fft2_with(unitary()).fftshift(&[1, 2])
}

fn to_images(kspace: ComplexTensor<3>) -> ComplexTensor<3> {
    kspace.ifftshift(&[1, 2]).ifft2_with(unitary()).fftshift(&[1, 2])
}

impl Scan {
    /// From `[coils, rows, columns]`, with zeros where nothing was sampled.
    pub fn on_grid(kspace: ComplexTensor<3>) -> Self {
        let mask = kspace.clone().sign().l2_norm(0).sign();
        Self {
            normal: Box::new(move |images| to_images(to_kspace(images) * mask.clone())),
            coil_images: to_images(kspace.clone()),
            calibration: kspace,
        }
    }

    /// From `[coils, samples]`.
    pub fn along(trajectory: &Trajectory, samples: ComplexTensor<2>) -> Result<Self> {
        let plan = |options| Nufft::try_new(trajectory.points.clone(), trajectory.size, options);
        let weights = plan(NufftOptions::new())?.density(20);
        let plan = plan(NufftOptions::new().weights(weights.clone()))?;
        let coil_images = plan.adjoint(samples * weights.unsqueeze::<2>());
        // The middle of k-space is sampled densely enough for each coil alone.
        let fitted =
            conjugate_gradients(|images| plan.normal(images), coil_images.clone(), 10, |_| ());
        Ok(Self {
            normal: Box::new(move |images| plan.normal(images)),
            coil_images,
            calibration: to_kspace(fitted),
        })
    }

    /// The root of the sum of the squares of the coils' images.
    pub fn combined_coils(&self) -> Tensor<2> {
        self.coil_images.clone().l2_norm(0).squeeze_dim(0)
    }

    /// Minimises the squared misfit plus `lambda` times the image's squared norm. `report` is told the
    /// relative residual after each step.
    pub fn reconstruct(
        &self,
        lambda: f64,
        iterations: usize,
        report: impl FnMut(f64),
    ) -> Result<ComplexTensor<2>> {
        let maps = espirit::coil_maps(self.calibration.clone())?;
        let combine = |images: ComplexTensor<3>| (maps.clone().conj() * images).sum_dim(0);
        let normal = |image: ComplexTensor<3>| {
            combine((self.normal)(maps.clone() * image.clone())) + image * lambda
        };
        let image =
            conjugate_gradients(normal, combine(self.coil_images.clone()), iterations, report);
        // The maps fade out at the edge of the object, where the solution makes up for that.
        Ok((image * maps.l2_norm(0)).squeeze_dim(0))
    }
}

/// Solves `operator(x) = right` for a Hermitian operator that has no negative eigenvalue.
fn conjugate_gradients(
    operator: impl Fn(ComplexTensor<3>) -> ComplexTensor<3>,
    right: ComplexTensor<3>,
    iterations: usize,
    mut report: impl FnMut(f64),
) -> ComplexTensor<3> {
    let dot = |a: &ComplexTensor<3>, b: &ComplexTensor<3>| {
        a.clone().vdot_all(b.clone()).into_scalar::<f64>().re
    };
    // Scanners' units differ widely, and squares of them may be out of range.
    let scale = right.clone().l2_norm_all().into_scalar::<f64>();
    let mut solution = right.zeros_like();
    let mut residual = (right / scale).eval();
    let (mut direction, mut square) = (residual.clone(), dot(&residual, &residual));
    for _ in 0..iterations {
        // Once it has converged, a further step would divide zero by zero.
        if square > 1e-24 {
            let product = operator(direction.clone()).eval();
            let step = square / dot(&direction, &product);
            solution = (solution + direction.clone() * step).eval();
            residual = (residual - product * step).eval();
            let earlier = core::mem::replace(&mut square, dot(&residual, &residual));
            direction = (residual.clone() + direction * (square / earlier)).eval();
        }
        report(square.sqrt());
    }
    solution * scale
}
