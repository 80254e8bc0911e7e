//! The sizes of a product inside a kernel. An item is one split of one product.

use cubecl::prelude::*;

use crate::kernels::launch::{Buffer, View, coordinates, sizes};
use crate::plan::matmul::{MatmulSizes, SplitK};

/// Makes a product one step of a blocked algorithm. Its tiling is then the same at every size, so that
/// a new size compiles no kernel.
#[derive(Clone, Default)]
pub struct BlockUpdate {
    /// Whether it is subtracted from the result.
    pub(crate) is_subtracted: bool,
    /// Whether the result above the diagonal may be left as it is.
    pub(crate) is_lower: bool,
    /// A count for each product of the batch, and a turn. Those whose count is no greater are skipped.
    pub(crate) turn: Option<(View, usize)>,
}

#[derive(CubeType, CubeLaunch)]
struct Turn {
    counts: Buffer,
    turn: usize,
}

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
    /// None or one.
    turn: Sequence<Turn>,
    #[cube(comptime)]
    is_interleaved: bool,
    #[cube(comptime)]
    pub(super) is_subtracted: bool,
    #[cube(comptime)]
    is_lower: bool,
}

impl MatmulShape {
    pub(super) fn of(
        MatmulSizes { batch, rows, columns, inner }: MatmulSizes,
        split: SplitK,
        update: &BlockUpdate,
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
            update
                .turn
                .iter()
                .map(|(counts, turn)| TurnLaunch::new(counts.buffer(), *turn))
                .collect(),
            is_interleaved,
            update.is_subtracted,
            update.is_lower,
        )
    }
}

#[cube]
impl MatmulShape {
    /// Whether a tile of an item is computed. It lies above the row `bottom`, from the column
    /// `edge` on.
    pub(super) fn is_wanted(&self, item: usize, bottom: usize, edge: usize) -> bool {
        let mut is_wanted = item < self.items;
        if comptime!(self.is_lower) {
            is_wanted = is_wanted && edge < bottom;
        }
        #[unroll]
        for at in 0..self.turn.len() {
            let own = &self.turn[at];
            let count = own.counts.read_index(min(item, self.items - 1), own.turn + 1);
            is_wanted = is_wanted && count > own.turn;
        }
        is_wanted
    }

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
