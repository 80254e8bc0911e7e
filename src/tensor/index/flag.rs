//! The flag by which a device tells of an index out of range.

use argand_backends::table::Table;
use argand_backends::{CheckIndicesSpec, Error, ReshapeSpec, dispatch, raise};
use argand_ops::kernels::index::CollisionSample;
use burn_core::backend::{DispatchTensor, TensorMetadata};
use burn_core::tensor::{DType, Device, Int, Tensor};
use num_complex::Complex64;

use crate::readback::{Check, download};
use crate::storage::flat_indices;
use crate::{ComplexTensor, check};

pub(super) const REMEDY: &str =
    "set `unchecked` in the op's options, or make a `PreparedIndex` beforehand";

/// The output of a [`CheckIndicesSpec`], and what it takes to name a bad index.
#[derive(Clone, Debug)]
pub(super) struct Flag {
    pub(super) op: &'static str,
    /// The flag, and then the count of a sample if there is one.
    pub(super) words: DispatchTensor,
    pub(super) indices: DispatchTensor,
    pub(super) dim: usize,
    pub(super) bound: usize,
}

impl Flag {
    /// Launches the check of `indices` for an axis of length `bound`.
    pub(super) fn of(
        op: &'static str,
        indices: DispatchTensor,
        dim: usize,
        bound: usize,
        sample: Option<CollisionSample>,
    ) -> Result<Self, Error> {
        check::outside_capture(op, Table::of(&Device::new(indices.device()))?, REMEDY)?;
        let words = dispatch(CheckIndicesSpec { bound, sample }, [indices.clone()]);
        Ok(Self { op, words, indices, dim, bound })
    }

    pub(super) fn into_check(self, table: &'static Table) -> Check {
        Check::new(self.op, table, async { self.read().await.map(drop) })
    }

    /// The last of its words. It reads the indices themselves only to name a bad one.
    pub(super) async fn read(self) -> Result<i32, Error> {
        let Self { op, dim, bound, .. } = self;
        let words = download(op, Tensor::<1, Int>::from_dispatch(self.words)).await?;
        let words: &[i32] = bytemuck::cast_slice(words.bytes());
        if words[0] == 0 {
            return Ok(words[words.len() - 1]);
        }

        let data = download(op, flat_indices(self.indices)).await?;
        let is_bad = |index: &i128| !(0..bound as i128).contains(index);
        let first = match data.dtype() {
            DType::U64 => data.iter::<u64>().map(i128::from).find(is_bad),
            _ => data.iter::<i64>().map(i128::from).find(is_bad),
        };
        Err(raise::index_out_of_range(op, first.expect("the device found one"), dim, bound))
    }

    /// NaN if the flag is set, and else `result`. Burn's own reads do not report a deferred check, and
    /// must not give values that look right.
    pub(super) fn spoil<const D: usize>(&self, result: ComplexTensor<D>) -> ComplexTensor<D> {
        let flag = dispatch(ReshapeSpec(vec![1; D]), [self.words.clone()]);
        let flag = ComplexTensor::new(result.pending.companion(result.device(), flag));
        let nan = Complex64::new(f64::NAN, f64::NAN);
        result.select_if(flag.same(0), nan)
    }
}
