//! Complex products with few terms, a piece of a row at a time.

use argand_ops::vectorised;

use super::operand::Strided;
use crate::flex::storage::Float;

/// Sets the dense `sums`, whose rows have `width` numbers, to `a` times `b` over `len` terms. The `signs`
/// are those of the factors' imaginary parts.
pub(super) fn multiply<F: Float>(
    sums: &mut [F],
    factors: (Strided<F>, Strided<F>),
    [width, len]: [usize; 2],
    signs: [F; 2],
) {
    vectorised(
        #[inline(always)]
        || {
            let mut first = 0;
            while first < width {
                let sizes = [width, len, first];
                first += match width - first {
                    32.. => columns::<F, 32>(sums, factors, sizes, signs),
                    16.. => columns::<F, 16>(sums, factors, sizes, signs),
                    8.. => columns::<F, 8>(sums, factors, sizes, signs),
                    4.. => columns::<F, 4>(sums, factors, sizes, signs),
                    _ => columns::<F, 2>(sums, factors, sizes, signs),
                };
            }
        },
    );
}

/// Sets `N` numbers from `first` on in each row, and returns `N`.
#[inline(always)]
fn columns<F: Float, const N: usize>(
    sums: &mut [F],
    (a, b): (Strided<F>, Strided<F>),
    [width, len, first]: [usize; 3],
    [own, theirs]: [F; 2],
) -> usize {
    let one = F::host_from(1);
    let (plain, turned) = ([one, theirs], [-own * theirs, own]);
    for (row, sums) in sums.chunks_exact_mut(width).enumerate() {
        let (mut by_real, mut by_imaginary) = ([F::host_from(0); N], [F::host_from(0); N]);
        for term in 0..len {
            let z = &a.numbers[row * a.steps[0] + term * a.steps[1]..][..2];
            let w = &b.numbers[term * b.steps[0] + first..][..N];
            for lane in 0..N {
                by_real[lane] = z[0].host_fma(w[lane], by_real[lane]);
                by_imaginary[lane] = z[1].host_fma(w[lane], by_imaginary[lane]);
            }
        }
        let sums = &mut sums[first..][..N];
        for lane in 0..N {
            sums[lane] =
                plain[lane % 2] * by_real[lane] + turned[lane % 2] * by_imaginary[lane ^ 1];
        }
    }
    N
}
