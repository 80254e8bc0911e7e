//! Index tensors: checking them, and preparing one for many uses.

use argand_backends::table::Table;
use argand_backends::{
    Call, CheckIndicesSpec, Error, ReshapeSpec, ScatterChoice, SortIndicesSpec, Tensors, Update,
    dispatch, raise,
};
use argand_ops::kernels::index::CollisionSample;
use burn_core::backend::{Dispatch, DispatchTensor, TensorMetadata};
use burn_core::tensor::{DType, Device, FloatDType, Int, Tensor};

use crate::check::{self, Placement, or_panic};
use crate::data::read;
use crate::storage::flat_indices;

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
}

impl PreparedIndex {
    /// Prepares `indices` for an axis of length `bound`. It panics if one is out of range.
    #[track_caller]
    pub fn new(indices: Tensor<1, Int>, bound: usize) -> Self {
        or_panic(Self::try_new(indices, bound))
    }

    /// [`Self::new`], with an error for an index out of range.
    pub fn try_new(indices: Tensor<1, Int>, bound: usize) -> Result<Self, Error> {
        let (op, [len]) = ("PreparedIndex::new", indices.dims());
        let table = Table::of(&indices.device())?;
        let add = (Update::Add, FloatDType::F32);
        table.scatter_strategy(op, add, (len, bound), ScatterChoice::Deterministic)?;
        let sorts = table.sorts() && len > 0;
        Indices::new(op, 0, indices.clone()).check(bound)?;
        let sort = || dispatch(SortIndicesSpec { bound }, [indices.clone().into_dispatch()]);
        Ok(Self { sorted: sorts.then(sort).map(Tensor::from_dispatch), indices, bound })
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
        pub(super) tensor: DispatchTensor,
        pub(super) sorted: Option<DispatchTensor>,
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
        Indices { op, dim, is_prepared: false, tensor, sorted: None }
    }
}

impl SelectIndices for &PreparedIndex {}
impl sealed::OfSlices for &PreparedIndex {
    fn of_slices(self, op: &'static str, dim: usize, shape: &[usize], device: &Device) -> Indices {
        let PreparedIndex { indices, bound, sorted } = self.clone();
        assert!(
            shape[dim] == bound,
            "{op}: the index was prepared for a length of {bound}, not for axis {dim} of {shape:?}"
        );
        let sorted = sorted.map(Tensor::into_dispatch);
        Indices { is_prepared: true, sorted, ..indices.of_slices(op, dim, shape, device) }
    }
}

impl Indices {
    pub(crate) fn new<const D: usize>(
        op: &'static str,
        dim: usize,
        tensor: Tensor<D, Int>,
    ) -> Self {
        Self { op, dim, is_prepared: false, tensor: tensor.into_dispatch(), sorted: None }
    }

    /// The shape of what they choose from a tensor of this `shape`.
    pub(crate) fn chosen<const D: usize>(&self, mut shape: [usize; D]) -> [usize; D] {
        shape[self.dim] = self.tensor.shape()[self.dim];
        shape
    }

    /// Runs a primitive that takes them after its `floats`. If it gives a flag too, this waits for that.
    pub(crate) fn run<const N: usize>(
        self,
        call: impl Into<Call>,
        floats: [DispatchTensor; N],
        bound: usize,
    ) -> Result<DispatchTensor, Error> {
        let inputs = floats.into_iter().chain([self.tensor.clone()]).chain(self.sorted.clone());
        let mut outputs =
            Tensors::<Dispatch>::of_any_kind(inputs).run(call).into_any_kind().into_iter();
        let result = outputs.next().expect("it has a result");
        outputs.try_for_each(|flag| self.read_flags(flag, bound).map(drop))?;
        Ok(result)
    }

    pub(crate) fn check(&self, bound: usize) -> Result<(), Error> {
        check::outside_capture(self.op, Table::of(&Device::new(self.tensor.device()))?, REMEDY)?;
        self.check_and_sample(bound, None).map(drop)
    }

    /// Checks them for a tensor of this `shape`, unless the op can do that as it reads them. `update` is
    /// `None` if there is no strategy left to choose.
    pub(crate) fn check_for<const D: usize>(
        &self,
        placement: &Placement,
        shape: [usize; D],
        update: Option<Update>,
    ) -> Result<Check, Error> {
        if self.is_prepared {
            return Ok(Check::Passed);
        }
        let (table, chosen) = (placement.table, self.chosen(shape));
        check::outside_capture(self.op, table, REMEDY)?;
        let sizes = (chosen.iter().product(), shape.iter().product());
        let op = update.map(|update| (update, placement.precision));
        let limit = op.map_or(f64::INFINITY, |op| table.collision_limit(op, sizes));
        // A slot can get no more than one line of the indices.
        let sample = op.filter(|_| chosen[self.dim] as f64 > limit).map(|op| CollisionSample {
            dim: self.dim,
            finds_hottest: table.uses_lists(op, sizes),
        });
        if sample.is_none() && sizes.0 > 0 && sizes.1 > 0 {
            return Ok(Check::InOp);
        }
        let collisions = self.check_and_sample(shape[self.dim], sample)?;
        Ok(if collisions > limit { Check::Crowded } else { Check::Passed })
    }

    /// How many indices share a slot by the `sample`, or zero without one.
    fn check_and_sample(
        &self,
        bound: usize,
        sample: Option<CollisionSample>,
    ) -> Result<f64, Error> {
        let flags = dispatch(CheckIndicesSpec { bound, sample }, [self.tensor.clone()]);
        let count = self.read_flags(flags, bound)?;
        Ok(sample.map_or(0.0, |sample| sample.collisions(count, &self.tensor.shape())))
    }

    /// The last of the `flags`, of which the first tells of a bad index. It reads the indices themselves
    /// only to name that.
    fn read_flags(&self, flags: DispatchTensor, bound: usize) -> Result<i32, Error> {
        let flags = read(self.op, Tensor::<1, Int>::from_dispatch(flags))?;
        let flags: &[i32] = bytemuck::cast_slice(flags.bytes());
        if flags[0] == 0 {
            return Ok(flags[flags.len() - 1]);
        }

        let data = read(self.op, flat_indices(self.tensor.clone()))?;
        let is_bad = |index: &i128| !(0..bound as i128).contains(index);
        let first = match data.dtype() {
            DType::U64 => data.iter::<u64>().map(i128::from).find(is_bad),
            _ => data.iter::<i64>().map(i128::from).find(is_bad),
        };
        let first = first.expect("the device found one");
        Err(raise::index_out_of_range(self.op, first, self.dim, bound))
    }
}

const REMEDY: &str = "set `unchecked` in the op's options, or make a `PreparedIndex` beforehand";

/// What is known of some indices before their op runs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Check {
    /// They are in range, or the caller does not ask.
    Passed,
    /// The same, but they may collide so often that they are better sorted.
    Crowded,
    /// The op is to check them.
    InOp,
}
