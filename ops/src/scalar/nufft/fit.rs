//! Small least-squares problems on the host, in `f64`.

use core::f64::consts::PI;

/// Chebyshev's nodes between -1 and 1.
pub(super) fn nodes(count: usize) -> Vec<f64> {
    (0..count).map(|at| (PI * (at as f64 + 0.5) / count as f64).cos()).collect()
}

/// The coefficients of the polynomial through these points, the constant first.
pub(super) fn interpolating(xs: &[f64], ys: Vec<f64>) -> Vec<f64> {
    let power = |power: usize| xs.iter().map(|x| x.powi(power as i32)).collect();
    least_squares((0..xs.len()).map(power).collect(), ys)
}

/// The combination of the `columns` that is nearest to `target`.
///
/// Modified Gram-Schmidt with the target as one more column is backward stable (Björck, 1967). So the
/// residual is small even where the columns are nearly dependent.
pub(super) fn least_squares(mut columns: Vec<Vec<f64>>, target: Vec<f64>) -> Vec<f64> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let pivot = columns.remove(0);
    columns.push(target);
    let remove_pivot = |column: &mut Vec<f64>| {
        let share = dot(&pivot, column) / dot(&pivot, &pivot);
        column.iter_mut().zip(&pivot).for_each(|(own, pivot)| *own -= share * pivot);
        share
    };
    let shares: Vec<f64> = columns.iter_mut().map(remove_pivot).collect();
    let target = columns.pop().expect("it was pushed");
    let mut solution = if columns.is_empty() { Vec::new() } else { least_squares(columns, target) };
    solution.insert(0, shares[solution.len()] - dot(&shares, &solution));
    solution
}
