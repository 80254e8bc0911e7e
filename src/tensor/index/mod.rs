//! Reading and updating by index.

mod flag;
mod grid;
mod indices;
mod nd;

pub use indices::{PreparedIndex, SelectIndices};

use argand_backends::{Error, GatherSpec, ScatterChoice, ScatterSpec, Update};
use argand_ops::expr::Kind;
use burn_core::tensor::{AsIndex, Int, Tensor};

use self::indices::Indices;
use super::ComplexTensor;
use crate::check;
use crate::readback::{Unverified, Verify};
use crate::storage::flat_indices;
use crate::{GatherOptions, ScatterOptions};

/// By default every op here checks its indices, which waits for the device. An index that is
/// negative, or not below the length of its axis, panics, or is an error in the `try_` forms.
///
/// On WebGPU in a browser, the plain forms [defer the check](Error::CannotWait), and a bad index makes the
/// whole result NaN.
impl<const D: usize> ComplexTensor<D> {
    /// Reads by index along `dim`. For `dim = 1`: `out[i, j] = self[i, indices[i, j]]`.
    ///
    /// `indices` has the tensor's shape along every other axis.
    #[doc(alias = "take_along_axis")]
    #[track_caller]
    pub fn gather(self, dim: impl AsIndex, indices: Tensor<D, Int>) -> Self {
        self.gather_with(dim, indices, GatherOptions::new())
    }

    /// [`Self::gather`] with options.
    #[track_caller]
    pub fn gather_with(
        self,
        dim: impl AsIndex,
        indices: Tensor<D, Int>,
        options: GatherOptions,
    ) -> Self {
        let indices = self.each_element("gather", dim, indices);
        self.read_by(indices, options).verify_or_panic()
    }

    /// [`Self::gather`], with an error for an index out of range.
    #[track_caller]
    pub fn try_gather(self, dim: impl AsIndex, indices: Tensor<D, Int>) -> Result<Self, Error> {
        let indices = self.each_element("gather", dim, indices);
        self.read_by(indices, GatherOptions::new()).verify()
    }

    /// The async twin of [`Self::try_gather`].
    #[track_caller]
    pub fn try_gather_async(
        self,
        dim: impl AsIndex,
        indices: Tensor<D, Int>,
    ) -> impl Future<Output = Result<Self, Error>> + Send {
        let indices = self.each_element("gather", dim, indices);
        self.read_by(indices.without_waiting(), GatherOptions::new()).verify_async()
    }

    /// Reads whole slices along `dim`. For `dim = 1`: `out[i, j] = self[i, indices[j]]`.
    ///
    /// `indices` is a `Tensor<1, Int>` or a [`&PreparedIndex`](crate::PreparedIndex).
    #[doc(alias = "index_select")]
    #[track_caller]
    pub fn select(self, dim: impl AsIndex, indices: impl SelectIndices) -> Self {
        self.select_with(dim, indices, GatherOptions::new())
    }

    /// [`Self::select`] with options.
    #[track_caller]
    pub fn select_with(
        self,
        dim: impl AsIndex,
        indices: impl SelectIndices,
        options: GatherOptions,
    ) -> Self {
        let indices = self.each_slice("select", dim, indices);
        self.read_by(indices, options).verify_or_panic()
    }

    /// [`Self::select`], with an error for an index out of range.
    #[track_caller]
    pub fn try_select(self, dim: impl AsIndex, indices: impl SelectIndices) -> Result<Self, Error> {
        let indices = self.each_slice("select", dim, indices);
        self.read_by(indices, GatherOptions::new()).verify()
    }

    /// The async twin of [`Self::try_select`].
    #[track_caller]
    pub fn try_select_async(
        self,
        dim: impl AsIndex,
        indices: impl SelectIndices,
    ) -> impl Future<Output = Result<Self, Error>> + Send {
        let indices = self.each_slice("select", dim, indices);
        self.read_by(indices.without_waiting(), GatherOptions::new()).verify_async()
    }

    /// [`Self::select`] by indices of any shape, whose axes replace `dim`.
    #[track_caller]
    pub fn take<const DI: usize, const DO: usize>(
        self,
        dim: impl AsIndex,
        indices: Tensor<DI, Int>,
    ) -> ComplexTensor<DO> {
        self.taken(dim, indices, true).verify_or_panic()
    }

    /// [`Self::take`], with an error for an index out of range.
    #[track_caller]
    pub fn try_take<const DI: usize, const DO: usize>(
        self,
        dim: impl AsIndex,
        indices: Tensor<DI, Int>,
    ) -> Result<ComplexTensor<DO>, Error> {
        self.taken(dim, indices, true).verify()
    }

    /// The async twin of [`Self::try_take`].
    #[track_caller]
    pub fn try_take_async<const DI: usize, const DO: usize>(
        self,
        dim: impl AsIndex,
        indices: Tensor<DI, Int>,
    ) -> impl Future<Output = Result<ComplexTensor<DO>, Error>> + Send {
        self.taken(dim, indices, false).verify_async()
    }

    /// Updates by index along `dim`. For `dim = 1`, `values[i, j]` meets `self[i, indices[i, j]]`.
    ///
    /// `indices` and `values` have one shape, which is the tensor's along every other axis.
    /// Colliding updates are all applied, in no promised order: see [`ScatterOptions::deterministic`].
    ///
    /// The gradient of a product is right also with zeros among the factors. That of a maximum, a
    /// minimum or an assignment goes to the winner: of equal ones, to the slot's own value if it
    /// competes, and else to the one at the lowest position.
    #[doc(alias = "scatter_reduce", alias = "scatter_add", alias = "put_along_axis")]
    #[track_caller]
    pub fn scatter(
        self,
        dim: impl AsIndex,
        indices: Tensor<D, Int>,
        values: Self,
        update: Update,
    ) -> Self {
        self.scatter_with(dim, indices, values, update, ScatterOptions::new())
    }

    /// [`Self::scatter`] with options.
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
        self.update_by(indices, values, update, options).verify_or_panic()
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
        self.update_by(indices, values, update, ScatterOptions::new()).verify()
    }

    /// The async twin of [`Self::try_scatter`].
    #[track_caller]
    pub fn try_scatter_async(
        self,
        dim: impl AsIndex,
        indices: Tensor<D, Int>,
        values: Self,
        update: Update,
    ) -> impl Future<Output = Result<Self, Error>> + Send {
        let indices = self.each_element("scatter", dim, indices);
        self.update_by(indices.without_waiting(), values, update, ScatterOptions::new())
            .verify_async()
    }

    /// [`Self::scatter`] of whole slices. For `dim = 1`, `values[i, j]` meets `self[i, indices[j]]`.
    ///
    /// `indices` is a `Tensor<1, Int>` or a [`&PreparedIndex`](crate::PreparedIndex).
    #[doc(alias = "index_add", alias = "index_reduce", alias = "index_copy")]
    #[track_caller]
    pub fn select_assign(
        self,
        dim: impl AsIndex,
        indices: impl SelectIndices,
        values: Self,
        update: Update,
    ) -> Self {
        self.select_assign_with(dim, indices, values, update, ScatterOptions::new())
    }

    /// [`Self::select_assign`] with options.
    #[track_caller]
    pub fn select_assign_with(
        self,
        dim: impl AsIndex,
        indices: impl SelectIndices,
        values: Self,
        update: Update,
        options: ScatterOptions,
    ) -> Self {
        let indices = self.each_slice("select_assign", dim, indices);
        self.update_by(indices, values, update, options).verify_or_panic()
    }

    /// [`Self::select_assign`], with an error for an index out of range.
    #[track_caller]
    pub fn try_select_assign(
        self,
        dim: impl AsIndex,
        indices: impl SelectIndices,
        values: Self,
        update: Update,
    ) -> Result<Self, Error> {
        let indices = self.each_slice("select_assign", dim, indices);
        self.update_by(indices, values, update, ScatterOptions::new()).verify()
    }

    /// The async twin of [`Self::try_select_assign`].
    #[track_caller]
    pub fn try_select_assign_async(
        self,
        dim: impl AsIndex,
        indices: impl SelectIndices,
        values: Self,
        update: Update,
    ) -> impl Future<Output = Result<Self, Error>> + Send {
        let indices = self.each_slice("select_assign", dim, indices);
        self.update_by(indices.without_waiting(), values, update, ScatterOptions::new())
            .verify_async()
    }

    #[track_caller]
    fn each_element(
        &self,
        op: &'static str,
        dim: impl AsIndex,
        indices: Tensor<D, Int>,
    ) -> Indices {
        let dim = check::axis(op, dim, D);
        check::same_device(op, &self.device(), &indices.device());
        let (own, theirs) = (self.dims(), indices.dims());
        assert!(
            (0..D).all(|axis| axis == dim || own[axis] == theirs[axis]),
            "{op}: the tensor's shape {own:?} and the indices' {theirs:?} may differ only along axis {dim}"
        );
        Indices::new(op, dim, indices.into_dispatch())
    }

    #[track_caller]
    fn each_slice(
        &self,
        op: &'static str,
        dim: impl AsIndex,
        indices: impl SelectIndices,
    ) -> Indices {
        let dim = check::axis(op, dim, D);
        indices.of_slices(op, dim, &self.dims(), &self.device())
    }

    #[track_caller]
    fn taken<const DI: usize, const DO: usize>(
        self,
        dim: impl AsIndex,
        indices: Tensor<DI, Int>,
        may_wait: bool,
    ) -> Result<Unverified<ComplexTensor<DO>>, Error> {
        let (op, dims) = ("take", self.dims());
        let axis = check::axis(op, dim, D);
        let shape = [&dims[..axis], &indices.dims(), &dims[axis + 1..]].concat();
        check::rank(op, &shape, DO);
        let mut indices = self.each_slice(op, axis, flat_indices(indices.into_dispatch()));
        indices.may_wait = may_wait;
        Ok(self.read_by(indices, GatherOptions::new())?.map(|rows| rows.reshaped(op, &shape)))
    }

    fn read_by(
        self,
        mut indices: Indices,
        options: GatherOptions,
    ) -> Result<Unverified<Self>, Error> {
        let Indices { op, dim, .. } = indices;
        let placement = self.pending.placement();
        placement.holds(op, &indices.chosen(self.dims()), Kind::Complex)?;
        let is_deterministic = options.deterministic || indices.is_prepared;
        // Collisions matter only to the gradient.
        let open = (placement.device.is_autodiff() && !is_deterministic).then_some(Update::Add);
        let is_crowded = !options.unchecked && indices.check_for(placement, self.dims(), open)?;
        let spec = GatherSpec {
            dim,
            is_deterministic: is_deterministic || is_crowded,
            check: indices.check.clone(),
        };
        let (table, bound) = (placement.table, self.dims()[dim]);
        Ok(indices.run(spec, [self.pending.into_stored()], table, bound))
    }

    #[track_caller]
    fn update_by(
        self,
        mut indices: Indices,
        values: Self,
        update: Update,
        options: ScatterOptions,
    ) -> Result<Unverified<Self>, Error> {
        let Indices { op, dim, .. } = indices;
        let expected = indices.chosen(self.dims());
        assert!(
            values.dims() == expected,
            "{op}: the values have the shape {:?}, but the tensor and the indices call for {expected:?}",
            values.dims(),
        );
        let placement = self.pending.placement().joined(op, values.pending.placement());
        let sizes = (values.shape().num_elements(), self.shape().num_elements());
        let mut choice = match options.strategy {
            Some(strategy) => {
                assert!(
                    strategy.is_deterministic() || !options.deterministic,
                    "{op}: the strategy `{strategy}` is not deterministic"
                );
                ScatterChoice::Forced(strategy)
            }
            None if options.deterministic || indices.is_prepared => ScatterChoice::Deterministic,
            None => ScatterChoice::Fastest,
        };
        placement.table.scatter_strategy(op, (update, placement.precision), sizes, choice)?;
        let open = (choice == ScatterChoice::Fastest).then_some(update);
        let is_crowded = match options.unchecked {
            false => indices.check_for(placement, self.dims(), open)?,
            true => {
                open.is_some() && placement.table.uses_lists((update, placement.precision), sizes)
            }
        };
        if is_crowded {
            choice = ScatterChoice::Deterministic;
        }

        let spec = ScatterSpec { dim, update, choice, check: indices.check.clone() };
        let (table, bound) = (placement.table, self.dims()[dim]);
        let values = values.pending.into_stored();
        Ok(indices.run(spec, [self.pending.into_stored(), values], table, bound))
    }
}
