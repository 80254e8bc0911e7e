//! Copying matrices, with their rows in another order or not.

use cubecl::prelude::*;

use super::launcher::Linalg;
use super::matrix::MatrixView;
use super::transfer::{Corner, RowOrder};
use crate::Real;
use crate::kernels::launch::{LaunchDims, Matrices, coordinates, item, launch, sizes};
use crate::plan::Traversal;

/// A unit for each element of a batch of matrices.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Elements {
    shape: Sequence<usize>,
    #[cube(comptime)]
    traversal: Traversal,
}

#[cube]
impl Elements {
    /// Whether this unit has one, and its matrix, row and column.
    pub(super) fn own(&self) -> (bool, Corner, usize, usize) {
        let at = coordinates(item(comptime!(self.traversal)), &self.shape);
        (at[0] < self.shape[0], Corner::of(at[0]), at[1], at[2])
    }
}

impl<F: Real> Linalg<'_, F> {
    /// Covers the elements of the first of the matrices that a kernel uses.
    pub(super) fn elements(&self, used: &[&MatrixView]) -> (LaunchDims, ElementsLaunch) {
        let ([rows, columns], count) = (used[0].sides(), used[0].count());
        let elements = ElementsLaunch::new(sizes(&[count, rows, columns]), self.grid.traversal);
        (self.units(count * rows * columns, used), elements)
    }

    pub(super) fn copy(&self, to: &MatrixView, from: &MatrixView) {
        self.permute(to, from, [None, None]);
    }

    /// Reads rows in the first of the `orders`, and writes them in the second. See [`RowOrder`].
    pub(super) fn permute(
        &self,
        to: &MatrixView,
        from: &MatrixView,
        orders: [Option<&MatrixView>; 2],
    ) {
        assert_eq!(to.view().shape, from.view().shape);
        if to.sides().contains(&0) {
            return;
        }
        let used: Vec<_> = [to, from].into_iter().chain(orders.into_iter().flatten()).collect();
        let (dims, elements) = self.elements(&used);
        let [gather, scatter] = orders.map(|order| RowOrder::of(order, to.sides()[0], &dims));
        // SAFETY: the two have one shape, an order has an entry for each row, and what it names is
        // tested.
        unsafe {
            launch!(self.grid, dims => copy_rows::<F>(from.bind(&dims), to.bind(&dims), gather, scatter, elements));
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn copy_rows<F: Real>(
    from: &Matrices,
    to: &mut Matrices,
    gather: &Sequence<RowOrder>,
    scatter: &Sequence<RowOrder>,
    elements: &Elements,
) {
    let (exists, matrix, row, column) = elements.own();
    if exists {
        matrix.write::<F>(to, scatter, row, column, matrix.read::<F>(from, gather, row, column));
    }
}
