//! What the launches of every factorisation share.

use core::marker::PhantomData;

use super::matrix::MatrixView;
use super::workspace::CubeArgsLaunch;
use crate::Real;
use crate::expr::Kind;
use crate::kernels::launch::{Grid, LaunchDims, bind, index_bound};
use crate::kernels::matmul::{BlockUpdate, Matmul};
use crate::layout::Walk;
use crate::plan::linalg::{Regimes, TileLayout};
use crate::plan::matmul::{MatmulAxes, MatmulSizes};
use crate::plan::{MatmulStrategy, Traversal};

/// A device, and the rows of its dispatch table. Matrices have parts of type `F`.
pub struct Linalg<'a, F> {
    pub(super) grid: Grid<'a>,
    pub(super) regimes: Regimes,
    products: &'a dyn Fn(MatmulSizes) -> MatmulStrategy,
    parts: PhantomData<F>,
}

impl<'a, F: Real> Linalg<'a, F> {
    pub fn new(
        grid: Grid<'a>,
        regimes: Regimes,
        products: &'a dyn Fn(MatmulSizes) -> MatmulStrategy,
    ) -> Self {
        Self { grid, regimes, products, parts: PhantomData }
    }

    /// Allocates row-major matrices with the batch of another.
    pub(super) fn scratch(&self, like: &MatrixView, rows: usize, columns: usize) -> MatrixView {
        let shape = [like.batch(), &[rows, columns]].concat();
        MatrixView::new(self.grid.array::<F>(Kind::Complex, shape), like.batch())
    }

    /// Covers `items` with a unit each, for a kernel that uses these matrices.
    pub(super) fn units(&self, items: usize, used: &[&MatrixView]) -> LaunchDims {
        self.grid.dims(items, index_bound(used.iter().map(|matrices| matrices.view())))
    }

    /// Covers `items` with a cube each, or on a CPU with a core.
    pub(super) fn cubes(
        &self,
        items: usize,
        layout: TileLayout,
        used: &[&MatrixView],
    ) -> (LaunchDims, CubeArgsLaunch<F>) {
        let (dims, args) = self.lasting_cubes(items, layout, used);
        (dims, args())
    }

    /// The same for several launches. On a GPU, a workspace in global memory lasts from one to the next.
    pub(super) fn lasting_cubes(
        &self,
        items: usize,
        layout: TileLayout,
        used: &[&MatrixView],
    ) -> (LaunchDims, impl Fn() -> CubeArgsLaunch<F> + use<F>) {
        let TileLayout { config, down, stride, vectors, sums, cells } = layout;
        let holders = self
            .grid
            .per_traversal(items, items.min(self.grid.units()))
            .next_multiple_of(config.tiles);
        let global = config.shared_cells.is_none().then(|| holders.saturating_mul(2 * cells));
        let bound =
            index_bound(used.iter().map(|matrices| matrices.view())).max(global.unwrap_or(0));
        let dims = match self.grid.traversal {
            Traversal::Vectors => self.grid.cube_dims(
                items.saturating_mul(config.units),
                config.tiles * config.units,
                bound,
            ),
            Traversal::Chunks => self.grid.dims(items, bound),
        };
        let scratch = global.map(|len| self.grid.scratch::<F>(len));
        let (shift, traversal) = (down.ilog2() as usize, self.grid.traversal);
        (dims, move || {
            let scratch = scratch.iter().map(bind).collect();
            CubeArgsLaunch::new(
                scratch, items, shift, stride, vectors, sums, cells, config, traversal,
            )
        })
    }

    /// `out = left * right`.
    pub(super) fn multiply(&self, out: &MatrixView, left: &MatrixView, right: &MatrixView) {
        self.product([left, right, out], BlockUpdate::default(), true);
    }

    /// `out -= left * right`.
    pub(super) fn subtract(&self, out: &MatrixView, left: &MatrixView, right: &MatrixView) {
        let update = BlockUpdate { is_subtracted: true, ..BlockUpdate::default() };
        self.product([left, right, out], update, true);
    }

    /// A product of the first two `arrays` into the third, unless it is empty. It takes the
    /// kernel of medium products whatever its size, or tensor cores if it is large and `may_pack`.
    pub(super) fn product(&self, arrays: [&MatrixView; 3], update: BlockUpdate, may_pack: bool) {
        let [left, right, out] = arrays;
        let ([rows, columns], [_, inner]) = (out.sides(), left.sides());
        assert_eq!([left.sides(), right.sides()], [[rows, inner], [inner, columns]]);
        assert!(left.batch() == out.batch() && right.batch() == out.batch());
        if rows * columns == 0 {
            return;
        }
        let [a, b, c] = arrays.map(MatrixView::steps);
        let walk = |len, steps: [isize; 3]| Walk {
            shape: [len][..].into(),
            strides: steps.map(|step| [step][..].into()).into(),
        };
        let groups = MatmulAxes {
            batch: Walk::new(out.batch(), &arrays.map(|array| array.0.strides())),
            rows: walk(rows, [a[0], 0, c[0]]),
            columns: walk(columns, [0, b[1], c[1]]),
            inner: walk(inner, [a[1], b[0], 0]),
        };
        let strategy = match (self.products)(groups.sizes()) {
            MatmulStrategy::TensorCores if may_pack => MatmulStrategy::TensorCores,
            _ => (self.products)(MatmulSizes { batch: 1, rows: 64, columns: 64, inner: 64 }),
        };
        let arrays = arrays.map(|array| array.0.clone());
        Matmul { arrays, groups, grid: self.grid, update: Some(update) }
            .launch::<F>(strategy, false);
    }
}
