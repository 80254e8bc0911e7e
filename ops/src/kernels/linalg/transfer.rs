//! Moving blocks of matrices into and out of a cube's tile.

use cubecl::prelude::*;

use super::matrix::MatrixView;
use super::workspace::{Tile, Workspace, WorkspaceExpand};
use crate::kernels::launch::{LaunchDims, Matrices};
use crate::plan::linalg::MAX_LU_ROWS;
use crate::scalar::linalg::exp2i;
use crate::scalar::real::bits::{has_sign, is_below};
use crate::{Complex, Real};

/// The loads of a unit that are in flight together.
const LOADS: usize = 8;

/// For each row of a block, the row of a matrix that it stands for, and the exponent of its scale. They
/// are the two parts of a complex number.
#[derive(CubeType, CubeLaunch)]
pub(super) struct RowOrder {
    entries: Matrices,
    /// The rows of the matrix.
    pub(super) rows: usize,
}

impl RowOrder {
    /// None or one.
    pub(super) fn of(
        entries: Option<&MatrixView>,
        rows: usize,
        dims: &LaunchDims,
    ) -> SequenceArg<Self> {
        entries.iter().map(|entries| RowOrderLaunch::new(entries.bind(dims), rows)).collect()
    }
}

/// A part that holds a count or a row. Any other number gives [`MAX_LU_ROWS`].
#[cube]
pub(super) fn whole<F: Real>(x: F) -> usize {
    let is_valid = is_below::<F>(x, comptime!(MAX_LU_ROWS as f64)) && !has_sign::<F>(x);
    u32::cast_from(select(is_valid, x, F::new(comptime!(MAX_LU_ROWS as f32)))) as usize
}

/// Where a block lies in global memory.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub(super) struct Corner {
    pub(super) matrix: usize,
    row: usize,
    column: usize,
}

#[cube]
impl Corner {
    pub(super) fn new(matrix: usize, row: usize, column: usize) -> Corner {
        Corner { matrix, row, column }
    }

    pub(super) fn of(matrix: usize) -> Corner {
        Corner::new(matrix, 0usize, 0usize)
    }

    /// An element of the block, whose rows may be in another `order`.
    pub(super) fn read<F: Real>(
        self,
        source: &Matrices,
        order: &Sequence<RowOrder>,
        row: usize,
        column: usize,
    ) -> Complex<F> {
        let (start, column) = (source.matrix(self.matrix), self.column + column);
        let count = order.len();
        if comptime!(count == 0) {
            source.read::<F>(source.at(start, self.row + row, column))
        } else {
            let order = &order[0usize];
            let (row, scale) = self.follow::<F>(order, row);
            source.read::<F>(source.at(start, min(row, order.rows - 1), column)).scaled(scale)
        }
    }

    /// Sets an element, unless the `order` names a row that is not there.
    pub(super) fn write<F: Real>(
        self,
        target: &mut Matrices,
        order: &Sequence<RowOrder>,
        row: usize,
        column: usize,
        value: Complex<F>,
    ) {
        let (start, column) = (target.matrix(self.matrix), self.column + column);
        let count = order.len();
        if comptime!(count == 0) {
            let at = target.at(start, self.row + row, column);
            target.write::<F>(at, value);
        } else {
            let order = &order[0usize];
            let (row, scale) = self.follow::<F>(order, row);
            let at = target.at(start, row, column);
            if row < order.rows {
                target.write::<F>(at, value.scaled(scale));
            }
        }
    }

    pub(super) fn get<F: Real>(self, source: &Matrices, row: usize, column: usize) -> Complex<F> {
        self.read::<F>(source, &Sequence::new(), row, column)
    }

    pub(super) fn set<F: Real>(
        self,
        target: &mut Matrices,
        row: usize,
        column: usize,
        value: Complex<F>,
    ) {
        self.write::<F>(target, &Sequence::new(), row, column, value);
    }

    fn follow<F: Real>(self, order: &RowOrder, row: usize) -> (usize, F) {
        let entries = &order.entries;
        let entry =
            entries.load::<F>(entries.at(entries.matrix(self.matrix), self.row + row, 0usize));
        (whole::<F>(entry.re), exp2i::<F>(i32::cast_from(entry.im)))
    }
}

/// Takes a unit through its share of a block, so that neighbours are adjacent in global memory.
#[derive(CubeType)]
pub(super) struct Cursor {
    major: usize,
    minor: usize,
    majors: usize,
    minors: usize,
    major_step: usize,
    minor_step: usize,
    by_columns: bool,
}

#[cube]
impl Cursor {
    pub(super) fn new<F: Real>(
        space: &Workspace<F>,
        rows: usize,
        columns: usize,
        global: &Matrices,
    ) -> Cursor {
        let by_columns = global.lines.offset(1usize) == 1;
        let (majors, minors) =
            (select(by_columns, columns, rows), select(by_columns, rows, columns));
        let len = max(minors, 1usize);
        Cursor {
            major: space.unit / len,
            minor: space.unit % len,
            majors: select(minors == 0, 0usize, majors),
            minors,
            major_step: space.units() / len,
            minor_step: space.units() % len,
            by_columns,
        }
    }

    pub(super) fn is_inside(&self) -> bool {
        self.major < self.majors
    }

    /// The row and the column, which past the end are still in the block. It then moves on.
    pub(super) fn next(&mut self) -> (usize, usize) {
        let major = min(self.major, self.majors - 1);
        let place = (
            select(self.by_columns, self.minor, major),
            select(self.by_columns, major, self.minor),
        );
        let minor = self.minor + self.minor_step;
        let wraps = minor >= self.minors;
        self.minor = minor - select(wraps, self.minors, 0usize);
        self.major += self.major_step + select(wraps, 1usize, 0usize);
        place
    }
}

/// None of these waits for other units.
#[cube]
impl<F: Real> Workspace<F> {
    pub(super) fn load(&mut self, tile: Tile, source: &Matrices, corner: Corner) {
        self.gather(tile, source, corner, &Sequence::new());
    }

    pub(super) fn store(&self, tile: Tile, target: &mut Matrices, corner: Corner) {
        self.scatter(tile, target, corner, &Sequence::new());
    }

    pub(super) fn gather(
        &mut self,
        tile: Tile,
        source: &Matrices,
        corner: Corner,
        order: &Sequence<RowOrder>,
    ) {
        let mut cursor = Cursor::new::<F>(&*self, tile.rows, tile.columns, source);
        while cursor.is_inside() {
            let mut places = Sequence::<usize>::new();
            let mut wanted = Sequence::<bool>::new();
            let mut values = Sequence::<Complex<F>>::new();
            #[unroll]
            for _ in 0..LOADS {
                wanted.push(cursor.is_inside());
                let (row, column) = cursor.next();
                places.push(tile.at(row, column));
                values.push(corner.read::<F>(source, order, row, column));
            }
            #[unroll]
            for at in 0..LOADS {
                if wanted[at] {
                    self.set(places[at], values[at]);
                }
            }
        }
    }

    pub(super) fn scatter(
        &self,
        tile: Tile,
        target: &mut Matrices,
        corner: Corner,
        order: &Sequence<RowOrder>,
    ) {
        let mut cursor = Cursor::new::<F>(self, tile.rows, tile.columns, &*target);
        while cursor.is_inside() {
            let (row, column) = cursor.next();
            corner.write::<F>(target, order, row, column, self.get(tile.at(row, column)));
        }
    }
}
