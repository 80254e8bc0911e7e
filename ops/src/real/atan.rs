//! The arctangent.

use core::f64::consts::SQRT_2;

use cubecl::prelude::*;

use super::{Real, bits::*, per_format, primitives::*, series::atan_series};

/// `pi / 4` in two pieces, the first so short that its multiples are exact without fma.
#[inline(always)]
fn quarter_pi<F: Real>() -> [f64; 2] {
    per_format::<F, _>(
        [0.7853984832763672, -3.1987892157303577e-7],
        [0.7853981633974492, -8.575622497214414e-16],
    )
}

/// The angle, in the upper half plane, of the point whose coordinates have magnitudes `large` and
/// `small`. It is nearer the vertical axis if `steep`, and left of that axis if `left`.
///
/// `large` must be far from overflow and not zero.
#[cube]
#[inline]
pub(crate) fn upper_angle<F: Real>(large: F, small: F, steep: bool, left: bool) -> F {
    let diagonal = small > large * constant::<F>(comptime!(SQRT_2 - 1.0));
    let rise = pin::<F>(select(diagonal, small - large, small));
    let run = pin::<F>(select(diagonal, small + large, large));
    let rest = atan_series::<F>(pin::<F>(rise / run));

    let in_octant = select(diagonal, F::new(1.0), F::new(0.0));
    let in_quadrant = select(steep, F::new(2.0) - in_octant, in_octant);
    let eighths = pin::<F>(select(left, F::new(4.0) - in_quadrant, in_quadrant));
    // CubeCL cannot compare two booleans in SPIR-V.
    let signed = select((steep | left) & !(steep & left), negate::<F>(rest), rest);

    let fine = fused::<F>(eighths, constant::<F>(comptime!(quarter_pi::<F>()[1])), signed);
    fused::<F>(eighths, constant::<F>(comptime!(quarter_pi::<F>()[0])), pin::<F>(fine))
}
