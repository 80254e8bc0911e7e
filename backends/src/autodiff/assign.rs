//! The gradient of an assignment through a window.

use argand_ops::Window;
use argand_ops::expr::Kind;
use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::strategy::CheckpointStrategy;
use burn_core::backend::TensorMetadata;
use burn_core::backend::tensor::FloatTensor;

use super::map::{Rule, Step, inner};
use crate::fill::zeros;
use crate::{ComplexOps, MapSpec, Tensors};

pub(super) fn assign<B: ComplexOps, C: CheckpointStrategy>(
    tensor: FloatTensor<Autodiff<B, C>>,
    values: FloatTensor<Autodiff<B, C>>,
    window: Window,
) -> FloatTensor<Autodiff<B, C>> {
    let inputs = Tensors::<Autodiff<B, C>>::floats([tensor, values]);
    let step = Step::of(&inputs);
    let rule = step.tracked().map(|at| Assigned { window: window.clone(), tracked: at.to_vec() });
    let [tensor, values] = inner(inputs).into_floats().try_into().expect("two went in");
    step.record::<B, C, _>(B::complex_assign(tensor, values, window), rule)
}

#[derive(Clone, Debug)]
struct Assigned {
    window: Window,
    tracked: Vec<usize>,
}

impl<B: ComplexOps> Rule<B> for Assigned {
    fn gradients(self, gradient: FloatTensor<B>) -> Vec<FloatTensor<B>> {
        let Self { window, tracked } = self;
        let of_values = tracked.contains(&1).then(|| {
            let shown = MapSpec::through(window.clone(), gradient.dtype());
            B::complex_map(Tensors::floats([gradient.clone()]), shown).into_single()
        });
        let of_tensor = tracked.contains(&0).then(|| {
            let zeros = zeros::<B>(window.shape().to_vec(), Kind::Complex, &gradient);
            B::complex_assign(gradient, zeros, window)
        });
        of_tensor.into_iter().chain(of_values).collect()
    }
}
