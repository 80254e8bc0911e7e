//! The memory in which the units of a cube work on a tile: shared memory, or else a part of a scratch
//! buffer. The same code thus runs on a CPU, where a cube is one unit. See [`crate::plan::linalg`].

use cubecl::prelude::*;

use super::arithmetic::minus_product;
use crate::kernels::launch::item;
use crate::plan::Traversal;
use crate::plan::linalg::{CubeConfig, IN_FLIGHT};
use crate::{Complex, Real};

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
    pub(super) start: usize,
    /// The cells of each tile.
    pub(super) len: usize,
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
        let mut tile = 0usize;
        let mut unit = UNIT_POS as usize;
        if comptime!(is_core || config.tiles > 1) {
            tile = UNIT_POS as usize / comptime!(config.units);
            unit = UNIT_POS as usize % comptime!(config.units);
        }
        let own = if is_core {
            item(Traversal::Chunks)
        } else {
            CUBE_POS * comptime!(config.tiles) + tile
        };
        let mut start = args.cells * tile;
        let cells = if comptime!(config.shared_cells.is_some()) {
            let len = comptime!(config.tiles * config.shared_cells.expect("it was tested"));
            boxed::<F>(&Shared::<[Vector<F, Const<2>>]>::new_slice(len))
        } else {
            if !is_core {
                start = args.cells * own;
            }
            boxed::<F>(&args.scratch[0usize])
        };
        let shift = if is_core { 0usize.runtime() } else { args.shift };
        Workspace::<F> {
            cells,
            start,
            len: args.cells,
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

    /// The `value` that all units of the cube have, as one that may decide which barriers they reach.
    ///
    /// A browser's compiler takes whatever was loaded from writable memory to differ between units. It has
    /// room for one call in a kernel.
    pub(super) fn uniform(&self, value: F) -> F {
        if comptime!(self.config.checks_uniformity) {
            let mut word = Shared::<F>::new();
            if UNIT_POS == 0 {
                *word = value;
            }
            workgroup_uniform_load(&*word)
        } else {
            value
        }
    }

    /// The first item of the cube. Unlike one derived from `item`, it is [uniform](Self::uniform).
    pub(super) fn first_item(&self) -> usize {
        if comptime!(self.config.tiles > 1) {
            CUBE_POS * comptime!(self.config.tiles)
        } else {
            self.item
        }
    }

    /// The greatest real part that any tile of the cube holds in the cell `at` of this one. It is
    /// [uniform](Self::uniform).
    pub(super) fn greatest_of_tiles(&self, at: usize) -> F {
        let tiles = comptime!(self.config.tiles);
        let first = at - self.item % tiles * self.len;
        let mut greatest = self.get(first).re;
        #[unroll]
        for tile in 1..tiles {
            greatest = max(greatest, self.get(first + tile * self.len).re);
        }
        self.uniform(greatest)
    }

    /// The unit's share of `target -= factor * source`, for two columns from the row `first` up to
    /// `end`.
    pub(super) fn subtract_multiple(
        &mut self,
        target: usize,
        factor: Complex<F>,
        source: usize,
        first: usize,
        end: usize,
    ) {
        let mut row = first + self.lane;
        while row + comptime!(IN_FLIGHT - 1) * self.down < end {
            let mut values = Sequence::<Complex<F>>::new();
            #[unroll]
            for at in 0..IN_FLIGHT {
                let own = row + at * self.down;
                values.push(minus_product::<F>(
                    self.get(target + own),
                    factor,
                    self.get(source + own),
                ));
            }
            #[unroll]
            for at in 0..IN_FLIGHT {
                self.set(target + row + at * self.down, values[at]);
            }
            row += IN_FLIGHT * self.down;
        }
        for own in range_stepped(row, end, self.down) {
            let value = minus_product::<F>(self.get(target + own), factor, self.get(source + own));
            self.set(target + own, value);
        }
    }

    /// The rows from one of a unit's strips to its next.
    pub(super) fn strip_step(&self) -> usize {
        comptime!(self.config.strip()) * self.down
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
