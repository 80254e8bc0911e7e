//! Reading and updating by tuples of indices.

use argand_backends::{Error, Update};
use burn_core::tensor::{DType, Int, Slice, Tensor};

use super::flag::Flag;
use crate::check;
use crate::readback::{Unverified, Verify};
use crate::storage::flat_indices;
use crate::tensor::ComplexTensor;
use crate::{GatherOptions, ScatterOptions};

/// The last axis of `indices`, of length `k`, holds tuples that choose along the tensor's first `k`
/// axes. What they choose has the other axes of `indices`, and then the other axes of the tensor.
impl<const D: usize> ComplexTensor<D> {
    /// Reads by tuples. For `k = 2`: `out[i, ..] = self[indices[i, 0], indices[i, 1], ..]`.
    #[track_caller]
    pub fn gather_nd<const M: usize, const DV: usize>(
        self,
        indices: Tensor<M, Int>,
    ) -> ComplexTensor<DV> {
        self.gather_nd_with(indices, GatherOptions::new())
    }

    /// [`Self::gather_nd`] with options.
    #[track_caller]
    pub fn gather_nd_with<const M: usize, const DV: usize>(
        self,
        indices: Tensor<M, Int>,
        options: GatherOptions,
    ) -> ComplexTensor<DV> {
        self.read_tuples(indices, options).verify_or_panic()
    }

    /// [`Self::gather_nd`], with an error for an index out of range.
    #[track_caller]
    pub fn try_gather_nd<const M: usize, const DV: usize>(
        self,
        indices: Tensor<M, Int>,
    ) -> Result<ComplexTensor<DV>, Error> {
        self.read_tuples(indices, GatherOptions::new()).verify()
    }

    /// The async twin of [`Self::try_gather_nd`].
    #[track_caller]
    pub fn try_gather_nd_async<const M: usize, const DV: usize>(
        self,
        indices: Tensor<M, Int>,
    ) -> impl Future<Output = Result<ComplexTensor<DV>, Error>> + Send {
        self.read_tuples(indices, GatherOptions::new()).verify_async()
    }

    /// [`Self::scatter`] by tuples. `values` has the shape that [`Self::gather_nd`] would give.
    #[doc(alias = "index_put")]
    #[track_caller]
    pub fn scatter_nd<const M: usize, const DV: usize>(
        self,
        indices: Tensor<M, Int>,
        values: ComplexTensor<DV>,
        update: Update,
    ) -> Self {
        self.scatter_nd_with(indices, values, update, ScatterOptions::new())
    }

    /// [`Self::scatter_nd`] with options.
    #[track_caller]
    pub fn scatter_nd_with<const M: usize, const DV: usize>(
        self,
        indices: Tensor<M, Int>,
        values: ComplexTensor<DV>,
        update: Update,
        options: ScatterOptions,
    ) -> Self {
        self.update_tuples(indices, values, update, options).verify_or_panic()
    }

    /// [`Self::scatter_nd`], with an error for an index out of range.
    #[track_caller]
    pub fn try_scatter_nd<const M: usize, const DV: usize>(
        self,
        indices: Tensor<M, Int>,
        values: ComplexTensor<DV>,
        update: Update,
    ) -> Result<Self, Error> {
        self.update_tuples(indices, values, update, ScatterOptions::new()).verify()
    }

    /// The async twin of [`Self::try_scatter_nd`].
    #[track_caller]
    pub fn try_scatter_nd_async<const M: usize, const DV: usize>(
        self,
        indices: Tensor<M, Int>,
        values: ComplexTensor<DV>,
        update: Update,
    ) -> impl Future<Output = Result<Self, Error>> + Send {
        self.update_tuples(indices, values, update, ScatterOptions::new()).verify_async()
    }

    #[track_caller]
    fn read_tuples<const M: usize, const DV: usize>(
        self,
        indices: Tensor<M, Int>,
        options: GatherOptions,
    ) -> Result<Unverified<ComplexTensor<DV>>, Error> {
        let op = "gather_nd";
        let tuples = Tuples::new(op, &self, &indices);
        check::rank(op, &tuples.chosen, DV);
        let (rows, flags) = tuples.rows(indices, options.unchecked)?;
        let matrix: ComplexTensor<2> = self.reshaped(op, &tuples.matrix);
        let rows = matrix.each_slice(op, 0, rows).depending_on(flags);
        Ok(matrix.read_by(rows, options.unchecked())?.map(|rows| rows.reshaped(op, &tuples.chosen)))
    }

    #[track_caller]
    fn update_tuples<const M: usize, const DV: usize>(
        self,
        indices: Tensor<M, Int>,
        values: ComplexTensor<DV>,
        update: Update,
        options: ScatterOptions,
    ) -> Result<Unverified<Self>, Error> {
        let (op, shape, given) = ("scatter_nd", self.dims(), values.dims());
        let tuples = Tuples::new(op, &self, &indices);
        assert!(
            tuples.chosen == given,
            "{op}: the values have the shape {given:?}, but the tensor and the indices call for {:?}",
            tuples.chosen
        );
        let (rows, flags) = tuples.rows(indices, options.unchecked)?;
        let matrix: ComplexTensor<2> = self.reshaped(op, &tuples.matrix);
        let values = values.reshaped(op, &[tuples.count, tuples.matrix[1]]);
        let rows = matrix.each_slice(op, 0, rows).depending_on(flags);
        let matrix = matrix.update_by(rows, values, update, options.unchecked())?;
        Ok(matrix.map(|matrix| matrix.reshaped(op, &shape)))
    }
}

/// Tuples of indices as the rows of a matrix, in which the axes that they choose along are merged.
struct Tuples {
    op: &'static str,
    count: usize,
    /// The lengths of the axes that they choose along.
    bounds: Vec<usize>,
    matrix: [usize; 2],
    /// The shape of what they choose.
    chosen: Vec<usize>,
}

impl Tuples {
    #[track_caller]
    fn new<const D: usize, const M: usize>(
        op: &'static str,
        tensor: &ComplexTensor<D>,
        indices: &Tensor<M, Int>,
    ) -> Self {
        check::same_device(op, &tensor.device(), &indices.device());
        let (dims, given) = (tensor.dims(), indices.dims());
        let (outer, k) = (&given[..M - 1], given[M - 1]);
        assert!(
            (1..=D).contains(&k),
            "{op}: the last axis of the indices {given:?} must have a length from 1 to the rank, {D}"
        );
        let (bounds, inner) = dims.split_at(k);
        Self {
            op,
            count: outer.iter().product(),
            bounds: bounds.to_vec(),
            matrix: [bounds.iter().product(), inner.iter().product()],
            chosen: [outer, inner].concat(),
        }
    }

    /// The row of each tuple, and the flag of each axis. If `unchecked`, there are no flags, and a tuple with
    /// an index out of range gets -1.
    fn rows<const M: usize>(
        &self,
        indices: Tensor<M, Int>,
        unchecked: bool,
    ) -> Result<(Tensor<1, Int>, Vec<Flag>), Error> {
        if self.count == 0 {
            return Ok((flat_indices(indices.into_dispatch()), Vec::new()));
        }
        let is_narrow = indices.dtype().size() <= 4 && i32::try_from(self.matrix[0]).is_ok();
        let dtype = if is_narrow { DType::I32 } else { DType::I64 };
        let (device, tuples) = (indices.device(), flat_indices(indices.into_dispatch()));
        // Burn's fusion would join ops on one number with a neighbour on none, and then run neither. A
        // failure stays with the tensors that it left unwritten.
        let flush = || drop((self.count == 1).then(|| device.flush()));

        flush();
        let mut rows = Tensor::<1, Int>::zeros([self.count], (&device, dtype));
        let mut flags = Vec::new();
        for (axis, &bound) in self.bounds.iter().enumerate() {
            let column =
                tuples.clone().slice(Slice::new(axis as isize, None, self.bounds.len() as isize));
            if !unchecked {
                flags.push(Flag::of(self.op, column.clone().into_dispatch(), axis, bound, None)?);
            }
            let (column, bound) = (column.cast(dtype), bound as i64);
            let next = rows.clone() * bound + column.clone();
            rows = if unchecked {
                let is_low = rows.lower_scalar(0).bool_or(column.clone().lower_scalar(0));
                next.mask_fill(is_low.bool_or(column.greater_equal_scalar(bound)), -1)
            } else {
                next
            };
        }
        flush();
        Ok((rows, flags))
    }
}
