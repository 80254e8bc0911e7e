//! Diagonals and triangles of the last two axes.

use argand_ops::Window;
use burn_core::tensor::{Bool, Device, Tensor, TensorCreationOptions};

use super::ComplexTensor;
use crate::check;

impl ComplexTensor<2> {
    /// The identity matrix.
    #[doc(alias = "identity")]
    #[track_caller]
    pub fn eye(size: usize, options: impl Into<TensorCreationOptions>) -> Self {
        let zeros = Self::filled("eye", [size, size].into(), 0, options.into());
        let ones = ComplexTensor::<1>::ones([size], (&zeros.device(), zeros.dtype()));
        zeros.assigned("eye", diagonal(Window::whole(&[size, size])), ones)
    }
}

impl<const D: usize> ComplexTensor<D> {
    /// The main diagonal of each matrix: `[.., m, n]` becomes `[.., min(m, n)]`.
    #[doc(alias = "diagonal")]
    #[track_caller]
    pub fn diag<const D2: usize>(self) -> ComplexTensor<D2> {
        self.diagonals("diag")
    }

    /// The sum of the main diagonal of each matrix. As in Burn, `[.., m, n]` becomes `[.., 1]`.
    #[track_caller]
    pub fn trace<const D2: usize>(self) -> ComplexTensor<D2> {
        self.diagonals::<D2>("trace").sum_dim(-1)
    }

    /// Keeps the elements on and above a diagonal, which is the main one at 0 and higher if positive.
    /// The others become zero.
    #[must_use]
    #[track_caller]
    pub fn triu(self, diagonal: i64) -> Self {
        self.triangle("triu", diagonal, Tensor::triu_mask)
    }

    /// Keeps the elements on and below a diagonal, counted as in [`Self::triu`].
    #[must_use]
    #[track_caller]
    pub fn tril(self, diagonal: i64) -> Self {
        self.triangle("tril", diagonal, Tensor::tril_mask)
    }

    #[track_caller]
    fn diagonals<const D2: usize>(self, op: &str) -> ComplexTensor<D2> {
        check::matrices(op, self.pending.shape());
        check::rank(op, diagonal(Window::whole(&self.dims())).shape(), D2);
        self.viewed(diagonal)
    }

    #[track_caller]
    fn triangle(
        self,
        op: &str,
        diagonal: i64,
        outside: fn([usize; D], i64, &Device) -> Tensor<D, Bool>,
    ) -> Self {
        let [rows, columns] = check::matrices(op, self.pending.shape());
        if self.dims().contains(&0) {
            return self;
        }
        let mut shape = [1; D];
        shape[D - 2..].copy_from_slice(&[rows, columns]);
        // Burn would compute with a larger offset in 32 bits.
        let mask = outside(shape, diagonal.clamp(-(rows as i64), columns as i64), &self.device());
        self.mask_fill(mask, 0)
    }
}

fn diagonal(matrices: Window) -> Window {
    let (&[rows, columns], outer) = {
        let (outer, last) =
            matrices.shape().split_last_chunk().expect("the caller checked the rank");
        (last, outer.to_vec())
    };
    let (axis, len) = (outer.len(), rows.min(columns));
    let square = matrices.sliced(axis, 0..len, 1).sliced(axis + 1, 0..len, 1);
    square.rearranged(&[outer, vec![len]].concat(), |own| own.min(axis))
}
