//! The gradients of reductions and scans. Each finds the gradient of its elements, and hands that
//! to the backward pass of the program that computed them. None divides by an element.

use argand_ops::expr::Kind::{Complex, Real};
use argand_ops::expr::{Program, Value};
use argand_ops::plan::Scan;
use argand_ops::{Fold, Window, inverse, nodes};
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, BackendTensor, TensorMetadata};

use super::index::indexed;
use super::map::elementwise;
use super::pullback::Pullback;
use super::vjp::{Differentiate, Vjp};
use crate::call::{MapSpec, ReduceSpec, ScanSpec};
use crate::extension::{apply, reshaped, shown, zeros};
use crate::{
    ComplexOps, IndexCheck, ReshapeSpec, ScatterChoice, ScatterSpec, Tensors, Update, stored_shape,
};

impl Differentiate for ReduceSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, tracked: &[usize]) -> Vjp<B> {
        let outputs = inputs.clone().run(self.clone());
        let pullback = Pullback::new(&inputs, tracked, &self.map, |p, elements| {
            vec![(elements[0], of_element(p, elements[0], &self))]
        });
        let saved = match (self.fold, &outputs.0[..]) {
            _ if self.map.shape.contains(&0) => Saved::Nothing,
            (_, [_, positions]) => Saved::Positions(positions.clone()),
            (Fold::Norm, [norm]) => Saved::Norm(norm.clone().float()),
            (Fold::Product, _) => Saved::Inputs(inputs),
            _ => Saved::Nothing,
        };
        Vjp::single(outputs, move |gradient| {
            pullback.with_scalar(self.divisor).run(saved.seeds(&self, gradient))
        })
    }
}

/// The gradient of the element `z`, from the inputs that [`Saved::seeds`] gives.
fn of_element(p: &mut Program, z: Value, spec: &ReduceSpec) -> Value {
    let divisor = spec.map.scalars.len();
    match spec.fold {
        Fold::Sum => p.input(spec.output_types()[0].0),
        Fold::Mean => {
            let (g, divisor) = (p.input(Complex), p.scalar(divisor));
            nodes!(p, DivReal(g, divisor))
        }
        Fold::Squares => {
            let (g, divisor) = (p.input(Real), p.scalar(divisor));
            nodes!(p, MulReal(z, DivReal(Add(g, g), divisor)))
        }
        Fold::Norm => {
            let (g, norm, divisor) = (p.input(Real), p.input(Real), p.scalar(divisor));
            nodes!(p, Select(norm, MulReal(DivReal(z, norm), DivReal(g, divisor)), Zero()))
        }
        _ => p.input(Complex),
    }
}

/// What the gradient of a reduction needs of the forward pass.
enum Saved<B: Backend> {
    Nothing,
    Norm(FloatTensor<B>),
    Positions(BackendTensor<B>),
    Inputs(Tensors<B>),
}

impl<B: ComplexOps> Saved<B> {
    fn seeds(self, spec: &ReduceSpec, gradient: FloatTensor<B>) -> Vec<FloatTensor<B>> {
        // Products and extremes work on a matrix with a line in each row.
        let order = spec.line_order();
        let matrix = vec![spec.output_shape().iter().product(), spec.line_len()];
        let column = |gradient| reshaped::<B>(gradient, &[matrix[0], 2]);
        let unturned = |rows: FloatTensor<B>| {
            let turned = Window::whole(&spec.map.shape).permuted(&order);
            let rows = reshaped::<B>(rows, &stored_shape(turned.shape(), Complex));
            if order.is_sorted() {
                return rows;
            }
            let back = Window::whole(turned.shape()).permuted(&inverse(&order));
            shown::<B>(rows, back, Complex)
        };

        match self {
            Saved::Nothing => vec![gradient],
            Saved::Norm(norm) => vec![gradient, norm],
            Saved::Positions(positions) => {
                let positions = Tensors(vec![positions]).run(ReshapeSpec(vec![matrix[0], 1]));
                let slots = zeros::<B>(matrix.clone(), Complex, &gradient);
                let assign = ScatterSpec {
                    dim: 1,
                    update: Update::Assign,
                    choice: ScatterChoice::Fastest,
                    check: IndexCheck::None,
                };
                vec![unturned(indexed(assign, [slots, column(gradient)], &positions))]
            }
            Saved::Inputs(inputs) => {
                let stored = inputs.0.iter().map(TensorMetadata::shape);
                let turned = spec.map.widened().turned(stored, |all| all.permuted(&order));
                let factors = inputs.run(turned).into_single();
                let factors = reshaped::<B>(factors, &stored_shape(&matrix, Complex));
                let map = MapSpec::copy(matrix.clone(), factors.dtype());
                let [before, after] =
                    [(false, factors.clone()), (true, factors)].map(|(reverse, z)| {
                        let scan = Scan { axis: 1, fold: Fold::Product, reverse, exclusive: true };
                        apply::<B>(ScanSpec { map: map.clone(), scan }, [z])
                    });
                let inputs = [before, after, column(gradient)];
                vec![unturned(elementwise::<B, 3>(inputs, |p, [before, after, g]| {
                    let others = times_or_zero(p, before, after);
                    nodes!(p, Mul(g, Conj(others)))
                }))]
            }
        }
    }
}

/// `a * b`, which is zero if either is, even if the other has overflowed.
fn times_or_zero(p: &mut Program, a: Value, b: Value) -> Value {
    nodes!(p, Select(a, Select(b, Mul(a, b), Zero()), Zero()))
}

/// A product is the recurrence `h[t] = a[t] h[t-1] + b[t]` too. The whole gradient of `h[t]` is its own,
/// `g[t]`, and `later[t] = conj(a[t+1]) (g[t+1] + later[t+1])`. That of `a[t]` is it times `conj(h[t-1])`.
impl Differentiate for ScanSpec {
    fn vjp<B: ComplexOps>(self, inputs: Tensors<B>, tracked: &[usize]) -> Vjp<B> {
        let (map, scan) = (self.map.widened(), self.scan);
        assert!(!scan.exclusive, "an exclusive scan has no gradient");
        let pullback = Pullback::new(&inputs, tracked, &self.map, |p, elements| {
            let g = p.input(Complex);
            if scan.fold == Fold::Sum {
                return vec![(elements[0], g)];
            }
            let (later, before) = (p.input(Complex), p.input(Complex));
            let (of_h, before) = (nodes!(p, Add(g, later)), nodes!(p, Conj(before)));
            let of_a = (elements[elements.len() - 1], times_or_zero(p, of_h, before));
            if scan.fold == Fold::Affine { vec![(elements[0], of_h), of_a] } else { vec![of_a] }
        });
        let backward = Scan { reverse: !scan.reverse, ..scan };
        if scan.fold == Fold::Sum {
            let sums = Self { map: MapSpec::copy(map.shape, map.dtype), scan: backward };
            return Vjp::single(inputs.run(self), |g| pullback.run(vec![apply::<B>(sums, [g])]));
        }
        Vjp::single(inputs.clone().run(self), move |gradient| {
            let (adjoint, read) = map
                .edited(|p, elements| {
                    let (g, a) = (p.input(Complex), elements[elements.len() - 1]);
                    vec![(nodes!(p, Mul(Conj(a), g)), Complex), (nodes!(p, Conj(a)), Complex)]
                })
                .pruned();
            let input = |&at: &usize| {
                inputs.0.get(at).cloned().unwrap_or_else(|| BackendTensor::Float(gradient.clone()))
            };
            let how = Scan { fold: Fold::Affine, exclusive: true, ..backward };
            let later =
                Tensors(read.iter().map(input).collect()).run(Self { map: adjoint, scan: how });
            let before = inputs.run(Self { map, scan: Scan { exclusive: true, ..scan } });
            pullback.run(vec![gradient, later.into_single(), before.into_single()])
        })
    }
}
