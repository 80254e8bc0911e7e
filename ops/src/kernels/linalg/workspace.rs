//! The memory in which the units of a cube work on a tile: shared memory, or else a part of a scratch
//! buffer. The same code thus runs on a CPU, where a cube is one unit. See [`crate::plan::linalg`].

use cubecl::prelude::*;

use super::arithmetic::minus_product;
use crate::kernels::launch::item;
use crate::plan::Traversal;
use crate::plan::linalg::CubeConfig;
use crate::{Complex, Real};

/// An inner loop loads this many elements before it stores any, so that the loads overlap.
pub(super) const IN_FLIGHT: usize = 4;

type Cells<F> = Box<[Vector<F, Const<2>>]>;

/// A `TileLayout` as a kernel takes it.
#[derive(CubeType, CubeLaunch)]
pub(super) struct CubeArgs<F: Real> {
    /// One buffer, or none if there is shared memory.
    scratch: Sequence<Cells<F>>,
    pub(super) items: usize,
    /// The logarithm of `down`.
    shift: usize,
    stride: usize,
    vectors: usize,
    sums: usize,
    cells: usize,
    #[cube(comptime)]
    config: CubeConfig,
    #[cube(comptime)]
    traversal: Traversal,
}

/// A block of the cube's tile.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub(super) struct Tile {
    start: usize,
    stride: usize,
    pub(super) rows: usize,
    pub(super) columns: usize,
}

#[cube]
impl Tile {
    pub(super) fn at(self, row: usize, column: usize) -> usize {
        self.start + column * self.stride + row
    }

    /// The first cell of a column.
    pub(super) fn column(self, column: usize) -> usize {
        self.start + column * self.stride
    }
}

#[derive(CubeType)]
pub(super) struct Workspace<F: Real> {
    cells: Cells<F>,
    start: usize,
    pub(super) stride: usize,
    /// The first cells of the vectors, and of the partial sums.
    pub(super) vectors: usize,
    pub(super) sums: usize,
    /// What the cube works on. There may be more cubes than items.
    pub(super) item: usize,
    pub(super) unit: usize,
    /// The units form `across` groups of `down` lanes. A group shares a column.
    pub(super) lane: usize,
    pub(super) group: usize,
    pub(super) down: usize,
    pub(super) across: usize,
    #[cube(comptime)]
    pub(super) config: CubeConfig,
}

/// Gives shared and global memory one type.
#[cube]
#[allow(unused_variables)]
fn boxed<F: Real>(cells: &[Vector<F, Const<2>>]) -> Cells<F> {
    intrinsic!(|_| cells.expand.into())
}

#[cube]
impl<F: Real> Workspace<F> {
    pub(super) fn new(args: &CubeArgs<F>) -> Workspace<F> {
        let config = comptime!(args.config);
        let is_core = comptime!(args.traversal == Traversal::Chunks);
        let own = if is_core { item(Traversal::Chunks) } else { CUBE_POS };
        let unit = if is_core { 0usize.runtime() } else { UNIT_POS as usize };
        let mut start = 0usize;
        let cells = if comptime!(config.shared_cells.is_some()) {
            let len = comptime!(config.shared_cells.expect("it was tested"));
            boxed::<F>(&Shared::<[Vector<F, Const<2>>]>::new_slice(len))
        } else {
            start = args.cells * if is_core { UNIT_POS as usize } else { own };
            boxed::<F>(&args.scratch[0usize])
        };
        let shift = if is_core { 0usize.runtime() } else { args.shift };
        Workspace::<F> {
            cells,
            start,
            stride: args.stride,
            vectors: start + args.vectors,
            sums: start + args.sums,
            item: own,
            unit,
            lane: unit & ((1 << shift) - 1),
            group: unit >> shift,
            down: 1 << shift,
            across: comptime!(config.units).runtime() >> shift,
            config,
        }
    }

    /// The block of this size whose corner is at a row and a column of the whole tile.
    pub(super) fn tile(&self, row: usize, column: usize, rows: usize, columns: usize) -> Tile {
        Tile { start: self.start + column * self.stride + row, stride: self.stride, rows, columns }
    }

    pub(super) fn units(&self) -> usize {
        comptime!(self.config.units).runtime()
    }

    pub(super) fn get(&self, at: usize) -> Complex<F> {
        Complex::<F>::from_vector(self.cells[at])
    }

    pub(super) fn set(&mut self, at: usize, value: Complex<F>) {
        self.cells[at] = value.to_vector::<F>();
    }

    /// Waits for the writes of all units.
    pub(super) fn sync(&self) {
        if comptime!(self.config.shared_cells.is_some()) {
            sync_cube();
        } else if comptime!(self.config.units > 1) {
            sync_storage();
        }
    }

    /// The unit's share of `target -= factor * source`, for two columns from the row `first` up to `end`.
    pub(super) fn subtract_multiple(
        &mut self,
        target: usize,
        factor: Complex<F>,
        source: usize,
        first: usize,
        end: usize,
    ) {
        for row in range_stepped(first + self.lane, end, IN_FLIGHT * self.down) {
            let mut values = Sequence::<Complex<F>>::new();
            #[unroll]
            for at in 0..IN_FLIGHT {
                // A row past the end is replaced by one of the unit's own, which no other writes.
                let own = select(row + at * self.down < end, row + at * self.down, row);
                values.push(minus_product::<F>(
                    self.get(target + own),
                    factor,
                    self.get(source + own),
                ));
            }
            #[unroll]
            for at in 0..IN_FLIGHT {
                if row + at * self.down < end {
                    self.set(target + row + at * self.down, values[at]);
                }
            }
        }
    }

    /// The unit's share of multiplying a column by a real number, from the row `first` up to `end`.
    pub(super) fn scale(&mut self, column: usize, factor: F, first: usize, end: usize) {
        for row in range_stepped(first + self.lane, end, self.down) {
            let value = self.get(column + row).scaled(factor);
            self.set(column + row, value);
        }
    }
}

/// The value of the unit whose place in the plane differs by the bits of `mask`.
#[cube]
pub(super) fn shuffled<F: Real>(value: Complex<F>, mask: u32) -> Complex<F> {
    Complex::<F>::new(plane_shuffle_xor(value.re, mask), plane_shuffle_xor(value.im, mask))
}
