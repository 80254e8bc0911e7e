//! Blocked QR. Panels reflect their own block of columns, and each block reflects the rest by products.
//!
//! A stored reflector is `I - v v^H`. A block of them is then `I - V S^-1 V^H`, where `S` is the upper
//! triangle of `V^H V` with ones on its diagonal: the UT transform of Joffrain et al. (2006).

use cubecl::prelude::*;

use super::householder::{project, reflect, reflector_of, scale_of, tile_shape, triangularize};
use crate::kernels::launch::{Matrices, launch};
use crate::kernels::linalg::copy::Elements;
use crate::kernels::linalg::launcher::Linalg;
use crate::kernels::linalg::matrix::MatrixView;
use crate::kernels::linalg::panel::{Band, PanelArgs, Peers};
use crate::kernels::linalg::transfer::Corner;
use crate::kernels::linalg::workspace::{CubeArgs, Workspace};
use crate::kernels::matmul::BlockUpdate;
use crate::plan::linalg::{CubeSize, PANEL, Panel, Sweep, TileShape, Triangle};
use crate::scalar::real::rounded::{Rounded, RoundedExpand};
use crate::{Complex, Real};

/// The most columns that panels update, before they update the rest of the matrix together.
const BLOCK: usize = 128;

/// Tensor cores take a packed copy of their factors, so they get half of the columns at a time, if
/// there are this many.
const MIN_PACKED: usize = 1024;

/// So many cubes keep a large GPU busy.
const CUBES: usize = 256;

/// The scratch of a block's products stays a small part of the matrix.
fn block_width(steps: usize) -> usize {
    (steps / 4).next_multiple_of(PANEL).clamp(PANEL, BLOCK)
}

impl<F: Real> Linalg<'_, F> {
    pub(super) fn blocked_qr(&self, q: &MatrixView, r: &MatrixView, a: &MatrixView) {
        let [rows, columns] = a.sides();
        let steps = rows.min(columns);
        let work = self.scratch(a, columns, rows).transposed();
        self.copy(&work.transposed(), &a.transposed());
        // The phase and the norm of each step.
        let diagonal = self.scratch(a, steps, 2);

        let mut blocks = Vec::new();

        let block = block_width(steps);
        for first in (0..steps).step_by(block) {
            let end = steps.min(first + block);
            let mut step = first;
            while step < end {
                let panel = self.regimes.panel(a.count(), [rows - step, end - step], tile_shape);
                let next = step + panel.width;
                let v = work.block(step.., step..next);
                self.reduce_panel(&v, &diagonal.block(step.., ..), panel);
                self.reflect_columns(&work.block(step.., next..end), &v);
                step = next;
            }
            self.unpack(r, &work, &diagonal, first, end);
            let v = work.block(first.., first..end);
            let gram = self.gram(&v, columns);
            self.reflect_block(&work, [first, end], &v, &gram, Triangle::Lower);
            blocks.push((first, v, gram));
        }
        self.unpack(r, &work, &diagonal, steps, columns);

        let (dims, elements) = self.elements(&[q, &diagonal]);
        // SAFETY: a unit writes one element, and reads the phase of one of the steps.
        unsafe {
            launch!(self.grid, dims => start_q::<F>(q.bind(&dims), diagonal.bind(&dims), elements, steps));
        }
        for (first, v, gram) in blocks.iter().rev() {
            self.reflect_block(q, [*first; 2], v, gram, Triangle::Upper);
        }
    }

    /// Multiplies `matrix` by the product of the `reflectors`, which are zero above the diagonal.
    pub(in crate::kernels::linalg) fn multiply_by_q(
        &self,
        matrix: &MatrixView,
        reflectors: &MatrixView,
    ) {
        let [_, steps] = reflectors.sides();
        let block = block_width(steps);
        for first in (0..steps).step_by(block).rev() {
            let v = reflectors.block(first.., first..steps.min(first + block));
            self.reflect_block(matrix, [first, 0], &v, &self.gram(&v, steps), Triangle::Upper);
        }
    }

    /// `V^H V` for a block of a matrix with so many `columns`.
    fn gram(&self, v: &MatrixView, columns: usize) -> MatrixView {
        let gram = self.scratch(v, v.sides()[1], v.sides()[1]);
        self.product([&v.adjoint(), v, &gram], BlockUpdate::default(), columns >= MIN_PACKED);
        gram
    }

    /// Applies the reflectors `v` to a matrix from a `corner` on: from the first to the last, or
    /// with the upper triangle the other way.
    fn reflect_block(
        &self,
        matrix: &MatrixView,
        corner: [usize; 2],
        v: &MatrixView,
        gram: &MatrixView,
        triangle: Triangle,
    ) {
        let target = matrix.block(corner[0].., corner[1]..);
        let ([_, whole], [_, columns], [width, _]) = (matrix.sides(), target.sides(), gram.sides());
        let may_pack = whole >= MIN_PACKED;
        let is_halved = may_pack && 2 * columns > whole && target.view().count() > 1 << 20;
        let slab = if is_halved { columns.div_ceil(2) } else { columns.max(1) };
        let product = |arrays: [&MatrixView; 3], is_subtracted| {
            self.product(arrays, BlockUpdate { is_subtracted, ..BlockUpdate::default() }, may_pack);
        };
        for first in (0..columns).step_by(slab) {
            let target = target.block(.., first..columns.min(first + slab));
            let weights = self.scratch(v, width, target.sides()[1]);
            product([&v.adjoint(), &target, &weights], false);
            self.solve_in_place(&weights, gram, Sweep::new(triangle, true));
            product([v, &weights, &target], true);
        }
    }

    fn reduce_panel(&self, a: &MatrixView, diagonal: &MatrixView, panel: Panel) {
        let peers = self.peers(a.count(), panel);
        let (dims, args) = self.cubes(a.count() * panel.bands, panel.layout, &[a, diagonal]);
        // SAFETY: the tile was laid out for a band of the panel, each of whose columns is one of
        // the steps.
        unsafe {
            launch!(self.grid, dims => qr_panel::<F>(a.bind(&dims), diagonal.bind(&dims), args, PanelArgs::of(panel), peers));
        }
    }

    fn reflect_columns(&self, target: &MatrixView, panel: &MatrixView) {
        let ([rows, columns], [_, steps]) = (target.sides(), panel.sides());
        if columns == 0 {
            return;
        }
        let shape = |width| TileShape { updated: width, ..tile_shape(rows, width + 1) };
        // One matrix needs narrow tiles to fill a GPU, and a batch wide ones to share its reflectors.
        let wanted = (target.count() * columns / CUBES).clamp(1, columns.min(16));
        let width = self.regimes.longest(CubeSize::Medium, wanted, shape).max(1);
        let items = target.count() * columns.div_ceil(width);
        let (dims, args) = self.cubes(items, self.regimes.place(shape(width)), &[target, panel]);
        let [mut target, mut panel] = [target, panel].map(|matrices| matrices.bind(&dims));
        self.grid.bind_once(&mut [&mut target, &mut panel], 0);
        // SAFETY: both have as many rows, and the tile holds a cube's columns and one reflector.
        unsafe {
            launch!(self.grid, dims => apply_reflectors::<F>(target, panel, args, rows, columns, width, steps));
        }
    }

    /// Moves the columns `first..end` of `R` out of `work`, which keeps only reflectors.
    fn unpack(
        &self,
        r: &MatrixView,
        work: &MatrixView,
        diagonal: &MatrixView,
        first: usize,
        end: usize,
    ) {
        if first == end {
            return;
        }
        let [r, work] = [r, work].map(|matrices| matrices.block(.., first..end));
        let (dims, elements) = self.elements(&[&r, &work, diagonal]);
        // SAFETY: `work` has at least the rows of `r`, and a row on or above the diagonal is a step.
        unsafe {
            launch!(self.grid, dims => unpack_r::<F>(r.bind(&dims), work.bind(&dims), diagonal.bind(&dims), elements, first));
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn qr_panel<F: Real>(
    work: &mut Matrices,
    diagonal: &mut Matrices,
    args: &CubeArgs<F>,
    panel: &PanelArgs,
    peers: &Sequence<Peers<F>>,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let band = Band::load::<F>(&mut space, &*work, panel);
        let (a, matrix, width) = (band.tile, Corner::of(band.matrix), panel.width);
        triangularize::<F>(&mut space, a, peers);
        for column in range_stepped(space.group, width, space.across) {
            let (reflector, scale) =
                (reflector_of::<F>(&space, column), scale_of::<F>(&space, column));
            let factor = reflector.normalizer();
            space.scale(a.column(column), scale, 0usize, column);
            space.scale(a.column(column), factor, column + 1, a.rows);
            if space.lane == 0 {
                space.set(a.at(column, column), reflector.head.scaled(factor));
            }
            if space.lane == 0 && band.index == 0 {
                matrix.set::<F>(diagonal, column, 0usize, reflector.phase);
                matrix.set::<F>(
                    diagonal,
                    column,
                    1usize,
                    Complex::<F>::from_real(reflector.norm.times(scale)),
                );
            }
        }
        space.sync();
        band.store::<F>(&space, work);
    }
}

/// A cube takes `width` of the `columns` through the reflectors of a panel, one after another.
#[cube(launch_unchecked, address_type = "dynamic")]
fn apply_reflectors<F: Real>(
    target: &mut Matrices,
    panel: &Matrices,
    args: &CubeArgs<F>,
    rows: usize,
    columns: usize,
    width: usize,
    steps: usize,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let tiles = columns.div_ceil(width);
        let (matrix, first) = (space.item / tiles, space.item % tiles * width);
        let a = space.tile(0usize, 0usize, rows, min(width, columns - first));
        let v = space.tile(0usize, width, rows, 1usize);
        space.load(a, &*target, Corner::new(matrix, 0usize, first));
        for step in 0..steps {
            space.load(v, panel, Corner::new(matrix, 0usize, step));
            space.sync();
            let head = space.get(v.at(step, 0usize));
            project::<F>(&mut space, a, v.column(0usize), step, step + 1, 0usize);
            reflect::<F>(&mut space, a, v.column(0usize), (head, F::new(1.0)), step, 0usize);
            space.sync();
        }
        space.store(a, target, Corner::new(matrix, 0usize, first));
    }
}

/// The blocks start at the column `first` of their matrices.
#[cube(launch_unchecked, address_type = "dynamic")]
fn unpack_r<F: Real>(
    r: &mut Matrices,
    work: &mut Matrices,
    diagonal: &Matrices,
    elements: &Elements,
    first: usize,
) {
    let (exists, matrix, row, column) = elements.own();
    if exists {
        let mut value = Complex::<F>::zero();
        if row < first + column {
            let phase = matrix.get::<F>(diagonal, row, 0usize);
            value = matrix.get::<F>(&*work, row, column).plain_times(phase.conj());
            matrix.set::<F>(work, row, column, Complex::<F>::zero());
        } else if row == first + column {
            value = matrix.get::<F>(diagonal, row, 1usize);
        }
        matrix.set::<F>(r, row, column, value);
    }
}

/// The identity, with the phases of the steps on its diagonal.
#[cube(launch_unchecked, address_type = "dynamic")]
fn start_q<F: Real>(q: &mut Matrices, diagonal: &Matrices, elements: &Elements, steps: usize) {
    let (exists, matrix, row, column) = elements.own();
    if exists {
        let mut value = Complex::<F>::from_real(F::cast_from(row == column));
        if row == column && row < steps {
            value = matrix.get::<F>(diagonal, row, 0usize);
        }
        matrix.set::<F>(q, row, column, value);
    }
}
