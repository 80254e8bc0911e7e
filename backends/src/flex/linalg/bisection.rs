//! The eigenvalues of a real symmetric tridiagonal matrix, by bisection on Sturm's count.
//!
//! Each is right to an epsilon of the norm. The QR algorithm can be off by an eighth as many epsilons as the
//! matrix has rows, and does not fill vectors.

use argand_ops::vectorised;
use core::cmp::Ordering;
use core::ops::Range;

use faer::traits::math_utils::{abs, from_f64, min_positive};

use super::entry::Float;

/// The eigenvalues that are bisected together.
const TOGETHER: usize = 32;

/// Those at these `places` in ascending order. The `band` of a scaled matrix has the diagonal, each element with
/// the modulus of the one before it.
pub(super) fn eigenvalues<F: Float>(band: &[[F; 2]], places: Range<usize>) -> Vec<F> {
    let [zero, half] = [0.0, 0.5].map(from_f64::<F>);
    let reach = |&[diagonal, beside]: &[F; 2]| abs(&diagonal) + beside;
    let largest =
        band.iter().map(reach).fold(zero, |most, own| if own > most { own } else { most });
    // This passes Gershgorin's bound.
    let radius = largest * from_f64::<F>(2.5);
    let mut found = Vec::with_capacity(places.len() + TOGETHER);
    vectorised(
        #[inline(always)]
        || {
            for first in places.clone().step_by(TOGETHER) {
                let (mut middle, mut step) = ([zero; TOGETHER], radius);
                for _ in 0..F::FRACTION + 6 {
                    let counts = count_below(band, &middle);
                    step *= half;
                    for (lane, x) in middle.iter_mut().enumerate() {
                        *x += if counts[lane] as usize > first + lane { -step } else { step };
                    }
                }
                found.extend(middle);
            }
        },
    );
    found.truncate(places.len());
    // Rounding may exchange neighbours in a cluster.
    found.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    found
}

/// The negative pivots of the matrix less each shift. A zero pivot makes the next one infinite, which is right.
#[inline(always)]
fn count_below<F: Float>(band: &[[F; 2]], shifts: &[F; TOGETHER]) -> [u32; TOGETHER] {
    let (mut pivots, mut counts) = ([from_f64::<F>(1.0); TOGETHER], [0; TOGETHER]);
    for &[diagonal, beside] in band {
        // The sum turns -0.0 into 0.0, so that no pivot is -0.0.
        let (diagonal, square) =
            (diagonal + from_f64::<F>(0.0), beside * beside + min_positive::<F>());
        for lane in 0..TOGETHER {
            pivots[lane] = diagonal - shifts[lane] - square / pivots[lane];
            counts[lane] += u32::from(pivots[lane] < from_f64(0.0));
        }
    }
    counts
}
