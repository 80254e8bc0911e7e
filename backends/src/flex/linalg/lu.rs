//! LU factorisation with partial pivoting, and the determinant from it.

use argand_ops::Complex;
use argand_ops::scalar::linalg::{Determinant, Reciprocal, RowRange, abs1, exceeds, exp2i};
use argand_ops::vectorised;
use burn_core::tensor::ElementConversion;
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_unit_lower_triangular_in_place;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, Par};

use super::batch::Algorithm;
use super::entry::{Entry, Float, LANES, Scalar, subtract_multiple};
use super::matrix::Matrix;
use crate::{DeterminantSpec, LuSpec};

/// The recursion ends at this many columns.
const PANEL: usize = 8;

impl Algorithm for LuSpec {
    const IS_IN_PLACE: bool = true;

    #[inline(always)]
    fn unblocked<E: Entry>(&self, _: &mut [Matrix<E>], outputs: &mut [Matrix<E>]) {
        let [a, pivots] = outputs else { unreachable!("it has two outputs") };
        self.start(a, &mut pivots.cells);
        eliminate(
            a,
            #[inline(always)]
            |step, chosen| record(&mut pivots.cells, step, chosen),
        );
    }

    fn blocked<F: Float>(
        &self,
        _: &mut [Matrix<Scalar<F>>],
        outputs: &mut [Matrix<Scalar<F>>],
        threads: Par,
    ) {
        let [a, pivots] = outputs else { unreachable!("it has two outputs") };
        vectorised(
            #[inline(always)]
            || self.start(a, &mut pivots.cells),
        );
        let mut chosen = vec![0; a.rows.min(a.columns)];
        recurse(a.view_mut(), &mut chosen, threads);
        for (step, distance) in chosen.into_iter().enumerate() {
            record(&mut pivots.cells, step, &[(step + distance) as u32; LANES]);
        }
    }
}

impl LuSpec {
    /// Numbers the rows, and scales those that call for it.
    #[inline(always)]
    fn start<E: Entry>(&self, a: &mut Matrix<E>, pivots: &mut [E]) {
        for (row, pivot) in pivots.iter_mut().enumerate() {
            *pivot = E::splat(if row < a.rows { row as f64 } else { 0.0 });
        }
        if !self.is_scaled {
            return;
        }
        // Most matrices have no extreme element, which is quick to see in the order of their memory.
        let mut shifts = [0; LANES];
        for z in &a.cells {
            for (lane, shift) in shifts[..E::LANES].iter_mut().enumerate() {
                *shift |= i32::from(RowRange::of(z.get(lane)).is_extreme::<E::Part>());
            }
        }
        for lane in (0..E::LANES).filter(|&lane| shifts[lane] != 0) {
            for row in 0..a.rows {
                let range = RowRange::of(a[(row, 0)].get(lane));
                let range = (1..a.columns)
                    .fold(range, |range, column| range.with(a[(row, column)].get(lane)));
                let shift = range.shift::<E::Part>();
                pivots[row].set(lane, Complex::new((row as f64).elem(), shift.elem()));
                for column in a.columns_mut() {
                    column[row].set(lane, column[row].get(lane) * exp2i::<E::Part>(shift));
                }
            }
        }
    }
}

/// A row for each lane.
type Rows = [u32; LANES];

/// Records a step's exchanges in the pivots.
#[inline(always)]
fn record<E: Entry>(pivots: &mut [E], step: usize, chosen: &Rows) {
    for (lane, &row) in chosen[..E::LANES].iter().enumerate() {
        let (upper, lower) = (pivots[step].get(lane), pivots[row as usize].get(lane));
        pivots[step].set(lane, lower);
        pivots[row as usize].set(lane, upper);
    }
    let count = pivots.last_mut().expect("the last entry is the count");
    let [zero, one] = [0.0, 1.0].map(|value| E::splat(value).get(0));
    *count = count.plus(E::from_fn(|lane| if chosen[lane] == step as u32 { zero } else { one }));
}

/// Exchanges a step's row with the `chosen` one of each lane.
#[inline(always)]
fn exchange<E: Entry>(a: &mut Matrix<E>, step: usize, chosen: &Rows) {
    let rows = &chosen[..E::LANES];
    let [first, last] =
        [rows.iter().min(), rows.iter().max()].map(|row| *row.expect("there is a lane") as usize);
    for row in first.max(step + 1)..last + 1 {
        let masks = chosen.map(|own| -i32::from(own == row as u32));
        if masks[..E::LANES].iter().fold(0, |any, mask| any | mask) != 0 {
            for column in a.columns_mut() {
                let (upper, lower) = column.split_at_mut(row);
                upper[step].swap_where(&mut lower[0], &masks);
            }
        }
    }
}

/// Factorises in place, and gives `chose` each step and the rows of its pivots.
#[inline(always)]
fn eliminate<E: Entry>(a: &mut Matrix<E>, mut chose: impl FnMut(usize, &Rows)) {
    for step in 0..a.rows.min(a.columns) {
        let (mut best, mut chosen) = ([E::zero().get(0).re; LANES], [step as u32; LANES]);
        for (row, z) in (step as u32..).zip(&a.column(step)[step..]) {
            for lane in 0..E::LANES {
                let own = abs1(z.get(lane));
                let wins = exceeds(own, best[lane]);
                best[lane] = if wins { own } else { best[lane] };
                chosen[lane] = if wins { row } else { chosen[lane] };
            }
        }
        chose(step, &chosen);
        exchange(a, step, &chosen);
        let (own, later) = a.split(step);
        let (mantissa, scale) = reciprocal(own[step], Reciprocal::of_pivot);
        for z in &mut own[step + 1..] {
            *z = z.scaled(scale).times(mantissa);
        }
        for column in later {
            let upper = column[step];
            subtract_multiple(&mut column[step + 1..], upper, &own[step + 1..]);
        }
    }
}

/// The two factors of a reciprocal.
#[inline(always)]
pub(super) fn reciprocal<E: Entry>(
    z: E,
    of: impl Fn(Complex<E::Part>) -> Reciprocal<E::Part>,
) -> (E, E) {
    let (mut mantissa, mut scale) = (E::zero(), E::zero());
    for lane in 0..E::LANES {
        let own = of(z.get(lane));
        mantissa.set(lane, own.mantissa);
        scale.set(lane, Complex::from_real(own.scale));
    }
    (mantissa, scale)
}

/// Toledo's recursion (1997). For each step, `chosen` gets how far below the diagonal its pivot was.
fn recurse<F: Float>(mut a: MatMut<Scalar<F>>, chosen: &mut [usize], threads: Par) {
    if a.ncols() <= PANEL {
        let mut panel = Matrix::of(a.rb());
        vectorised(
            #[inline(always)]
            || eliminate(&mut panel, |step, rows| chosen[step] = rows[0] as usize - step),
        );
        return a.copy_from(panel.view());
    }
    let half = (a.ncols() / 2).next_multiple_of(PANEL).min(a.nrows());
    let ((mut left, mut right), (first, second)) =
        (a.split_at_col_mut(half), chosen.split_at_mut(half));
    recurse(left.rb_mut(), first, threads);
    exchange_rows(right.rb_mut(), first);
    let ((top, below), (mut upper, mut rest)) =
        (left.split_at_row_mut(half), right.split_at_row_mut(half));
    solve_unit_lower_triangular_in_place(top.rb(), upper.rb_mut(), threads);
    if !second.is_empty() {
        matmul(
            rest.rb_mut(),
            Accum::Add,
            below.rb(),
            upper.rb(),
            Scalar::<F>::splat(-1.0),
            threads,
        );
        recurse(rest, second, threads);
        exchange_rows(below, second);
    }
}

fn exchange_rows<F: Float>(a: MatMut<Scalar<F>>, chosen: &[usize]) {
    for column in a.col_iter_mut() {
        let column = column.try_as_col_major_mut().expect("it is column-major").as_slice_mut();
        chosen.iter().enumerate().for_each(|(step, distance)| column.swap(step, step + distance));
    }
}

impl Algorithm for DeterminantSpec {
    #[inline(always)]
    fn unblocked<E: Entry>(&self, inputs: &mut [Matrix<E>], outputs: &mut [Matrix<E>]) {
        let [factors, pivots] = inputs else { unreachable!("it reads two inputs") };
        for lane in 0..E::LANES {
            let exchanges = pivots.cells[factors.rows].get(lane).re.elem::<f64>() as u32;
            let mut product = Determinant::of_exchanges(exchanges);
            for row in 0..factors.rows {
                let (_, shift) = pivot(&pivots.cells, lane, row);
                product = product.times(factors[(row, row)].get(lane), shift);
            }
            for (at, output) in outputs.iter_mut().enumerate() {
                output.cells[0].set(lane, product.output(self.0, at));
            }
        }
    }
}

/// The row that one of the factors came from, and its exponent. A server's client may send any numbers.
#[inline(always)]
pub(super) fn pivot<E: Entry>(pivots: &[E], lane: usize, row: usize) -> (usize, i32) {
    let entry = pivots[row].get(lane);
    let (from, shift) = (entry.re.elem::<f64>() as u32 as usize, entry.im.elem::<f64>() as i16);
    (from.min(pivots.len() - 2), shift.into())
}
