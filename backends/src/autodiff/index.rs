//! The gradients of gather and scatter.

use argand_ops::expr::Kind;
use argand_ops::nodes;
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, TensorMetadata};
use burn_core::tensor::DType;

use super::map::elementwise;
use super::vjp::{Differentiate, Vjp};
use crate::call::{Call, GatherSpec, MapSpec, ScatterSpec};
use crate::extension::{apply, zeros};
use crate::{
    ArgsortSpec, CheckIndicesSpec, ComplexOps, IndexCheck, ScatterChoice, ScatterPrefixSpec,
    SortIndicesSpec, Tensors, Update, element_shape, wide,
};

impl Differentiate for GatherSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, _: &[usize]) -> Vjp<B> {
        let choice = if self.is_deterministic {
            ScatterChoice::Deterministic
        } else {
            ScatterChoice::Fastest
        };
        let adjoint =
            ScatterSpec { dim: self.dim, update: Update::Add, choice, check: IndexCheck::None };
        let (shape, indices) = (inputs.0[0].shape(), Tensors(inputs.0[1..].to_vec()));
        Vjp::single(inputs.run(self), move |gradient| {
            let zeros = zeros::<B>(element_shape(&shape, Kind::Complex), Kind::Complex, &gradient);
            vec![indexed(adjoint, [zeros, gradient], &indices)]
        })
    }
}

impl Differentiate for ScatterSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, tracked: &[usize]) -> Vjp<B> {
        let saved = |at: usize, is_needed: bool| is_needed.then(|| inputs.0[at].clone().float());
        let tensor = saved(0, !matches!(self.update, Update::Add | Update::Assign));
        let values = saved(1, self.update != Update::Add);
        let indices = Tensors(inputs.0[2..].to_vec());
        let outputs = inputs.run(self.clone());
        let saved = match (self.update, tensor, values) {
            (Update::Mul, Some(tensor), Some(values)) => Saved::Product { tensor, values },
            (_, tensor, Some(values)) => {
                Saved::Winner { tensor, values, output: outputs.0[0].clone().float() }
            }
            _ => Saved::Sum,
        };
        let choice = if self.choice.is_deterministic() {
            ScatterChoice::Deterministic
        } else {
            ScatterChoice::Fastest
        };
        let (scattered, tracked) = (Scattered { indices, dim: self.dim, choice }, tracked.to_vec());
        Vjp::single(outputs, move |gradient| {
            let of_values =
                tracked.contains(&1).then(|| scattered.of_values(saved.clone(), gradient.clone()));
            let of_tensor = tracked.contains(&0).then(|| scattered.of_tensor(saved, gradient));
            of_tensor.into_iter().chain(of_values).collect()
        })
    }
}

impl Differentiate for ScatterPrefixSpec {}
impl Differentiate for CheckIndicesSpec {}
impl Differentiate for SortIndicesSpec {}

impl Differentiate for ArgsortSpec {}

/// Runs a primitive whose `indices` follow its `floats`.
pub(super) fn indexed<B: ComplexOps>(
    call: impl Into<Call>,
    floats: impl IntoIterator<Item = FloatTensor<B>>,
    indices: &Tensors<B>,
) -> FloatTensor<B> {
    let mut inputs = Tensors::floats(floats);
    inputs.0.extend_from_slice(&indices.0);
    inputs.run(call).into_single()
}

/// How a slot's gradient is shared out, and what that needs of the forward pass.
#[derive(Clone)]
enum Saved<B: Backend> {
    Sum,
    Product {
        tensor: FloatTensor<B>,
        values: FloatTensor<B>,
    },
    /// The first value that equals the result takes all. The slot's own, if it competed, is first.
    Winner {
        tensor: Option<FloatTensor<B>>,
        values: FloatTensor<B>,
        output: FloatTensor<B>,
    },
}

/// The indices of a scatter.
struct Scattered<B: Backend> {
    indices: Tensors<B>,
    dim: usize,
    choice: ScatterChoice,
}

impl<B: ComplexOps> Scattered<B> {
    fn of_tensor(&self, saved: Saved<B>, gradient: FloatTensor<B>) -> FloatTensor<B> {
        match saved {
            Saved::Sum => gradient,
            Saved::Product { values, .. } => self.scatter(gradient, conj::<B>(values), Update::Mul),
            Saved::Winner { tensor: None, values, .. } => {
                self.scatter(gradient, zeros_like::<B>(&values), Update::Assign)
            }
            Saved::Winner { tensor: Some(tensor), output, .. } => {
                elementwise::<B, 3>([tensor, output, gradient], |p, [held, result, g]| {
                    nodes!(p, Select(Alike(held, result), g, Zero()))
                })
            }
        }
    }

    fn of_values(&self, saved: Saved<B>, gradient: FloatTensor<B>) -> FloatTensor<B> {
        match saved {
            Saved::Sum => self.gather(gradient),
            // The product of the other factors, from those before and those after. Dividing the
            // whole product by each factor would fail at zeros, and wherever it underflows.
            Saved::Product { tensor, values } => {
                let precision = gradient.dtype();
                let [tensor, values, gradient] =
                    [tensor, values, gradient].map(|z| cast::<B>(z, wide(precision)));
                let before = self.prefix(tensor, values.clone(), Update::Mul, false);
                let after = self.prefix(gradient, conj::<B>(values), Update::Mul, true);
                let others = elementwise::<B, 2>([before, after], |p, [before, after]| {
                    nodes!(p, Mul(Conj(before), after))
                });
                cast::<B>(others, precision)
            }
            Saved::Winner { tensor, values, output } => {
                let alike = |a, b| elementwise::<B, 2>([a, b], |p, [a, b]| nodes!(p, Alike(a, b)));
                let matches = alike(values, self.gather(output.clone()));
                let held_matches = match tensor {
                    Some(tensor) => alike(tensor, output),
                    None => zeros_like::<B>(&output),
                };
                let earlier = self.prefix(held_matches, matches.clone(), Update::Add, false);
                elementwise::<B, 3>(
                    [matches, earlier, self.gather(gradient)],
                    |p, [matches, earlier, g]| {
                        nodes!(p, Select(earlier, Zero(), Select(matches, g, Zero())))
                    },
                )
            }
        }
    }

    fn gather(&self, tensor: FloatTensor<B>) -> FloatTensor<B> {
        indexed(
            GatherSpec { dim: self.dim, is_deterministic: false, check: IndexCheck::None },
            [tensor],
            &self.indices,
        )
    }

    fn scatter(
        &self,
        slots: FloatTensor<B>,
        values: FloatTensor<B>,
        update: Update,
    ) -> FloatTensor<B> {
        indexed(self.spec(update), [slots, values], &self.indices)
    }

    fn prefix(
        &self,
        slots: FloatTensor<B>,
        values: FloatTensor<B>,
        update: Update,
        reverse: bool,
    ) -> FloatTensor<B> {
        let spec = ScatterPrefixSpec { scatter: self.spec(update), reverse };
        indexed(spec, [slots, values], &Tensors(self.indices.0[..1].to_vec()))
    }

    fn spec(&self, update: Update) -> ScatterSpec {
        ScatterSpec { dim: self.dim, update, choice: self.choice, check: IndexCheck::None }
    }
}

fn cast<B: ComplexOps>(tensor: FloatTensor<B>, precision: DType) -> FloatTensor<B> {
    if tensor.dtype() == precision {
        return tensor;
    }
    apply::<B>(MapSpec::copy(element_shape(&tensor.shape(), Kind::Complex), precision), [tensor])
}

fn conj<B: ComplexOps>(tensor: FloatTensor<B>) -> FloatTensor<B> {
    elementwise::<B, 1>([tensor], |p, [z]| nodes!(p, Conj(z)))
}

fn zeros_like<B: ComplexOps>(tensor: &FloatTensor<B>) -> FloatTensor<B> {
    zeros::<B>(element_shape(&tensor.shape(), Kind::Complex), Kind::Complex, tensor)
}
