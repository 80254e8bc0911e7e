//! Index tensors: when they are checked, and preparing one for many uses.

use argand_backends::table::Table;
use argand_backends::{
    Call, Error, IndexCheck, Passed, ReshapeSpec, ScatterChoice, SortIndicesSpec, Tensors, Update,
    dispatch,
};
use burn_core::backend::{Dispatch, DispatchTensor, TensorMetadata};
use burn_core::tensor::{Device, FloatDType, Int, Tensor};

use super::flag::{Flag, REMEDY};
use crate::ComplexTensor;
use crate::check::{self, Placement};
use crate::readback::{Unverified, Verify, wait};

pub(crate) use sealed::Indices;

/// Indices that are checked and sorted once, for any number of calls of
/// [`select`](crate::ComplexTensor::select) and
/// [`select_assign`](crate::ComplexTensor::select_assign).
///
/// Those calls do not wait for the device. They and their gradients are
/// [deterministic](crate::ScatterOptions::deterministic), unless a strategy is forced.
#[derive(Clone, Debug)]
pub struct PreparedIndex {
    indices: Tensor<1, Int>,
    bound: usize,
    /// `None` where the device's deterministic scatter does not sort.
    sorted: Option<Tensor<1, Int>>,
    /// Where its check may have been deferred, what spoils each result if that failed.
    flag: Option<Flag>,
}

impl PreparedIndex {
    /// Prepares `indices` for an axis of length `bound`. It panics if one is out of range.
    #[track_caller]
    pub fn new(indices: Tensor<1, Int>, bound: usize) -> Self {
        Self::prepared(indices, bound).verify_or_panic()
    }

    /// [`Self::new`], with an error for an index out of range.
    pub fn try_new(indices: Tensor<1, Int>, bound: usize) -> Result<Self, Error> {
        Self::prepared(indices, bound).verify()
    }

    /// The async twin of [`Self::try_new`].
    pub fn try_new_async(
        indices: Tensor<1, Int>,
        bound: usize,
    ) -> impl Future<Output = Result<Self, Error>> + Send {
        Self::prepared(indices, bound).verify_async()
    }

    fn prepared(indices: Tensor<1, Int>, bound: usize) -> Result<Unverified<Self>, Error> {
        let (op, [len]) = ("PreparedIndex::new", indices.dims());
        let table = Table::of(&indices.device())?;
        let add = (Update::Add, FloatDType::F32);
        table.scatter_strategy(op, add, (len, bound), ScatterChoice::Deterministic)?;
        let sorts = table.sorts() && len > 0;
        let flag = Flag::of(op, indices.clone().into_dispatch(), 0, bound, None)?;
        let sort = || dispatch(SortIndicesSpec { bound }, [indices.clone().into_dispatch()]);
        let sorted = sorts.then(sort).map(Tensor::from_dispatch);
        let prepared =
            Self { indices, bound, sorted, flag: (!table.can_wait()).then(|| flag.clone()) };
        Ok(Unverified::new(prepared, [flag.into_check(table)]))
    }
}

/// The indices of whole slices: a `Tensor<1, Int>`, or a reference to a [`PreparedIndex`].
pub trait SelectIndices: sealed::OfSlices {}

mod sealed {
    use super::*;

    /// Indices with the rank of the tensor that they choose from, along `dim`.
    pub struct Indices {
        pub(crate) op: &'static str,
        pub(crate) dim: usize,
        pub(crate) is_prepared: bool,
        /// Whether the caller blocks, so that a sample of them may choose the strategy.
        pub(crate) may_wait: bool,
        /// How the op is to check them as it reads them.
        pub(crate) check: IndexCheck,
        pub(super) tensor: DispatchTensor,
        pub(super) sorted: Option<DispatchTensor>,
        /// Those of the checks that are already launched.
        pub(super) flags: Vec<Flag>,
    }

    pub trait OfSlices {
        /// For a tensor of this `shape` on `device`.
        #[track_caller]
        fn of_slices(
            self,
            op: &'static str,
            dim: usize,
            shape: &[usize],
            device: &Device,
        ) -> Indices;
    }
}

impl SelectIndices for Tensor<1, Int> {}
impl sealed::OfSlices for Tensor<1, Int> {
    fn of_slices(self, op: &'static str, dim: usize, shape: &[usize], device: &Device) -> Indices {
        check::same_device(op, device, &self.device());
        let mut shape = vec![1; shape.len()];
        shape[dim] = self.dims()[0];
        let mut tensor = self.into_dispatch();
        if shape.len() > 1 {
            tensor = dispatch(ReshapeSpec(shape), [tensor]);
        }
        Indices::new(op, dim, tensor)
    }
}

impl SelectIndices for &PreparedIndex {}
impl sealed::OfSlices for &PreparedIndex {
    fn of_slices(self, op: &'static str, dim: usize, shape: &[usize], device: &Device) -> Indices {
        let PreparedIndex { indices, bound, sorted, flag } = self.clone();
        assert!(
            shape[dim] == bound,
            "{op}: the index was prepared for a length of {bound}, not for axis {dim} of {shape:?}"
        );
        let (sorted, flags) = (sorted.map(Tensor::into_dispatch), Vec::from_iter(flag));
        Indices { is_prepared: true, sorted, flags, ..indices.of_slices(op, dim, shape, device) }
    }
}

impl Indices {
    pub(crate) fn new(op: &'static str, dim: usize, tensor: DispatchTensor) -> Self {
        let (sorted, flags) = (None, Vec::new());
        Self {
            op,
            dim,
            is_prepared: false,
            may_wait: true,
            check: IndexCheck::None,
            tensor,
            sorted,
            flags,
        }
    }

    pub(super) fn without_waiting(self) -> Self {
        Self { may_wait: false, ..self }
    }

    /// They were computed from indices that have these `flags`.
    pub(super) fn depending_on(self, flags: Vec<Flag>) -> Self {
        Self { flags, ..self }
    }

    /// The shape of what they choose from a tensor of this `shape`.
    pub(crate) fn chosen<const D: usize>(&self, mut shape: [usize; D]) -> [usize; D] {
        shape[self.dim] = self.tensor.shape()[self.dim];
        shape
    }

    /// Arranges their check for a tensor of this `shape`, and tells whether they may collide so often that
    /// they are better sorted. `update` is `None` if there is no strategy left to choose.
    pub(crate) fn check_for<const D: usize>(
        &mut self,
        placement: &Placement,
        shape: [usize; D],
        update: Option<Update>,
    ) -> Result<bool, Error> {
        if self.is_prepared {
            return Ok(false);
        }
        let (table, chosen) = (placement.table, self.chosen(shape));
        check::outside_capture(self.op, table, REMEDY)?;
        let sizes = (chosen.iter().product(), shape.iter().product());
        let (indices, may_wait) = (self.tensor.shape(), self.may_wait && table.can_wait());
        // An op that is awaited samples for itself, but cannot tell its gradient.
        let update = update.filter(|_| !may_wait || placement.device.is_autodiff());
        let sample = update.and_then(|update| {
            table.collision_sample((update, placement.precision), sizes, (&indices, self.dim))
        });
        let flag =
            |sample| Flag::of(self.op, self.tensor.clone(), self.dim, shape[self.dim], sample);
        if let Some(sample) = sample.filter(|_| may_wait) {
            return Ok(wait(self.op, table, flag(Some(sample))?.read())? > sample.most);
        }
        match (sizes.0 > 0 && sizes.1 > 0, may_wait) {
            (true, true) => self.check = IndexCheck::Awaited(Passed::default()),
            (true, false) => self.check = IndexCheck::Flagged,
            (false, _) => self.flags.push(flag(None)?),
        }
        Ok(sample.is_some())
    }

    /// Runs a primitive that takes them after its `floats`, along an axis of length `bound`.
    pub(crate) fn run<const D: usize, const N: usize>(
        self,
        call: impl Into<Call>,
        floats: [DispatchTensor; N],
        table: &'static Table,
        bound: usize,
    ) -> Unverified<ComplexTensor<D>> {
        let Self { op, dim, tensor, mut flags, check, .. } = self;
        let inputs = floats.into_iter().chain([tensor.clone()]).chain(self.sorted);
        let mut outputs =
            Tensors::<Dispatch>::of_any_kind(inputs).run(call).into_any_kind().into_iter();
        let mut result = ComplexTensor::from_dispatch(op, outputs.next().expect("it has a result"));
        let words = outputs.next().filter(|_| !check.has_passed());
        flags.extend(words.map(|words| Flag { op, words, indices: tensor, dim, bound }));
        if !table.can_wait() {
            result = flags.iter().fold(result, |result, flag| flag.spoil(result));
        }
        let unread = flags.into_iter().filter(|_| !self.is_prepared);
        Unverified::new(result, unread.map(|flag| flag.into_check(table)))
    }
}
