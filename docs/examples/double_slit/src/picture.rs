//! The wave as pixels, with its phase as the hue and its modulus as the brightness.

use core::f32::consts::TAU;

use burn_argand::Complex;

use crate::wave::{WIDTH, is_wall};

/// The modulus at which a pixel has half its brightness. What passes the slits is faint.
const HALF_BRIGHT: f32 = 0.07;

const GREY: [u8; 4] = [170, 170, 170, 255];

/// Four bytes for each value: red, green, blue and opacity.
pub fn pixels(psi: &[Complex<f32>]) -> Vec<u8> {
    let primaries = [0.0, 1.0, 2.0].map(|third| Complex::cis(-third * TAU / 3.0));
    let pixel = |(at, z): (usize, &Complex<f32>)| {
        let modulus = z.norm_sqr().sqrt();
        let [red, green, blue] = primaries
            .map(|primary| (127.5 * (modulus + (z * primary).re) / (modulus + HALF_BRIGHT)) as u8);
        if is_wall(at % WIDTH, at / WIDTH) { GREY } else { [red, green, blue, 255] }
    };
    psi.iter().enumerate().flat_map(pixel).collect()
}
