//! Elementwise expressions that wait to be evaluated, so that they run as one kernel.

mod lowering;
mod view;
mod writer;

use std::sync::{Arc, Mutex, MutexGuard};

use argand_backends::{ComplexOps, MapSpec, Tensors, element_shape, hold};
use argand_ops::Window;
use argand_ops::expr::{Kind, Op};
use burn_core::backend::{Dispatch, DispatchTensor, TensorMetadata};
use burn_core::tensor::{Bool, DType, Device, Tensor};
use num_complex::Complex64;

use crate::check::{self, Placement};
use lowering::{Lowering, Size, largest};
use writer::Writer;

/// A tensor of any rank, stored or still to be computed. Clones share one evaluation.
#[derive(Clone, Debug)]
pub struct Pending(Arc<Node>);

#[derive(Debug)]
struct Node {
    shape: Vec<usize>,
    placement: Placement,
    /// Of the expression that it was made as. It spares most ops a walk over their operands.
    bound: Size,
    /// A thread that holds this locks only the states of the node's operands, so none deadlock.
    state: Mutex<State>,
    /// Of the tensor in the state, which nothing may take before it has waited for this.
    writer: Writer,
}

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "every node that is evaluated ends up stored")]
enum State {
    /// A node never leaves this state.
    Stored(DispatchTensor, Kind),
    /// What a window shows of complex storage. Kernels read through it.
    Viewed(DispatchTensor, Window),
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
        let stored = Self::placed(tensor.into_dispatch(), kind, placement);
        check::limits(name, stored.shape());
        stored
    }

    /// [`Self::stored`] for a tensor that has been checked.
    pub(crate) fn placed(tensor: DispatchTensor, kind: Kind, placement: Placement) -> Self {
        Self::new(element_shape(&tensor.shape(), kind), placement, State::Stored(tensor, kind))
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

        terms.iter().filter_map(Term::tensor).for_each(|tensor| tensor.prepare_for(&shape));
        let result = Self::new(shape, placement, State::Apply(op, terms));
        let may_be_too_large = result.0.bound.is_too_large(result.placement().table, false);
        while may_be_too_large && Lowering::of([&result]).is_too_large(false) {
            result.shrink();
        }
        result
    }

    /// Applies an op of one operand, which cannot fail.
    pub(crate) fn then(self, op: Op) -> Self {
        Self::apply("map", op, vec![self.into()])
    }

    /// Its elements, which are of this `kind`, as complex ones.
    pub(crate) fn into_complex(self, kind: Kind) -> Self {
        match kind {
            Kind::Real => Self::apply(
                "from_real",
                Op::Parts,
                vec![self.into(), Term::Scalar(Complex64::ZERO)],
            ),
            Kind::Complex => self,
        }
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
            State::Stored(tensor, _) => Some(self.written(tensor)),
            _ => None,
        }
    }

    /// Evaluates a complex result, for this handle and for its clones.
    pub(crate) fn force(&self) {
        self.check_size(Kind::Complex);
        let mut state = self.state();
        let result = match &mut *state {
            State::Stored(..) => return,
            State::Viewed(tensor, window) => view::stored(self.written(tensor), window),
            State::Apply(op, terms) => {
                // Moving the operands out lets the launch write over those that nothing else holds.
                let moved = State::Apply(*op, core::mem::take(terms));
                let root = Self::new(self.0.shape.clone(), self.0.placement.clone(), moved);
                let (inputs, spec) = Lowering::launch([root], Kind::Complex, false);
                Dispatch::complex_map(inputs, spec).into_single()
            }
        };
        self.0.writer.claim();
        *state = State::Stored(result, Kind::Complex);
    }

    /// Evaluates it if it is costly and broadcasts to `shape`. Otherwise each of its elements would
    /// be computed again for every place it goes to.
    pub(crate) fn prepare_for(&self, shape: &[usize]) {
        if self.shape() != shape && Lowering::of([self]).cost() > 0 {
            self.force();
        }
    }

    /// The elements of a fold or a transform, still to be computed, in the shape of the first root.
    pub(crate) fn into_elements<const N: usize>(
        roots: [Self; N],
        kind: Kind,
    ) -> (Tensors<Dispatch>, MapSpec) {
        Lowering::launch(roots, kind, true)
    }

    /// The interleaved storage of a complex result. Burn's own ops take it by [`Self::lend`].
    pub(crate) fn into_stored(self) -> DispatchTensor {
        self.force();
        self.peek().expect("it was just evaluated")
    }

    /// Runs Burn's own ops on the storage, which another thread's last handle cannot free meanwhile.
    pub(crate) fn lend<R>(self, ops: impl FnOnce(DispatchTensor) -> R) -> R {
        let tensor = self.into_stored();
        let _held = hold(&tensor);
        ops(tensor)
    }

    /// Evaluates real results of one shape, in one kernel.
    pub(crate) fn into_reals<const D: usize, const N: usize>(roots: [Self; N]) -> [Tensor<D>; N] {
        roots[0].check_size(Kind::Real);
        let (inputs, spec) = Lowering::launch(roots, Kind::Real, false);
        let outputs = Dispatch::complex_map(inputs, spec).into_floats();
        let outputs: [_; N] = outputs.try_into().expect("an output for each root");
        outputs.map(Tensor::from_dispatch)
    }

    pub(crate) fn into_real<const D: usize>(self) -> Tensor<D> {
        let [result] = Self::into_reals([self]);
        result
    }

    /// The storage of a result of either kind.
    pub(crate) fn into_storage<const D: usize>(self, kind: Kind) -> Tensor<D> {
        match kind {
            Kind::Real => self.into_real(),
            Kind::Complex => Tensor::from_dispatch(self.into_stored()),
        }
    }

    pub(crate) fn into_bool<const D: usize>(self) -> Tensor<D, Bool> {
        let dtype = self.placement().device.settings().bool_dtype;
        let bytes = DType::Bool(dtype).size();
        check::or_panic(self.placement().table.check_size("eval", self.shape(), bytes));
        let (inputs, spec) = Lowering::launch([self], Kind::Real, false);
        Tensor::from_dispatch(Dispatch::complex_test(inputs, spec, dtype))
    }

    fn new(shape: Vec<usize>, placement: Placement, state: State) -> Self {
        let bound = match &state {
            State::Apply(op, terms) => {
                Size::of(*op, terms.iter().filter_map(Term::tensor).map(|operand| operand.0.bound))
            }
            _ => Size::INPUT,
        };
        Self(Arc::new(Node {
            shape,
            placement,
            bound,
            state: Mutex::new(state),
            writer: Writer::current(),
        }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().expect("an earlier evaluation of this tensor panicked")
    }

    /// The `tensor` of its state, once this thread may read it.
    fn written(&self, tensor: &DispatchTensor) -> DispatchTensor {
        self.0.writer.wait(&self.placement().device);
        tensor.clone()
    }

    fn check_size(&self, kind: Kind) {
        check::or_panic(self.placement().holds("eval", self.shape(), kind));
    }

    /// The tensor that an input reads, and the window that it reads through.
    fn source(&self) -> (DispatchTensor, Option<Window>) {
        match &*self.state() {
            State::Stored(tensor, _) => (self.written(tensor), None),
            State::Viewed(tensor, window) => (self.written(tensor), Some(window.clone())),
            State::Apply(..) => unreachable!("an input never becomes an op"),
        }
    }

    /// Evaluates its largest operand or, if they are all inputs, itself.
    fn shrink(&self) {
        let operand = match &*self.state() {
            State::Apply(_, terms) => largest(terms.iter().filter_map(Term::tensor)).cloned(),
            _ => None,
        };
        operand
            .filter(|operand| Lowering::of([operand]).len() > 1)
            .as_ref()
            .unwrap_or(self)
            .force();
    }
}
