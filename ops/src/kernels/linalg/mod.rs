//! Batches of small linear systems.

use cubecl::prelude::*;

use super::launch::{Grid, Labelled, Matrices, index_bound, item, unwritten};
use crate::kernels::launch::launch;
use crate::layout::Walk;
use crate::plan::{SHARED_BYTES, SolveStrategy, Traversal};
use crate::scalar::elimination::{MAX_UNKNOWNS, System};
use crate::{Complex, Real};

/// The right-hand sides that a unit takes on its own. With more, Mesa would end its loops.
const RHS_PER_UNIT: usize = 8;

/// Up to this many unknowns, each size has an unrolled kernel.
const UNROLLED: usize = 8;

/// The shape of the kernel. An item is one matrix with some of its right-hand sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct SolveConfig {
    /// The most unknowns.
    rows: usize,
    /// The most right-hand sides of an item.
    sides: usize,
    /// The units that share an item. Unless that is one, it lies in shared memory.
    members: usize,
    /// The items in one array.
    items: usize,
    /// Whether there are exactly `rows` unknowns, and the loops over them are unrolled.
    is_unrolled: bool,
}

impl SolveConfig {
    fn new<F>(grid: Grid, strategy: SolveStrategy, unknowns: usize, sides: usize) -> Self {
        let shared = grid.client.properties().hardware.max_shared_memory_size.min(SHARED_BYTES);
        let alone = |rows, sides| Self { rows, sides, members: 1, items: 1, is_unrolled: false };
        let in_registers = alone(Self::rows(unknowns), RHS_PER_UNIT);
        match strategy {
            SolveStrategy::SharedMemory => {
                Self::in_shared_memory::<F>(shared, unknowns, sides).unwrap_or(in_registers)
            }
            SolveStrategy::Registers => in_registers,
            // A CPU gains nothing from a smaller array, and so compiles one kernel.
            SolveStrategy::Chunks => alone(MAX_UNKNOWNS, MAX_UNKNOWNS),
        }
    }

    /// An item has fewer right-hand sides if they do not fit the `shared` bytes. A unit alone could
    /// not hold them, since WGSL allows it only 8,192 bytes.
    fn in_shared_memory<F>(shared: usize, unknowns: usize, sides: usize) -> Option<Self> {
        let (rows, members) = (Self::rows(unknowns), unknowns.next_power_of_two().max(4));
        let most = if sides == 1 { 1 } else { members };
        (0..=most.ilog2()).find_map(|halvings| {
            let is_unrolled = unknowns <= UNROLLED;
            let cooperative =
                Self { rows, sides: most >> halvings, members, items: 1, is_unrolled };
            let fitting = shared / (2 * cooperative.cells() * size_of::<F>());
            Some(Self { items: (1 << fitting.checked_ilog2()?).min(128 / members), ..cooperative })
        })
    }

    fn rows(unknowns: usize) -> usize {
        if unknowns <= UNROLLED { unknowns } else { unknowns.next_power_of_two() }
    }

    /// An odd stride avoids bank conflicts down a column.
    fn stride(&self) -> usize {
        (self.rows + self.sides) | 1
    }

    fn cells(&self) -> usize {
        self.rows * self.stride()
    }
}

/// Solves `matrices * solutions = rhs`, which have elements, computing in `F`. The last three labels
/// run over the equations, the unknowns and the right-hand sides, and the others over the batch.
///
/// # Panics
///
/// If the matrices are not square, or are too large.
pub fn solve<F: Real>(
    grid: Grid,
    strategy: SolveStrategy,
    [matrices, rhs, solutions]: [&Labelled; 3],
) {
    let (outer, &[equations, unknowns, sides]) =
        matrices.view.shape.split_last_chunk().expect("there are three labels");
    assert!(equations == unknowns && unknowns <= MAX_UNKNOWNS, "{matrices:?} cannot be solved");
    let strides = [matrices, rhs, solutions].map(Labelled::strides);
    let batch = Walk::new(outer, &strides);
    let [equation, unknown, side] = [0, 1, 2].map(|at| {
        let label = outer.len() + at;
        Walk::new(&matrices.view.shape[label..=label], &strides.map(|all| &all[label..=label]))
    });
    let config = SolveConfig::new::<F>(grid, strategy, unknowns, sides);
    let items = batch.count() * sides.div_ceil(config.sides);
    let index_bound = index_bound([&matrices.view, &rhs.view, &solutions.view]);
    let dims = match config.members {
        1 => grid.dims(items, index_bound),
        members => grid.cube_dims(items * members, config.items * members, index_bound),
    };
    let matrices = matrices.bind([&batch, &equation, &unknown], 0, &dims);
    let rhs = rhs.bind([&batch, &equation, &side], 1, &dims);
    let solutions = solutions.bind([&batch, &unknown, &side], 2, &dims);
    // SAFETY: `Labelled::new` has checked the arrays against the labels, within which the kernel
    // stays. An item has no more unknowns and right-hand sides than the config allocates.
    unsafe {
        launch!(grid, dims => solve_systems::<F>(
            matrices, rhs, solutions, items, unknowns, sides, config, grid.traversal,
        ));
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn solve_systems<F: Real>(
    matrices: &Matrices,
    rhs: &Matrices,
    solutions: &mut Matrices,
    items: usize,
    unknowns: usize,
    sides: usize,
    #[comptime] config: SolveConfig,
    #[comptime] traversal: Traversal,
) {
    let members = comptime!(config.members);
    let own = item(traversal) / members;
    // Padding units repeat the last item, since they must reach every barrier.
    let task = min(own, items - 1);
    let groups = sides.div_ceil(comptime!(config.sides));
    let first = task % groups * comptime!(config.sides);
    let system = System {
        start: own % comptime!(config.items) * comptime!(config.cells()),
        apart: comptime!(config.items * config.cells()).runtime(),
        stride: comptime!(config.stride()).runtime(),
        unknowns: if comptime!(config.is_unrolled) {
            comptime!(config.rows).runtime()
        } else {
            unknowns
        },
        width: unknowns + min(sides - first, comptime!(config.sides)),
    };
    let len = comptime!(2 * config.items * config.cells());
    let place = (task / groups, first);
    if comptime!(members > 1) {
        let mut cells = Shared::<[F]>::new_slice(len);
        solve_item::<F>(matrices, rhs, solutions, &mut cells, &system, place, own < items, config);
    } else {
        let mut cells = unwritten::<F>(len);
        if own < items {
            solve_item::<F>(
                matrices,
                rhs,
                solutions,
                cells.as_mut_slice(),
                &system,
                place,
                true,
                config,
            );
        }
    }
}

/// `place` has the matrix, and the first right-hand side.
#[cube]
fn solve_item<F: Real>(
    matrices: &Matrices,
    rhs: &Matrices,
    solutions: &mut Matrices,
    cells: &mut [F],
    system: &System,
    place: (usize, usize),
    is_wanted: bool,
    #[comptime] config: SolveConfig,
) {
    let members = comptime!(config.members);
    let is_unrolled = comptime!(config.is_unrolled);
    let (matrix, first) = place;
    let member = UNIT_POS as usize % members;
    let (unknowns, sides) = (system.unknowns, system.width - system.unknowns);
    let start = matrices.matrix(matrix);
    for column in range_stepped(member, unknowns, members) {
        #[unroll(is_unrolled)]
        for row in 0..unknowns {
            let at = start + matrices.lines.offset(row) + matrices.along.offset(column);
            system.write::<F>(cells, row, column, matrices.read::<F>(at));
        }
    }
    let start = rhs.matrix(matrix);
    for element in range_stepped(member, unknowns * sides, members) {
        let (row, side) = (element / sides, element % sides);
        let at = start + rhs.lines.offset(row) + rhs.along.offset(first + side);
        system.write::<F>(cells, row, unknowns + side, rhs.read::<F>(at));
    }
    if comptime!(members > 1) {
        sync_cube();
    }
    system.solve::<F>(cells, member, members, is_unrolled);
    if comptime!(members > 1) {
        sync_cube();
    }
    if is_wanted {
        let start = solutions.matrix(matrix);
        for element in range_stepped(member, unknowns * sides, members) {
            let (row, side) = (element / sides, element % sides);
            let value: Complex<F> = system.read::<F>(&*cells, row, unknowns + side);
            let at = start + solutions.lines.offset(row) + solutions.along.offset(first + side);
            solutions.write::<F>(at, value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// WebGPU promises 16 KiB, and the drivers that have `f64` give 32.
    #[test]
    fn every_system_fits_the_least_shared_memory() {
        for (unknowns, sides) in (1..=MAX_UNKNOWNS).flat_map(|n| [(n, 1), (n, 2), (n, 99)]) {
            assert!(SolveConfig::in_shared_memory::<f32>(16 << 10, unknowns, sides).is_some());
            assert!(SolveConfig::in_shared_memory::<f64>(32 << 10, unknowns, sides).is_some());
        }
    }
}
