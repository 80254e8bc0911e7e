//! QR factorisation.

use argand_backends::QrSpec;

use super::operands::{check_room, identity, resized, run, widened};
use crate::ComplexTensor;
use crate::check::{self, or_panic};

/// The factors of `a = q r`, by Householder reflections.
///
/// `q` has orthonormal columns, and `r` is upper triangular with a real diagonal that is not
/// negative. For `[.., m, n]` they are `[.., m, k]` and `[.., k, n]`, where `k` is `m`, or if
/// `reduced` the smaller of `m` and `n`.
///
/// The gradient needs the first `min(m, n)` columns of `a` to be independent, and ignores any
/// further ones of `q`.
#[track_caller]
pub fn qr<const D: usize>(
    a: ComplexTensor<D>,
    reduced: bool,
) -> (ComplexTensor<D>, ComplexTensor<D>) {
    let (op, dtype) = ("qr", a.dtype());
    let [rows, columns] = check::matrices(op, &a.dims());
    let sides = [rows, if reduced { rows.min(columns) } else { rows }];
    or_panic(check_room(op, &a, &resized(&a, sides)));
    let [mut q, r] = run(QrSpec { is_reduced: reduced }, &[&or_panic(widened(op, a))]);
    if columns == 0 {
        q = identity(&q, sides) + q;
    }
    (q.cast(dtype), r.cast(dtype))
}
