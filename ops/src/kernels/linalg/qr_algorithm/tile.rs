//! The QR algorithm on a device.

use cubecl::prelude::*;

use super::advance;
use super::finish::finish;
use super::prepare::prepare;
use super::stack::Stack;
use crate::Real;
use crate::kernels::launch::{Matrices, launch};
use crate::kernels::linalg::launcher::Linalg;
use crate::kernels::linalg::matrix::MatrixView;
use crate::kernels::linalg::transfer::Corner;
use crate::kernels::linalg::workspace::{CubeArgs, Workspace};
use crate::plan::linalg::{Decomposition, Problem};

/// What a launch does.
#[derive(CubeType, CubeLaunch)]
struct Progress {
    first_matrix: usize,
    /// Its steps, of `all`, of which so many are `iterations`.
    first: usize,
    end: usize,
    all: usize,
    iterations: usize,
}

impl<F: Real> Linalg<'_, F> {
    /// The `outputs` are a row of eigenvalues in lexicographic order, and the eigenvectors if wanted.
    pub fn eig(&self, outputs: &[MatrixView], a: &MatrixView) {
        self.qr_algorithm(Problem::General, outputs, a);
    }

    /// The `outputs` are a row of values, and then nothing, the eigenvectors, or `U` and the conjugate of `V`.
    pub(in crate::kernels::linalg) fn qr_algorithm(
        &self,
        problem: Problem,
        outputs: &[MatrixView],
        a: &MatrixView,
    ) {
        let (wanted, [side, _]) =
            (Decomposition { problem, has_vectors: outputs.len() > 1 }, a.sides());
        let (values, factors) = outputs.split_first().expect("there are values");
        assert!(values.sides() == [1, side] && factors.len() == wanted.factors());
        assert!(factors.iter().chain([a]).all(|square| square.sides() == [side; 2]));
        let (layout, steps) = self.regimes.iteration(wanted, side);
        let (all, iterations) = (wanted.steps(side), Decomposition::most_iterations(side));
        let used: Vec<_> = outputs.iter().chain([a]).collect();

        // A workspace in global memory must fit one buffer.
        let room = self.grid.max_bytes();
        let together = match layout.config.shared_cells {
            Some(_) => a.count(),
            None => (room / 2 / (2 * size_of::<F>() * layout.cells)).max(1),
        };
        for first_matrix in (0..a.count()).step_by(together) {
            let count = together.min(a.count() - first_matrix);
            let (dims, args) = self.lasting_cubes(count, layout, &used);
            for first in (0..all).step_by(steps) {
                let end = all.min(first.saturating_add(steps));
                let progress = ProgressLaunch::new(first_matrix, first, end, all, iterations);
                let factors = factors.iter().map(|factor| factor.bind(&dims)).collect();
                // SAFETY: the sizes were asserted, and a tile has the cells of a stack. Its counts come
                // from loops over the side, whatever the matrix holds.
                unsafe {
                    launch!(self.grid, dims => decompose_tiles::<F>(a.bind(&dims), values.bind(&dims), factors, args(), progress, side, wanted));
                }
            }
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn decompose_tiles<F: Real>(
    matrices: &Matrices,
    values: &mut Matrices,
    factors: &mut Sequence<Matrices>,
    args: &CubeArgs<F>,
    progress: &Progress,
    side: usize,
    #[comptime] wanted: Decomposition,
) {
    let mut space = Workspace::<F>::new(args);
    // Tiles past the last matrix repeat it, since their units must reach every barrier.
    if space.first_item() < args.items {
        let a = Stack { side, stride: space.stride, wanted };
        let matrix = Corner::of(progress.first_matrix + min(space.item, args.items - 1));
        let square = space.tile(0usize, 0usize, side, side);
        if progress.first == 0 {
            space.load(square, matrices, matrix);
            prepare::<F, Workspace<F>>(&mut space, a);
        }
        advance::<F, Workspace<F>>(
            &mut space,
            a,
            progress.iterations,
            progress.first,
            progress.end,
        );
        if progress.end == progress.all {
            finish::<F, Workspace<F>>(&mut space, a);
            if space.item < args.items {
                for at in range_stepped(space.unit, side, space.units()) {
                    matrix.set::<F>(values, 0usize, at, space.get(space.start + a.vector(at)));
                }
                #[unroll]
                for at in 0..comptime!(wanted.factors()) {
                    let factor = space.tile(2 * at * side, 0usize, side, side);
                    space.store(factor, &mut factors[at], matrix);
                }
            }
        }
    }
}
