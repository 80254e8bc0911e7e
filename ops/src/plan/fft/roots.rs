//! Roots of unity, computed in `f64` on the host.

use core::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use num_complex::Complex64;

/// `exp(-2 pi i power / order)`. The angle is brought below an eighth of a turn in integers, so the
/// error does not grow with the power, and the roots on the axes are exact.
pub fn root(power: usize, order: usize) -> Complex64 {
    let (quarters, order) = (4 * (power % order) as u64, order as u64);
    let rest = quarters % order;
    let (sin, cos) = (FRAC_PI_2 * (rest.min(order - rest) as f64 / order as f64)).sin_cos();
    let (cos, sin) = match (2 * rest).cmp(&order) {
        core::cmp::Ordering::Less => (cos, sin),
        core::cmp::Ordering::Equal => (FRAC_1_SQRT_2, FRAC_1_SQRT_2),
        core::cmp::Ordering::Greater => (sin, cos),
    };
    match quarters / order {
        0 => Complex64::new(cos, -sin),
        1 => Complex64::new(-sin, -cos),
        2 => Complex64::new(-cos, sin),
        _ => Complex64::new(sin, cos),
    }
}

/// The twiddles of each stage. Those of input `t` of the butterflies start at `t * before - 1`.
pub(crate) fn twiddles<'a>(radices: impl Iterator<Item = &'a usize>) -> Vec<Complex64> {
    let mut all = Vec::new();
    for &radix in radices {
        let before = all.len() + 1;
        for input in 1..radix {
            all.extend((0..before).map(|at| root(input * at, before * radix)));
        }
    }
    all
}

/// Bluestein's chirp, `exp(-pi i j^2 / len)`.
pub(crate) fn chirp(len: usize) -> impl Iterator<Item = Complex64> {
    (0..len as u64).map(move |at| root((at * at % (2 * len as u64)) as usize, 2 * len))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_are_exact_on_the_axes_and_close_between() {
        let axes = [(1.0, 0.0), (0.0, -1.0), (-1.0, 0.0), (0.0, 1.0), (1.0, 0.0)];
        for (quarter, (re, im)) in axes.into_iter().enumerate() {
            assert_eq!(root(quarter * 250_000, 1_000_000), Complex64::new(re, im));
        }
        let (half, rest) = (0.5, 0.75f64.sqrt());
        for (twelfth, re, im) in
            [(1, rest, -half), (4, -half, -rest), (7, -rest, half), (10, half, rest)]
        {
            assert!((root(twelfth << 26, 12 << 26) - Complex64::new(re, im)).norm() < 1.7e-16);
        }
    }
}
