//! Elementwise expressions that wait to be evaluated, so that they run as one kernel.

mod lowering;

use std::sync::{Arc, Mutex, MutexGuard};

use argand_backends::{ComplexOps, element_shape};
use argand_ops::expr::{Kind, Op};
use burn_core::backend::{Dispatch, DispatchTensor, TensorMetadata};
use burn_core::tensor::{Bool, Device, Tensor};
use num_complex::Complex64;

use crate::check::{self, Placement};
use lowering::Lowering;

/// A tensor of any rank, stored or still to be computed. Clones share one evaluation.
#[derive(Clone, Debug)]
pub struct Pending(Arc<Node>);

#[derive(Debug)]
struct Node {
    shape: Vec<usize>,
    placement: Placement,
    /// A thread that holds this locks only the states of the node's operands, so none deadlock.
    state: Mutex<State>,
}

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "every node that is evaluated ends up stored")]
enum State {
    /// A node never leaves this state.
    Stored(DispatchTensor, Kind),
    Apply(Op, Vec<Term>),
}

/// An operand of an op.
#[derive(Clone, Debug)]
pub enum Term {
    Tensor(Pending),
    Scalar(Complex64),
}

impl Term {
    fn tensor(&self) -> Option<&Pending> {
        match self {
            Self::Tensor(tensor) => Some(tensor),
            Self::Scalar(_) => None,
        }
    }
}

impl From<Pending> for Term {
    fn from(tensor: Pending) -> Self {
        Self::Tensor(tensor)
    }
}

impl Pending {
    /// Takes a Burn tensor as the storage of real or complex elements.
    #[track_caller]
    pub(crate) fn stored<const D: usize>(
        name: &'static str,
        tensor: Tensor<D>,
        kind: Kind,
    ) -> Self {
        let placement = check::or_panic(Placement::new(name, tensor.device(), tensor.dtype()));
        let shape = element_shape(&tensor.dims(), kind);
        Self::new(shape, placement, State::Stored(tensor.into_dispatch(), kind))
    }

    /// Takes integers or booleans on `device` as real elements, to be read in the precision that
    /// `self` is computed in. The op that they meet in checks the device.
    pub(crate) fn companion(&self, device: Device, tensor: DispatchTensor) -> Self {
        let placement = Placement { device, ..self.placement().clone() };
        Self::new(tensor.shape().to_vec(), placement, State::Stored(tensor, Kind::Real))
    }

    /// Checks the operands of `op`, one of which at least is a tensor. Errors call it `name`.
    #[track_caller]
    pub(crate) fn apply(name: &'static str, op: Op, terms: Vec<Term>) -> Self {
        let mut tensors = terms.iter().filter_map(Term::tensor);
        let first = tensors.next().expect("an op has a tensor operand");
        let (mut shape, mut placement) = (first.shape().to_vec(), first.placement());
        for other in tensors {
            shape = check::broadcast(name, &shape, other.shape());
            placement = placement.joined(name, other.placement());
        }
        let placement = placement.clone();

        // Otherwise each of its elements would be computed again for every place it goes to.
        for tensor in terms.iter().filter_map(Term::tensor) {
            if tensor.shape() != shape && Lowering::of([tensor]).cost() > 0 {
                tensor.force();
            }
        }
        let result = Self::new(shape, placement, State::Apply(op, terms));
        while Lowering::of([&result]).is_too_large() {
            result.force_largest_operand();
        }
        result
    }

    /// Applies an op of one operand, which cannot fail.
    pub(crate) fn then(self, op: Op) -> Self {
        Self::apply("map", op, vec![self.into()])
    }

    pub(crate) fn shape(&self) -> &[usize] {
        &self.0.shape
    }

    pub(crate) fn placement(&self) -> &Placement {
        &self.0.placement
    }

    /// The stored tensor, if there is one yet.
    pub(crate) fn peek(&self) -> Option<DispatchTensor> {
        match &*self.state() {
            State::Stored(tensor, _) => Some(tensor.clone()),
            State::Apply(..) => None,
        }
    }

    /// Evaluates a complex result, for this handle and for its clones.
    pub(crate) fn force(&self) {
        let mut state = self.state();
        if let State::Apply(op, terms) = &mut *state {
            // Moving the operands out lets the launch write over those that nothing else holds.
            let moved = State::Apply(*op, core::mem::take(terms));
            let root = Self::new(self.0.shape.clone(), self.0.placement.clone(), moved);
            let (inputs, spec) = Lowering::launch([root], Kind::Complex);
            let result = Dispatch::complex_map(inputs, spec).into_single();
            *state = State::Stored(result, Kind::Complex);
        }
    }

    /// The interleaved storage of a complex result.
    pub(crate) fn into_stored(self) -> DispatchTensor {
        self.force();
        self.peek().expect("it was just evaluated")
    }

    /// Evaluates real results of one shape, in one kernel.
    pub(crate) fn into_reals<const D: usize, const N: usize>(roots: [Self; N]) -> [Tensor<D>; N] {
        let (inputs, spec) = Lowering::launch(roots, Kind::Real);
        let outputs = Dispatch::complex_map(inputs, spec).into_floats();
        let outputs: [_; N] = outputs.try_into().expect("an output for each root");
        outputs.map(Tensor::from_dispatch)
    }

    pub(crate) fn into_real<const D: usize>(self) -> Tensor<D> {
        let [result] = Self::into_reals([self]);
        result
    }

    pub(crate) fn into_bool<const D: usize>(self) -> Tensor<D, Bool> {
        let dtype = self.placement().device.settings().bool_dtype;
        let (inputs, spec) = Lowering::launch([self], Kind::Real);
        Tensor::from_dispatch(Dispatch::complex_test(inputs, spec, dtype))
    }

    fn new(shape: Vec<usize>, placement: Placement, state: State) -> Self {
        Self(Arc::new(Node { shape, placement, state: Mutex::new(state) }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().expect("an earlier evaluation of this tensor panicked")
    }

    fn force_largest_operand(&self) {
        if let State::Apply(_, terms) = &*self.state() {
            let tensors = terms.iter().filter_map(Term::tensor);
            let largest = tensors.max_by_key(|&tensor| Lowering::of([tensor]).len());
            largest.expect("an op has a tensor operand").force();
        }
    }
}
