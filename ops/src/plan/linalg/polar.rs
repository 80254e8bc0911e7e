//! The scaled Newton-Schulz iteration for the polar factor (Chen and Chow, 2014).

/// A step maps the largest singular value to no less than a third. A larger scale would grow the small
/// ones faster, but at the price of backward error (Nakatsukasa and Higham, 2012).
const MAX_SCALE: f64 = 1.6;

/// A scale is a multiple of this, so that its cube is exact in `f32`.
const GRAIN: f64 = 1.0 / 128.0;

/// What `x` is multiplied by before each step `x (3 - x^H x) / 2`, for a matrix of unit Frobenius norm.
///
/// They take every singular value above four epsilons to one. Smaller ones stay within the bound on the
/// error wherever they end up, so the number of steps is the same for all matrices.
pub(crate) fn polar_scales(epsilon: f64) -> Vec<f32> {
    let (mut least, mut scales) = (4.0 * epsilon, Vec::new());
    while 1.0 - least > epsilon {
        let best = (3.0 / (1.0 + least + least * least)).sqrt().min(MAX_SCALE);
        let scale = ((best / GRAIN).floor() * GRAIN) as f32;
        least = stepped(least, scale);
        scales.push(scale);
    }
    scales
}

/// What a step makes of a singular value.
fn stepped(value: f64, scale: f32) -> f64 {
    let x = value * f64::from(scale);
    x * (3.0 - x * x) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_singular_values_reach_one() {
        for (epsilon, count) in [(f32::EPSILON.into(), 20), (f64::EPSILON, 45)] {
            let scales = polar_scales(epsilon);
            assert_eq!(scales.len(), count);
            for at in 0..=1000 {
                let start = f64::powf(4.0 * epsilon, f64::from(at) / 1000.0);
                let end = scales.iter().copied().fold(start, stepped);
                assert!((end - 1.0).abs() <= 2.0 * epsilon, "{start} ends at {end}");
            }
        }
    }
}
