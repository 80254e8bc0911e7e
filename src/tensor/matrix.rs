//! Diagonals and triangles of the last two axes.

use core::ops::Range;

use argand_ops::Window;
use burn_core::tensor::TensorCreationOptions;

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

    /// The diagonal matrix of each vector: `[.., n]` becomes `[.., n, n]`.
    #[track_caller]
    pub fn diag_embed<const D2: usize>(self) -> ComplexTensor<D2> {
        let (op, dims) = ("diag_embed", self.dims());
        let shape = [&dims[..], &dims[D - 1..]].concat();
        check::rank(op, &shape, D2);
        let window = diagonal(Window::whole(&shape));
        ComplexTensor::filled(op, shape.into(), 0, (&self.device(), self.dtype()).into())
            .assigned(op, window, self)
    }

    /// The sum of the main diagonal of each matrix. As in Burn, `[.., m, n]` becomes `[.., 1]`.
    #[track_caller]
    pub fn trace<const D2: usize>(self) -> ComplexTensor<D2> {
        self.diagonals::<D2>("trace").sum_dim(-1)
    }

    /// Keeps the elements on and above a diagonal, which is the main one at 0 and higher if positive.
    /// The others become zero.
    #[track_caller]
    pub fn triu(self, diagonal: i64) -> Self {
        self.triangle("triu", |offsets| diagonal.clamp(offsets.start, offsets.end)..offsets.end)
    }

    /// Keeps the elements on and below a diagonal, counted as in [`Self::triu`].
    #[track_caller]
    pub fn tril(self, diagonal: i64) -> Self {
        self.triangle("tril", |offsets| {
            offsets.start..diagonal.saturating_add(1).clamp(offsets.start, offsets.end)
        })
    }

    #[track_caller]
    fn diagonals<const D2: usize>(self, op: &str) -> ComplexTensor<D2> {
        check::matrices(op, self.pending.shape());
        check::rank(op, diagonal(Window::whole(&self.dims())).shape(), D2);
        self.viewed(diagonal)
    }

    /// Keeps the diagonals that `kept` takes of all.
    #[track_caller]
    fn triangle(self, op: &'static str, kept: impl FnOnce(Range<i64>) -> Range<i64>) -> Self {
        let [rows, columns] = check::matrices(op, self.pending.shape());
        if self.dims().contains(&0) {
            return self;
        }
        // The mask is a Toeplitz matrix: a view of one flag for each diagonal.
        let lowest = 1 - rows as i64;
        let kept = kept(lowest..columns as i64);
        let flags = ComplexTensor::<1>::zeros([rows + columns - 1], (&self.device(), self.dtype()))
            .slice_fill(kept.start - lowest..kept.end - lowest, 1);
        let mask = flags.unfold::<2>(0, columns, 1).flip([0]).broadcast_to(op, &self.dims());
        self.select_if(mask, 0)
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
