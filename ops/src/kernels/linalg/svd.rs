//! The singular value decomposition.
//!
//! A matrix that is not square is first reduced to the triangle of its QR factorisation. A small square one
//! takes the QR algorithm. For a large one, products alone give the polar decomposition `a = x h`, and `h`
//! has the singular values and `V` for its eigenvalues and eigenvectors. `U` then comes from the QR
//! factorisation of `a V`, and so is unitary also where `x` is not.

use cubecl::prelude::*;

use super::copy::Elements;
use super::eigh::Hermitian;
use super::launcher::Linalg;
use super::matrix::MatrixView;
use super::scale::Rescale;
use crate::kernels::launch::{Matrices, launch};
use crate::plan::linalg::{MAX_ITERATED, Problem, polar_scales};
use crate::scalar::real::rounded::{Rounded, RoundedExpand};
use crate::{Complex, Real};

impl<F: Real> Linalg<'_, F> {
    /// The `outputs` are a row of descending singular values, and if wanted `u` and `vh`, reduced or full.
    pub fn svd(&self, outputs: &[MatrixView], a: &MatrixView) {
        let ([rows, columns], values) = (a.sides(), &outputs[0]);
        match outputs {
            _ if rows == columns => self.square_svd(outputs, a),
            _ if rows > columns => self.tall_svd(outputs, a),
            [_, u, vh] => {
                self.tall_svd(&[values.clone(), vh.transposed(), u.transposed()], &a.transposed())
            }
            _ => self.tall_svd(outputs, &a.transposed()),
        }
        if let [_, u, vh] = outputs
            && (rows != columns || rows > MAX_ITERATED)
        {
            self.fix_phases(u, Some(vh), values);
        }
    }

    fn tall_svd(&self, outputs: &[MatrixView], a: &MatrixView) {
        let [rows, side] = a.sides();
        let inner = outputs.get(1).map_or(side, |u| u.sides()[1]);
        let (q, r) = (self.scratch(a, rows, inner), self.scratch(a, inner, side));
        self.qr(&q, &r, a);
        let r = r.block(..side, ..);
        let [values, u, vh] = outputs else { return self.square_svd(outputs, &r) };
        let [left, right] = [(); 2].map(|()| self.scratch(a, side, side));
        self.square_svd(&[values.clone(), left.clone(), right.clone()], &r);
        self.multiply(&u.block(.., ..side), &q.block(.., ..side), &left);
        self.copy(&u.block(.., side..), &q.block(.., side..));
        self.copy(vh, &right);
    }

    fn square_svd(&self, outputs: &[MatrixView], a: &MatrixView) {
        match outputs {
            _ if a.sides()[0] > MAX_ITERATED => self.polar_svd(outputs, a),
            [values, u, vh] => self.qr_algorithm(
                Problem::Singular,
                &[values.clone(), u.clone(), vh.transposed()],
                a,
            ),
            _ => self.qr_algorithm(Problem::Singular, outputs, a),
        }
    }

    /// The factors serve as scratch until they are due.
    fn polar_svd(&self, outputs: &[MatrixView], a: &MatrixView) {
        let ([side, _], values, largest) = (a.sides(), &outputs[0], self.largest_parts(a));
        let square = || self.scratch(a, side, side);
        let shrink = |to: &MatrixView| {
            self.copy(to, a);
            self.rescale(to, &largest, Rescale::Shrink);
        };
        let [mut x, mut spare] = [1, 2].map(|at| outputs.get(at).cloned().unwrap_or_else(square));
        let inner = square();
        shrink(&x);
        for (at, scale) in polar_scales(2f64.powi(-F::FRACTION)).into_iter().enumerate() {
            self.multiply(&inner, &x.adjoint(), &x);
            self.polar_step(&inner, scale, at == 0);
            self.multiply(&spare, &x, &inner);
            (x, spare) = (spare, x);
        }
        shrink(&spare);
        self.multiply(&inner, &x.adjoint(), &spare);
        // The negated eigenvalues ascend as the singular values descend.
        let work = self.hermitian(x, &inner, Hermitian::NegatedPart);
        let (v, factors) = (inner, &outputs[1..]);
        self.blocked_eigh(values, factors.first().and(Some(&v)), work);
        self.rescale(values, &largest, Rescale::SingularValues);
        if let [u, vh] = factors {
            let image = square();
            // By halves, so that tensor cores pack less at a time.
            for rows in [0..side / 2, side / 2..side] {
                self.multiply(&image.block(rows.clone(), ..), &spare.block(rows, ..), &v);
            }
            self.copy(vh, &v.adjoint());
            self.qr(u, &v, &image);
        }
    }

    /// Turns `x^H x` into the right factor of a step. The first also takes `x` to unit norm.
    fn polar_step(&self, gram: &MatrixView, scale: f32, is_first: bool) {
        let trace = is_first.then(|| self.scratch(gram, 1, 1));
        trace.iter().for_each(|trace| self.column_sums(trace, &gram.diagonal()));
        let (dims, elements) = self.elements(&[gram]);
        let trace = trace.iter().map(|trace| trace.bind(&dims)).collect();

        // SAFETY: a unit takes one element, and the trace of its matrix.
        unsafe {
            launch!(self.grid, dims => newton_schulz::<F>(gram.bind(&dims), trace, elements, scale));
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn newton_schulz<F: Real>(
    gram: &mut Matrices,
    trace: &Sequence<Matrices>,
    elements: &Elements,
    scale: f32,
) {
    let (exists, matrix, row, column) = elements.own();
    if exists {
        let scale = F::cast_from(scale);
        let mut constant = select(row == column, F::new(1.5) * scale, F::new(0.0));
        let mut slope = F::new(-0.5) * scale * scale * scale;
        #[unroll]
        for at in 0..trace.len() {
            // Only a matrix of zeros or subnormals has a smaller one.
            let square = max(matrix.get::<F>(&trace[at], 0usize, 0usize).re, F::new(1.0));
            constant /= square.root();
            slope /= square * square.root();
        }
        let z = matrix.get::<F>(&*gram, row, column);
        matrix.set::<F>(
            gram,
            row,
            column,
            Complex::<F>::new(fma(slope, z.re, constant), slope * z.im),
        );
    }
}
