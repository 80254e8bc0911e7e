//! The gradients of Fourier transforms and of frames. Each op is linear, so they are its adjoint.

use argand_ops::Window;
use argand_ops::expr::Program;
use burn_core::backend::TensorMetadata;

use super::pullback::{GradientTarget, Pullback, placed};
use super::vjp::{Differentiate, Vjp};
use crate::call::{FftSpec, FilterSpec, MapSpec};
use crate::extension::apply;
use crate::{ComplexOps, FramesSpec, OverlapAddSpec, Tensors, element_shape};

impl Differentiate for FftSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, tracked: &[usize]) -> Vjp<B> {
        let (map, kind) = (&self.map, self.input_kind());
        let is_copy = *map.program == Program::copy(kind) && map.windows[0].is_none();
        let seed = |p: &mut Program, elements: &[_]| vec![(elements[0], p.input(kind))];
        let pullback = (!is_copy).then(|| Pullback::new(&inputs, tracked, map, seed));
        Vjp::single(inputs.run(self.clone()), move |gradient| {
            let steps =
                self.steps().map(|(transform, shape)| transform.adjoint(shape[transform.axis]));
            let mut transforms: Vec<_> = steps.collect();
            transforms.reverse();
            let map = MapSpec::new(
                Program::copy(self.output_kind()),
                self.output_shape(),
                self.map.dtype,
            );
            let map = if is_copy { map } else { map.widened() };
            let found = apply::<B>(Self { map, transforms }, [gradient]);

            // Elements that were cut off have no gradient.
            let (shape, kept) = (self.map.shape, element_shape(&found.shape(), kind));
            let kept = kept.into_iter().enumerate();
            let window =
                kept.fold(Window::whole(&shape), |all, (axis, len)| all.sliced(axis, 0..len, 1));
            let found = placed::<B>(found, &GradientTarget { shape, kind, window: Some(window) });
            match pullback {
                Some(pullback) => pullback.run(vec![found]),
                None => vec![found],
            }
        })
    }
}

impl Differentiate for FilterSpec {}

impl Differentiate for FramesSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, _: &[usize]) -> Vjp<B> {
        let adjoint = OverlapAddSpec { hop: self.hop, len: inputs.0[0].shape()[1] };
        Vjp::single(inputs.run(self), |gradient| vec![apply::<B>(adjoint, [gradient])])
    }
}

impl Differentiate for OverlapAddSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, _: &[usize]) -> Vjp<B> {
        let adjoint = FramesSpec { hop: self.hop, size: inputs.0[0].shape()[2] };
        Vjp::single(inputs.run(self), |gradient| vec![apply::<B>(adjoint, [gradient])])
    }
}
