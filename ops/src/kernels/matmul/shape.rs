//! The sizes of a product inside a kernel. An item is one split of one product.

use cubecl::prelude::*;

use crate::kernels::launch::{coordinates, sizes};
use crate::plan::matmul::{MatmulSizes, SplitK};

#[derive(CubeType, CubeLaunch)]
pub(super) struct MatmulShape {
    /// The shape of the items: the batch, with the splits before or after it if there are several.
    shape: Sequence<usize>,
    pub(super) items: usize,
    pub(super) rows: usize,
    pub(super) columns: usize,
    inner: usize,
    /// The most terms of an item.
    pub(super) span: usize,
    #[cube(comptime)]
    is_interleaved: bool,
}

impl MatmulShape {
    pub(super) fn of(
        MatmulSizes { batch, rows, columns, inner }: MatmulSizes,
        split: SplitK,
    ) -> MatmulShapeLaunch {
        let SplitK { parts, span, is_interleaved } = split;
        let mut shape = vec![batch];
        if parts > 1 {
            shape.insert(usize::from(is_interleaved), parts);
        }
        MatmulShapeLaunch::new(
            sizes(&shape),
            batch * parts,
            rows,
            columns,
            inner,
            span,
            is_interleaved,
        )
    }
}

#[cube]
impl MatmulShape {
    /// The product that an item belongs to, and its first term. Past the last item, it is the last.
    pub(super) fn locate(&self, item: usize) -> (usize, usize) {
        let at = coordinates(min(item, self.items - 1), &self.shape);
        let rank = at.len();
        let product = at[comptime!(if self.is_interleaved { 0 } else { rank - 1 })];
        let mut first = 0usize;
        if comptime!(self.is_interleaved) {
            first = at[1];
        } else if comptime!(rank == 2) {
            first = at[0] * self.span;
        }
        (product, first)
    }

    /// Where an item's term number `iter` lies on the inner axis, and whether it exists. If not, the
    /// place is still safe to read.
    pub(super) fn term(&self, first: usize, iter: usize) -> (usize, bool) {
        let place = if comptime!(self.is_interleaved) {
            first + iter * self.shape[1]
        } else {
            first + iter
        };
        (min(place, self.inner - 1), place < self.inner)
    }

    /// How many terms an item has, if the splits are not interleaved.
    pub(super) fn terms(&self, first: usize) -> usize {
        min(self.span, self.inner - first)
    }
}
