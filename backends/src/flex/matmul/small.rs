//! Complex products with few terms, a piece of a row at a time.

use core::array::from_fn;

use argand_ops::vectorised;

use super::operand::{Operand, Rows, Strided};
use crate::flex::storage::Float;

/// Sets the dense `sums` to the product of the blocks at these `starts`.
pub(super) fn by_loop<F: Float>(
    [left, right]: &mut [Operand<F>; 2],
    starts: [isize; 2],
    sums: &mut [F],
) {
    let (rows, width, len) = (left.lines.len(), 2 * right.lines.len(), left.terms.len());
    let signs = [left.factor.sign::<F>(), right.factor.sign::<F>()];
    let factors =
        (left.block(starts[0], Rows::Lines, false), right.block(starts[1], Rows::Terms, true));
    vectorised(
        #[inline(always)]
        || {
            let mut first = 0;
            while first < width {
                let sizes = [rows, width, len, first];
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

/// Sets `N` numbers from `first` on in each row of `width`, to sums of `len` terms. It returns `N`.
#[inline(always)]
fn columns<F: Float, const N: usize>(
    sums: &mut [F],
    (a, b): (Strided<F>, Strided<F>),
    [rows, width, len, first]: [usize; 4],
    [own, theirs]: [F; 2],
) -> usize {
    let one = F::host_from(1);
    let repeated = |pair: [F; 2]| -> [F; N] { from_fn(|lane| pair[lane % 2]) };
    let (plain, turned) = (repeated([one, theirs]), repeated([-own * theirs, own]));
    for row in 0..rows {
        let (mut by_real, mut by_imaginary) = ([F::host_from(0); N], [F::host_from(0); N]);
        for term in 0..len {
            let z = &a.numbers[row * a.steps[0] + term * a.steps[1]..][..2];
            let w = &b.numbers[term * b.steps[0] + first..][..N];
            for lane in 0..N {
                by_real[lane] = z[0].host_fma(w[lane], by_real[lane]);
                by_imaginary[lane] = z[1].host_fma(w[lane], by_imaginary[lane]);
            }
        }
        let mut swapped = by_imaginary;
        swapped.as_chunks_mut::<2>().0.iter_mut().for_each(|pair| pair.swap(0, 1));
        for lane in 0..N {
            by_real[lane] = plain[lane] * by_real[lane] + turned[lane] * swapped[lane];
        }
        sums[row * width + first..][..N].copy_from_slice(&by_real);
    }
    N
}
