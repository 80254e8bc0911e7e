//! Reading and updating by index.

use argand_backends::{ComplexOps, Error, ScatterSpec, Update};
use burn_core::backend::ops::IntTensorOps;
use burn_core::backend::{Dispatch, DispatchTensor, TensorMetadata};
use burn_core::tensor::{AsIndex, DType, Int, Tensor};

use super::ComplexTensor;
use crate::check::{self, or_panic};
use crate::{GatherOptions, ScatterOptions};

/// By default every op here checks its indices first, which waits for the device. An index that is
/// negative, or not below the length of its axis, panics, or is an error in the `try_` forms.
impl<const D: usize> ComplexTensor<D> {
    /// Reads by index along `dim`. For `dim = 1`: `out[i, j] = self[i, indices[i, j]]`.
    ///
    /// `indices` has the tensor's shape along every other axis.
    #[doc(alias = "take_along_axis")]
    #[must_use]
    #[track_caller]
    pub fn gather(self, dim: impl AsIndex, indices: Tensor<D, Int>) -> Self {
        or_panic(self.try_gather(dim, indices))
    }

    /// [`Self::gather`] with options.
    #[must_use]
    #[track_caller]
    pub fn gather_with(
        self,
        dim: impl AsIndex,
        indices: Tensor<D, Int>,
        options: GatherOptions,
    ) -> Self {
        let indices = self.each_element("gather", dim, indices);
        or_panic(self.read_by(indices, options))
    }

    /// [`Self::gather`], with an error for an index out of range.
    #[track_caller]
    pub fn try_gather(self, dim: impl AsIndex, indices: Tensor<D, Int>) -> Result<Self, Error> {
        let indices = self.each_element("gather", dim, indices);
        self.read_by(indices, GatherOptions::new())
    }

    /// Reads whole slices along `dim`. For `dim = 1`: `out[i, j] = self[i, indices[j]]`.
    #[doc(alias = "index_select", alias = "take")]
    #[must_use]
    #[track_caller]
    pub fn select(self, dim: impl AsIndex, indices: Tensor<1, Int>) -> Self {
        or_panic(self.try_select(dim, indices))
    }

    /// [`Self::select`] with options.
    #[must_use]
    #[track_caller]
    pub fn select_with(
        self,
        dim: impl AsIndex,
        indices: Tensor<1, Int>,
        options: GatherOptions,
    ) -> Self {
        let indices = self.each_slice("select", dim, indices);
        or_panic(self.read_by(indices, options))
    }

    /// [`Self::select`], with an error for an index out of range.
    #[track_caller]
    pub fn try_select(self, dim: impl AsIndex, indices: Tensor<1, Int>) -> Result<Self, Error> {
        let indices = self.each_slice("select", dim, indices);
        self.read_by(indices, GatherOptions::new())
    }

    /// Updates by index along `dim`. For `dim = 1`, `values[i, j]` meets `self[i, indices[i, j]]`.
    ///
    /// `indices` and `values` have one shape, which is the tensor's along every other axis.
    /// Colliding updates are all applied, in no promised order.
    ///
    /// The gradient of a product is right also with zeros among the factors. That of a maximum, a
    /// minimum or an assignment goes to the winner: of equal ones, to the slot's own value if it
    /// competes, and else to the one at the lowest position.
    #[doc(alias = "scatter_reduce", alias = "scatter_add", alias = "put_along_axis")]
    #[must_use]
    #[track_caller]
    pub fn scatter(
        self,
        dim: impl AsIndex,
        indices: Tensor<D, Int>,
        values: Self,
        update: Update,
    ) -> Self {
        or_panic(self.try_scatter(dim, indices, values, update))
    }

    /// [`Self::scatter`] with options.
    #[must_use]
    #[track_caller]
    pub fn scatter_with(
        self,
        dim: impl AsIndex,
        indices: Tensor<D, Int>,
        values: Self,
        update: Update,
        options: ScatterOptions,
    ) -> Self {
        let indices = self.each_element("scatter", dim, indices);
        or_panic(self.update_by(indices, values, update, options))
    }

    /// [`Self::scatter`], with an error for an index out of range.
    #[track_caller]
    pub fn try_scatter(
        self,
        dim: impl AsIndex,
        indices: Tensor<D, Int>,
        values: Self,
        update: Update,
    ) -> Result<Self, Error> {
        let indices = self.each_element("scatter", dim, indices);
        self.update_by(indices, values, update, ScatterOptions::new())
    }

    /// [`Self::scatter`] of whole slices. For `dim = 1`, `values[i, j]` meets `self[i, indices[j]]`.
    #[doc(alias = "index_add", alias = "index_reduce", alias = "index_copy")]
    #[must_use]
    #[track_caller]
    pub fn select_assign(
        self,
        dim: impl AsIndex,
        indices: Tensor<1, Int>,
        values: Self,
        update: Update,
    ) -> Self {
        or_panic(self.try_select_assign(dim, indices, values, update))
    }

    /// [`Self::select_assign`] with options.
    #[must_use]
    #[track_caller]
    pub fn select_assign_with(
        self,
        dim: impl AsIndex,
        indices: Tensor<1, Int>,
        values: Self,
        update: Update,
        options: ScatterOptions,
    ) -> Self {
        let indices = self.each_slice("select_assign", dim, indices);
        or_panic(self.update_by(indices, values, update, options))
    }

    /// [`Self::select_assign`], with an error for an index out of range.
    #[track_caller]
    pub fn try_select_assign(
        self,
        dim: impl AsIndex,
        indices: Tensor<1, Int>,
        values: Self,
        update: Update,
    ) -> Result<Self, Error> {
        let indices = self.each_slice("select_assign", dim, indices);
        self.update_by(indices, values, update, ScatterOptions::new())
    }

    #[track_caller]
    fn each_element(
        &self,
        op: &'static str,
        dim: impl AsIndex,
        indices: Tensor<D, Int>,
    ) -> Indices<D> {
        let dim = check::axis(op, dim, D);
        check::same_device(op, &self.device(), &indices.device());
        let (own, theirs) = (self.dims(), indices.dims());
        assert!(
            (0..D).all(|axis| axis == dim || own[axis] == theirs[axis]),
            "{op}: the tensor's shape {own:?} and the indices' {theirs:?} may differ only along axis {dim}"
        );
        Indices { op, dim, tensor: indices.into_dispatch() }
    }

    #[track_caller]
    fn each_slice(
        &self,
        op: &'static str,
        dim: impl AsIndex,
        indices: Tensor<1, Int>,
    ) -> Indices<D> {
        let dim = check::axis(op, dim, D);
        check::same_device(op, &self.device(), &indices.device());
        let mut shape = [1; D];
        shape[dim] = indices.dims()[0];
        Indices { op, dim, tensor: Dispatch::int_reshape(indices.into_dispatch(), shape.into()) }
    }

    fn read_by(self, indices: Indices<D>, options: GatherOptions) -> Result<Self, Error> {
        if !options.unchecked {
            indices.check(self.dims())?;
        }
        let Indices { op, dim, tensor } = indices;
        Ok(Self::from_dispatch(
            op,
            Dispatch::complex_gather(self.pending.into_stored(), tensor, dim),
        ))
    }

    #[track_caller]
    fn update_by(
        self,
        indices: Indices<D>,
        values: Self,
        update: Update,
        options: ScatterOptions,
    ) -> Result<Self, Error> {
        let Indices { op, dim, .. } = indices;
        let mut expected = self.dims();
        expected[dim] = indices.tensor.shape()[dim];
        assert!(
            values.dims() == expected,
            "{op}: the values have the shape {:?}, but the tensor and the indices call for {expected:?}",
            values.dims(),
        );
        let placement = self.pending.placement().joined(op, values.pending.placement());
        let sizes = (values.shape().num_elements(), self.shape().num_elements());
        let strategy = placement.table.scatter_strategy(
            op,
            (update, placement.precision),
            sizes,
            options.strategy,
        )?;
        if !options.unchecked {
            indices.check(self.dims())?;
        }

        let spec = ScatterSpec { dim, update, strategy: Some(strategy) };
        let values = values.pending.into_stored();
        Ok(Self::from_dispatch(
            op,
            Dispatch::complex_scatter(self.pending.into_stored(), indices.tensor, values, spec),
        ))
    }
}

/// Indices of rank `D` whose shape has been checked.
struct Indices<const D: usize> {
    op: &'static str,
    dim: usize,
    tensor: DispatchTensor,
}

impl<const D: usize> Indices<D> {
    /// Reads one flag from the device, and the indices themselves only to name a bad one.
    fn check(&self, indexed: [usize; D]) -> Result<(), Error> {
        let bound = indexed[self.dim];
        let flag =
            Tensor::<1, Int>::from_dispatch(Dispatch::any_bad_index(self.tensor.clone(), bound));
        if flag.try_into_scalar::<i32>().map_err(|cause| Error::read(self.op, cause))? == 0 {
            return Ok(());
        }
        let data = Tensor::<D, Int>::from_dispatch(self.tensor.clone()).try_into_data();
        let data = data.map_err(|cause| Error::read(self.op, cause))?;
        let is_bad = |index: &i128| !(0..bound as i128).contains(index);
        let first = match data.dtype() {
            DType::U64 => data.iter::<u64>().map(i128::from).find(is_bad),
            _ => data.iter::<i64>().map(i128::from).find(is_bad),
        };
        Err(Error::index_out_of_range(
            self.op,
            first.expect("the device found one"),
            self.dim,
            bound,
        ))
    }
}
