//! The gradients of reductions and scans. Each finds the gradient of its elements, and hands that
//! to the backward pass of the program that computed them. None divides by an element.

use argand_ops::expr::Kind::{Complex, Real};
use argand_ops::expr::{Program, Value};
use argand_ops::kernels::fold::Scan;
use argand_ops::{Fold, Window, inverse, nodes};
use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::strategy::CheckpointStrategy;
use burn_core::backend::tensor::{FloatTensor, IntTensor};
use burn_core::backend::{Backend, BackendTensor, TensorMetadata};

use super::index::elementwise;
use super::map::{Rule, Step, inner};
use super::pullback::Pullback;
use crate::extension::fill::zeros;
use crate::extension::views::shown;
use crate::{ComplexOps, GatherSpec, MapSpec, ReduceSpec, ScanSpec, Tensors, Update, stored_shape};

pub(super) fn reduce<B: ComplexOps, C: CheckpointStrategy>(
    inputs: Tensors<Autodiff<B, C>>,
    spec: ReduceSpec,
) -> Tensors<Autodiff<B, C>> {
    let step = Step::of(&inputs);
    let inputs = inner(inputs);
    let mut outputs = B::complex_reduce(inputs.clone(), spec.clone()).0.into_iter();
    let result = outputs.next().expect("a reduction has a result").float();
    let positions = outputs.next().map(BackendTensor::int);

    let rule = step.tracked().map(|tracked| {
        let pullback = Pullback::new(&inputs, tracked, &spec.map, |p, elements| {
            vec![(elements[0], of_element(p, elements[0], &spec))]
        });
        let saved = match (spec.fold, &positions) {
            _ if spec.map.shape.contains(&0) => Saved::Nothing,
            (_, Some(positions)) => Saved::Positions(positions.clone()),
            (Fold::Norm, _) => Saved::Result(result.clone()),
            (Fold::Product, _) => Saved::Inputs(inputs),
            _ => Saved::Nothing,
        };
        Reduced { pullback, spec, saved }
    });
    let result = BackendTensor::Float(step.record::<B, C, _>(result, rule));
    Tensors([result].into_iter().chain(positions.map(BackendTensor::Int)).collect())
}

/// The gradient of the element `z`, from the inputs that [`Reduced`] will give.
fn of_element(p: &mut Program, z: Value, spec: &ReduceSpec) -> Value {
    let divisor = spec.map.scalars.len();
    match spec.fold {
        Fold::Sum => p.input(spec.outputs()[0].0),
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

#[derive(Clone, Debug)]
struct Reduced<B: Backend> {
    pullback: Pullback<B>,
    spec: ReduceSpec,
    saved: Saved<B>,
}

#[derive(Clone, Debug)]
enum Saved<B: Backend> {
    Nothing,
    Result(FloatTensor<B>),
    Positions(IntTensor<B>),
    Inputs(Tensors<B>),
}

impl<B: ComplexOps> Rule<B> for Reduced<B> {
    fn gradients(self, gradient: FloatTensor<B>) -> Vec<FloatTensor<B>> {
        let Self { pullback, spec, saved } = self;
        // Products and extremes work on a matrix with a line in each row.
        let order = spec.line_order();
        let matrix = vec![spec.output_shape().iter().product(), spec.line_len()];
        let column = |gradient| B::reshape_floats(gradient, vec![matrix[0], 2]);
        let unturned = |rows: FloatTensor<B>| {
            let turned = Window::whole(&spec.map.shape).permuted(&order);
            let rows = B::reshape_floats(rows, stored_shape(turned.shape(), Complex).to_vec());
            if order.is_sorted() {
                return rows;
            }
            let back = Window::whole(turned.shape()).permuted(&inverse(&order));
            shown::<B>(rows, back, Complex)
        };

        let added = match saved {
            Saved::Nothing => vec![gradient],
            Saved::Result(norm) => vec![gradient, norm],
            Saved::Positions(positions) => {
                let positions = B::reshape_ints(positions, vec![matrix[0], 1]);
                vec![unturned(B::complex_scatter(
                    zeros::<B>(matrix.clone(), Complex, &gradient),
                    Tensors(vec![BackendTensor::Int(positions)]),
                    column(gradient),
                    GatherSpec { dim: 1, is_deterministic: false }.scatter(Update::Assign),
                ))]
            }
            Saved::Inputs(inputs) => {
                let stored = inputs.0.iter().map(TensorMetadata::shape);
                let turned = spec.map.widened().turned(stored, |all| all.permuted(&order));
                let factors = B::complex_map(inputs, turned).into_single();
                let factors = B::reshape_floats(factors, stored_shape(&matrix, Complex).to_vec());
                let map = MapSpec::copy(matrix.clone(), factors.dtype());
                let [before, after] =
                    [(false, factors.clone()), (true, factors)].map(|(reverse, z)| {
                        let scan = Scan { axis: 1, fold: Fold::Product, reverse, exclusive: true };
                        B::complex_scan(Tensors::floats([z]), ScanSpec { map: map.clone(), scan })
                    });
                let inputs = [before, after, column(gradient)];
                vec![unturned(elementwise::<B, 3>(inputs, |p, [before, after, g]| {
                    let others = times_or_zero(p, before, after);
                    nodes!(p, Mul(g, Conj(others)))
                }))]
            }
        };
        pullback.with_scalar(spec.divisor).run(added)
    }
}

/// `a * b`, which is zero if either is, even if the other has overflowed.
fn times_or_zero(p: &mut Program, a: Value, b: Value) -> Value {
    nodes!(p, Select(a, Select(b, Mul(a, b), Zero()), Zero()))
}

pub(super) fn scan<B: ComplexOps, C: CheckpointStrategy>(
    inputs: Tensors<Autodiff<B, C>>,
    spec: ScanSpec,
) -> FloatTensor<Autodiff<B, C>> {
    let step = Step::of(&inputs);
    let inputs = inner(inputs);
    let rule = step.tracked().map(|tracked| {
        assert!(!spec.scan.exclusive, "an exclusive scan has no gradient");
        let pullback = Pullback::new(&inputs, tracked, &spec.map, |p, elements| {
            let g = p.input(Complex);
            if spec.scan.fold == Fold::Sum {
                return vec![(elements[0], g)];
            }
            let (later, before) = (p.input(Complex), p.input(Complex));
            let (of_h, before) = (nodes!(p, Add(g, later)), nodes!(p, Conj(before)));
            let of_a = (elements[elements.len() - 1], times_or_zero(p, of_h, before));
            if spec.scan.fold == Fold::Affine {
                vec![(elements[0], of_h), of_a]
            } else {
                vec![of_a]
            }
        });
        let inputs = (spec.scan.fold != Fold::Sum).then(|| inputs.clone());
        Scanned { pullback, spec: spec.clone(), inputs }
    });
    step.record::<B, C, _>(B::complex_scan(inputs, spec), rule)
}

#[derive(Clone, Debug)]
struct Scanned<B: Backend> {
    pullback: Pullback<B>,
    spec: ScanSpec,
    /// A sum needs none.
    inputs: Option<Tensors<B>>,
}

/// A product is the recurrence `h[t] = a[t] h[t-1] + b[t]` too. The whole gradient of `h[t]` is its own,
/// `g[t]`, and `later[t] = conj(a[t+1]) (g[t+1] + later[t+1])`. That of `a[t]` is it times `conj(h[t-1])`.
impl<B: ComplexOps> Rule<B> for Scanned<B> {
    fn gradients(self, gradient: FloatTensor<B>) -> Vec<FloatTensor<B>> {
        let Self { pullback, spec: ScanSpec { map, scan }, inputs } = self;
        let (map, backward) = (map.widened(), Scan { reverse: !scan.reverse, ..scan });
        let Some(inputs) = inputs else {
            let spec = ScanSpec { map: MapSpec::copy(map.shape, map.dtype), scan: backward };
            return pullback.run(vec![B::complex_scan(Tensors::floats([gradient]), spec)]);
        };

        let (adjoint, read) = map
            .edited(|p, elements| {
                let (g, a) = (p.input(Complex), elements[elements.len() - 1]);
                vec![(nodes!(p, Mul(Conj(a), g)), Complex), (nodes!(p, Conj(a)), Complex)]
            })
            .pruned();
        let with_gradient = BackendTensor::Float(gradient.clone());
        let read = read.iter().map(|&at| inputs.0.get(at).unwrap_or(&with_gradient).clone());
        let how = Scan { fold: Fold::Affine, exclusive: true, ..backward };
        let later = B::complex_scan(Tensors(read.collect()), ScanSpec { map: adjoint, scan: how });
        drop(with_gradient);
        let before =
            B::complex_scan(inputs, ScanSpec { map, scan: Scan { exclusive: true, ..scan } });
        pullback.run(vec![gradient, later, before])
    }
}
