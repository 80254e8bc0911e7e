//! Elementwise expressions that wait to be evaluated, so that they run as one kernel.

mod lowering;
mod roll;
mod spectrum;
mod view;

use std::sync::{Arc, Mutex, MutexGuard};

use argand_backends::{FftSpec, MapSpec, Tensors, TruncateSpec};
use argand_ops::Window;
use argand_ops::expr::{Kind, Op};
use argand_ops::layout::Dims;
use burn_core::backend::{Dispatch, DispatchTensor, TensorMetadata};
use burn_core::tensor::{Bool, DType, Device, Int, Tensor};
use num_complex::Complex64;
use smallvec::SmallVec;

use crate::check::{self, Placement};
use crate::storage::Storage;
use lowering::{ExprSize, Lowering, largest};

pub(crate) use lowering::Consumer;

/// A tensor of any rank, stored or still to be computed. Clones share one evaluation.
#[derive(Clone, Debug)]
pub struct Pending(Arc<PendingNode>);

#[derive(Debug)]
struct PendingNode {
    shape: Dims,
    placement: Placement,
    /// Of the expression that it was made as. It spares most ops a walk over their operands.
    bound: ExprSize,
    /// A thread that holds this locks only the states of the node's operands, so none deadlock.
    state: Mutex<State>,
}

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "every node that is evaluated ends up stored")]
enum State {
    /// A node never leaves this state.
    Stored(DispatchTensor, Kind),
    /// What a window shows of complex storage. Kernels read through it.
    Viewed(DispatchTensor, Window),
    /// Complex elements that are still to be shifted cyclically, by this much along each axis. A transform
    /// reads through it, and all else evaluates it first.
    Rolled(Pending, Dims),
    /// A transform that is still to run. A filter takes it over, and all else evaluates it first.
    Spectrum(Tensors<Dispatch>, Box<FftSpec>),
    Apply(Op, SmallVec<[Term; 3]>),
}

impl State {
    fn is_stored(&self) -> bool {
        matches!(self, Self::Stored(..))
    }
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

    #[track_caller]
    pub(crate) fn of_storage<const D: usize>(name: &'static str, storage: Storage) -> Self {
        let kind = storage.kind;
        Self::stored::<D>(name, storage.into_tensor(), kind)
    }

    /// [`Self::stored`] for a tensor that has been checked.
    pub(crate) fn placed(tensor: DispatchTensor, kind: Kind, placement: Placement) -> Self {
        let mut shape = Dims::from_slice(&tensor.shape());
        *shape.last_mut().expect("a tensor has an axis") /= kind.parts();
        Self::new(shape, placement, State::Stored(tensor, kind))
    }

    /// Takes numbers of another type on `device` as real elements, to be read in the precision that
    /// `self` is computed in. The op that they meet in checks the device.
    pub(crate) fn companion(&self, device: Device, tensor: DispatchTensor) -> Self {
        let placement = Placement { device, ..self.placement().clone() };
        Self::new(Dims::from_slice(&tensor.shape()), placement, State::Stored(tensor, Kind::Real))
    }

    /// Checks the operands of `op`, one of which at least is a tensor. Errors call it `name`.
    #[track_caller]
    pub(crate) fn apply(name: &'static str, op: Op, terms: impl IntoIterator<Item = Term>) -> Self {
        let terms: SmallVec<[Term; 3]> = terms.into_iter().collect();
        let mut tensors = terms.iter().filter_map(Term::tensor);
        let first = tensors.next().expect("an op has a tensor operand");
        let (mut shape, mut placement) = (first.0.shape.clone(), first.placement());
        for other in tensors {
            shape = check::broadcast(name, &shape, other.shape());
            placement = placement.joined(name, other.placement());
        }
        let placement = placement.clone();

        terms.iter().filter_map(Term::tensor).for_each(|tensor| tensor.prepare_for(&shape));
        let result = Self::new(shape, placement, State::Apply(op, terms));
        let may_be_too_large = result.0.bound.is_too_large(result.placement().table, false);
        while may_be_too_large && !Lowering::of([&result]).may_stay_pending() {
            result.shrink();
        }
        result
    }

    /// Applies an op of one operand, which cannot fail.
    pub(crate) fn then(self, op: Op) -> Self {
        Self::apply("map", op, [self.into()])
    }

    /// Its elements, which are of this `kind`, as complex ones.
    pub(crate) fn into_complex(self, kind: Kind) -> Self {
        match kind {
            Kind::Real => {
                Self::apply("from_real", Op::Parts, [self.into(), Term::Scalar(Complex64::ZERO)])
            }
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
            State::Stored(tensor, _) => Some(tensor.clone()),
            _ => None,
        }
    }

    /// Evaluates a complex result, for this handle and for its clones.
    pub(crate) fn force(&self) {
        self.force_roll();
        self.force_spectrum();
        if self.state().is_stored() {
            return;
        }
        self.check_size(Kind::Complex);
        let (inputs, spec) = Lowering::launch([self.clone()], Kind::Complex, Consumer::Itself);
        let launch = || State::Stored(inputs.run(spec).into_single(), Kind::Complex);
        if self.placement().table.runs_on_host() {
            // A thread that waits for rayon runs other jobs meanwhile, and one of them may want this
            // lock.
            self.keep_first(launch());
        } else if let mut state = self.state()
            && !state.is_stored()
        {
            // Dropping the operands lets the launch write over those that nothing else holds.
            *state = State::Apply(Op::Zero, SmallVec::new());
            *state = launch();
        }
    }

    /// Evaluates it if it is costly and broadcasts to `shape`. Otherwise each of its elements would
    /// be computed again for every place it goes to.
    pub(crate) fn prepare_for(&self, shape: &[usize]) {
        self.force_roll();
        if self.shape() != shape && Lowering::of([self]).cost() > 0 {
            self.force();
        }
    }

    /// The elements that `consumer` is to compute on its way, in the shape of the first root.
    pub(crate) fn into_elements<const N: usize>(
        roots: [Self; N],
        kind: Kind,
        consumer: Consumer,
    ) -> (Tensors<Dispatch>, MapSpec) {
        Lowering::launch(roots, kind, consumer)
    }

    /// The interleaved storage of a complex result. The last handle gives up its operands, so that the
    /// result may be written over them.
    pub(crate) fn into_stored(mut self) -> DispatchTensor {
        let state = Arc::get_mut(&mut self.0).and_then(|node| node.state.get_mut().ok());
        if let Some(State::Apply(..)) = state {
            self.check_size(Kind::Complex);
            let (inputs, spec) = Lowering::launch([self], Kind::Complex, Consumer::Itself);
            return inputs.run(spec).into_single();
        }
        self.force();
        self.peek().expect("it was just evaluated")
    }

    /// [`Self::force`] for a handle that is not needed as it was.
    pub(crate) fn evaluated(self) -> Self {
        if Arc::strong_count(&self.0) > 1 || self.state().is_stored() {
            self.force();
            return self;
        }
        let placement = self.placement().clone();
        Self::placed(self.into_stored(), Kind::Complex, placement)
    }

    /// Evaluates real results of one shape, in one kernel.
    pub(crate) fn into_reals<const D: usize, const N: usize>(roots: [Self; N]) -> [Tensor<D>; N] {
        let outputs: [_; N] = Self::into_floats(roots).try_into().expect("an output for each root");
        outputs.map(Tensor::from_dispatch)
    }

    pub(crate) fn into_real<const D: usize>(self) -> Tensor<D> {
        let [result] = Self::into_reals([self]);
        result
    }

    /// Evaluates a result of either kind. A real one must be an op's, or else is copied.
    pub(crate) fn into_storage(self, kind: Kind) -> Storage {
        let tensor = match kind {
            Kind::Real => Self::into_floats([self]).remove(0),
            Kind::Complex => self.into_stored(),
        };
        Storage::new(tensor, kind)
    }

    pub(crate) fn into_bool<const D: usize>(self) -> Tensor<D, Bool> {
        let dtype = DType::Bool(self.placement().device.settings().bool_dtype);
        Tensor::from_dispatch(self.truncated(dtype))
    }

    /// Its real part, rounded toward zero.
    pub(crate) fn into_int<const D: usize>(self, dtype: DType) -> Tensor<D, Int> {
        Tensor::from_dispatch(self.truncated(dtype))
    }

    fn into_floats<const N: usize>(roots: [Self; N]) -> Vec<DispatchTensor> {
        roots[0].check_size(Kind::Real);
        let (inputs, spec) = Lowering::launch(roots, Kind::Real, Consumer::Map);
        inputs.run(spec).into_floats()
    }

    fn truncated(self, dtype: DType) -> DispatchTensor {
        check::or_panic(self.placement().table.check_size("eval", self.shape(), dtype.size()));
        let (inputs, map) = Lowering::launch([self], Kind::Real, Consumer::Map);
        inputs.run(TruncateSpec { map, dtype }).into_any_kind().remove(0)
    }

    fn new(shape: Dims, placement: Placement, state: State) -> Self {
        let bound = match &state {
            State::Apply(op, terms) => ExprSize::of(
                *op,
                terms.iter().filter_map(Term::tensor).map(|operand| operand.0.bound),
            ),
            _ => ExprSize::INPUT,
        };
        Self(Arc::new(PendingNode { shape, placement, bound, state: Mutex::new(state) }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().expect("an earlier evaluation of this tensor panicked")
    }

    /// Stores a `result` that was computed without the lock, unless another thread was quicker.
    fn keep_first(&self, result: State) {
        let mut state = self.state();
        if !state.is_stored() {
            *state = result;
        }
    }

    fn check_size(&self, kind: Kind) {
        check::or_panic(self.placement().holds("eval", self.shape(), kind));
    }

    /// The tensor that an input reads, and the window that it reads through.
    fn source(&self) -> (DispatchTensor, Option<Window>) {
        self.force_roll();
        self.force_spectrum();
        match &*self.state() {
            State::Stored(tensor, _) => (tensor.clone(), None),
            State::Viewed(tensor, window) => (tensor.clone(), Some(window.clone())),
            _ => unreachable!("an input never becomes an op"),
        }
    }

    /// Evaluates the largest part of it that fits one kernel: an operand, or one further down. If its
    /// operands are all inputs, that is itself.
    fn shrink(&self) {
        let operand = match &*self.state() {
            State::Apply(_, terms) => largest(terms.iter().filter_map(Term::tensor)).cloned(),
            _ => None,
        };
        match operand.filter(|operand| Lowering::of([operand]).len() > 1) {
            Some(operand) if Lowering::of([&operand]).is_too_large(false) => operand.shrink(),
            Some(operand) => operand.force(),
            None => self.force(),
        }
    }
}
