//! The gradients of non-uniform FFTs, which are such transforms too.

use argand_ops::expr::Kind::{Complex, Real};
use argand_ops::expr::Program;
use argand_ops::{Fold, nodes};
use burn_core::backend::BackendTensor::{Float, Int};
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{BackendTensor, TensorMetadata};
use burn_core::tensor::TensorData;

use super::vjp::{Differentiate, Vjp};
use crate::extension::apply;
use crate::{
    CatSpec, ComplexOps, GriddingSpec, MapSpec, NufftSpec, ReduceSpec, SortPointsSpec, Tensors,
};

impl Differentiate for SortPointsSpec {}

impl Differentiate for GriddingSpec {}

impl Differentiate for NufftSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, tracked: &[usize]) -> Vjp<B> {
        let (points, spreads) = (inputs.0[1..].to_vec(), self.gridding.spreads);
        let wants_values = tracked.contains(&0);
        let saved = tracked.contains(&3).then(|| inputs.0[0].clone().float());
        Vjp::single(inputs.run(self.clone()), move |gradient| {
            let by_points = saved.map(|values| {
                let sides =
                    if spreads { [gradient.clone(), values] } else { [values, gradient.clone()] };
                self.gradient_by_points::<B>(sides, &points)
            });
            let by_values =
                wants_values.then(|| self.directed(!spreads).of::<B>(gradient, &points));
            by_values.into_iter().chain(by_points).collect()
        })
    }
}

impl NufftSpec {
    fn of<B: ComplexOps>(
        self,
        values: FloatTensor<B>,
        points: &[BackendTensor<B>],
    ) -> FloatTensor<B> {
        Tensors([&[Float(values)], points].concat()).run(self).into_single()
    }

    /// That of the real inner product of `samples` with the transform of `image`.
    ///
    /// The derivative along an axis is the transform of `-i k image`. Differentiating the taps instead would
    /// lose digits.
    fn gradient_by_points<B: ComplexOps>(
        &self,
        [image, samples]: [FloatTensor<B>; 2],
        points: &[BackendTensor<B>],
    ) -> FloatTensor<B> {
        let (forward, dtype) = (self.directed(false), image.dtype());
        let [image_shape, samples_shape] = forward.gridding.shapes(image.shape()[0], &self.modes);
        let [mut scaled, mut product] = [(); 2].map(|()| Program::default());
        let (f, k) = (scaled.input(Complex), scaled.input(Real));
        let value = nodes!(scaled, MulReal(f, k));
        scaled.output(value, Complex);
        let (c, slope) = (product.input(Complex), product.input(Complex));
        let value = nodes!(product, Imag(Mul(Conj(c), slope)));
        product.output(value, Real);
        let scale = MapSpec::new(scaled, image_shape, dtype);
        let sum = ReduceSpec::new(MapSpec::new(product, samples_shape, dtype), vec![0], Fold::Sum);

        let along = |(axis, &modes): (usize, &usize)| {
            let mut shape = vec![1; 1 + self.modes.len()];
            shape[1 + axis] = modes;
            let wavenumbers: Vec<i32> = (-(modes as i32 / 2)..).take(modes).collect();
            let wavenumbers =
                B::int_from_data(TensorData::new(wavenumbers, shape), &image.device());
            let scaled =
                Tensors::<B>(vec![Float(image.clone()), Int(wavenumbers)]).run(scale.clone());
            apply::<B>(
                sum.clone(),
                [samples.clone(), forward.clone().of::<B>(scaled.into_single(), points)],
            )
        };
        apply::<B>(
            CatSpec::new(0, Real, self.modes.len()),
            self.modes.iter().enumerate().map(along),
        )
    }
}
