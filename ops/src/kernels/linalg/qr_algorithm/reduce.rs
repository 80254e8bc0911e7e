//! Householder reduction to Hessenberg or bidiagonal form. That of a Hermitian matrix is tridiagonal.
//!
//! The off-diagonal comes out real, and always lies below the diagonal. What is further below is stale.

use cubecl::prelude::*;

use super::memory::*;
use super::stack::*;
use crate::kernels::linalg::arithmetic::{minus_product, plus_dot};
use crate::plan::linalg::Problem;
use crate::plan::matmul::RUN;
use crate::scalar::linalg::Reflector;
use crate::{Complex, Real};

/// The end of a row or a column.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
struct Line {
    start: usize,
    step: usize,
    len: usize,
}

#[cube]
impl Line {
    #[inline(always)]
    fn new(a: Stack, is_row: bool, index: usize, first: usize) -> Line {
        Line {
            start: select(is_row, a.at(index, first), a.at(first, index)),
            step: select(is_row, a.stride, 1usize),
            len: a.side - first,
        }
    }

    #[inline(always)]
    fn at(self, position: usize) -> usize {
        self.start + position * self.step
    }
}

/// Reduces one column, and for singular values one row too.
#[cube]
#[inline(always)]
pub(super) fn reduce<F: Real, M: Memory<F>>(memory: &mut M, a: Stack, step: usize) {
    let (side, next, rows) = (a.side, step + 1, a.rows());
    let problem = comptime!(a.wanted.problem);
    if comptime!(problem == Problem::Singular) {
        let (v, plain) = (Line::new(a, false, step, step), F::new(1.0));
        let left = reflector::<F, M>(&*memory, v);
        reflect_lines::<F, M>(memory, a, (v, left), next, (min(2 * side, rows), rows), plain);
        settle::<F, M>(memory, a.at(step, step), left);
        if next < side {
            let v = Line::new(a, true, step, next);
            let right = reflector::<F, M>(&*memory, v);
            reflect_lines::<F, M>(memory, a, (v, right), side, (next, min(2 * side, rows)), plain);
            settle::<F, M>(memory, a.at(next, step), right);
        }
    } else if next < side {
        let (v, conjugated) = (Line::new(a, false, step, next), F::new(-1.0));
        let both = reflector::<F, M>(&*memory, v);
        let top = next * comptime!(usize::from(problem == Problem::Hermitian));
        reflect_lines::<F, M>(memory, a, (v, both), next, (side, rows), conjugated);
        reflect_lines::<F, M>(memory, a, (v, both), side, (top, side), conjugated);
        settle::<F, M>(memory, v.start, both);
    }
}

/// Only the first unit reads this cell again before the next barrier.
#[cube]
#[inline(always)]
fn settle<F: Real, M: Memory<F>>(memory: &mut M, at: usize, reflector: Reflector<F>) {
    if memory.first() == 0 {
        memory.write(at, Complex::<F>::from_real(reflector.norm));
    }
}

/// Every unit finds it for itself, which is as fast as waiting for one.
#[cube]
#[inline(always)]
fn reflector<F: Real, M: Memory<F>>(memory: &M, v: Line) -> Reflector<F> {
    Reflector::<F>::new(memory.read(v.start), tail_dot::<F, M>(memory, v, v, F::new(1.0)).re)
}

#[cube]
#[inline(always)]
fn signed<F: Real>(z: Complex<F>, sign: F) -> Complex<F> {
    Complex::<F>::new(z.re, z.im * sign)
}

/// `v^H x` without the first term. The imaginary parts of `v` take the `sign`.
#[cube]
#[inline(always)]
fn tail_dot<F: Real, M: Memory<F>>(memory: &M, v: Line, x: Line, sign: F) -> Complex<F> {
    let mut sum = Complex::<F>::zero();
    for start in stepped(1usize, v.len, RUN) {
        let mut run = Complex::<F>::zero();
        for at in start..min(start + RUN, v.len) {
            let own = signed::<F>(memory.read(v.at(at)), sign);
            run = plus_dot::<F>(run, own, memory.read(x.at(at)));
        }
        sum = sum.plus(run);
    }
    sum
}

/// Reflects the columns from `first_column` on, and a range of `rows`, for which the imaginary parts of
/// the reflector take the `row_sign`. It also removes the reflector's phase, and ends with a barrier.
#[cube]
#[inline(always)]
fn reflect_lines<F: Real, M: Memory<F>>(
    memory: &mut M,
    a: Stack,
    by: (Line, Reflector<F>),
    first_column: usize,
    rows: (usize, usize),
    row_sign: F,
) {
    let (v, reflector) = by;
    let (first_row, end_row) = rows;
    let (columns, last) = (a.side - first_column, v.len - 1);
    for line in stepped(memory.first(), columns + end_row - first_row, memory.step()) {
        let is_row = line >= columns;
        let index = select(is_row, line + first_row - min(line, columns), line + first_column);
        let x = Line::new(a, is_row, index, a.side - v.len);
        let sign = select(is_row, row_sign, F::new(1.0));
        let (head, first) = (signed::<F>(reflector.head, sign), memory.read(x.start));
        let tail = tail_dot::<F, M>(&*memory, v, x, sign);
        let weight = plus_dot::<F>(tail, head, first).scaled(reflector.tau);
        let phase = signed::<F>(reflector.phase, sign);
        let reflected = minus_product::<F>(first, weight, head);
        memory.write(x.start, plus_dot::<F>(Complex::<F>::zero(), phase, reflected));
        // Each turn loads what the next needs, since no compiler moves a load above the store.
        let mut own_v = memory.read(v.at(min(1usize, last)));
        let mut own_x = memory.read(x.at(min(1usize, last)));
        for at in 1..v.len {
            let value = minus_product::<F>(own_x, weight, signed::<F>(own_v, sign));
            own_v = memory.read(v.at(min(at + 1, last)));
            own_x = memory.read(x.at(min(at + 1, last)));
            memory.write(x.at(at), value);
        }
    }
    memory.barrier();
}
