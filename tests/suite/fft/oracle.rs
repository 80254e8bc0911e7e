//! The discrete Fourier transform as its defining sum, in integers.
//!
//! The sums are exact, and the roots of unity have 62 bits, so a result is right to about 1e-18.

use num_complex::{Complex, Complex64};

pub type Whole = Complex<i128>;

const BITS: u32 = 62;
/// A quarter of pi, times 2^62.
const EIGHTH_TURN: i128 = 0x3243_f6a8_885a_308d;
const RUN: usize = 1 << 10;

fn times(a: Whole, b: Whole) -> Whole {
    let product = a * b;
    Whole::new(product.re >> BITS, product.im >> BITS)
}

/// `exp(-2 pi i power / order)`, from Taylor's series over less than a quarter of a turn.
fn root(power: usize, order: usize) -> Whole {
    let (quarters, rest) = (4 * power / order, 4 * power % order);
    let angle = Whole::new(0, -2 * EIGHTH_TURN * rest as i128 / order as i128);
    let (mut sum, mut term) = (Whole::new(0, 0), Whole::new(1 << BITS, 0));
    for step in 1..30 {
        sum += term;
        term = times(term, angle) / step;
    }
    (0..quarters).fold(sum, |z, _| Whole::new(z.im, -z.re))
}

/// The transforms of one length.
pub struct Oracle {
    roots: Vec<Whole>,
}

impl Oracle {
    pub fn new(len: usize) -> Self {
        let near: Vec<Whole> = (0..len.min(RUN)).map(|power| root(power, len)).collect();
        let far = (0..len).step_by(RUN).map(|power| root(power, len));
        let roots = far.flat_map(|far| near.iter().map(move |&near| times(near, far)));
        Self { roots: roots.take(len).collect() }
    }

    /// One result of the unscaled transform of `line`, whose parts have at most 40 bits.
    pub fn bin(&self, line: &[Whole], bin: usize, is_inverse: bool) -> Complex64 {
        let len = self.roots.len();
        let step = if is_inverse { len - bin } else { bin };
        let (mut re, mut im, mut power) = (0, 0, 0);
        for z in line {
            let root = self.roots[power];
            re += z.re * root.re - z.im * root.im;
            im += z.re * root.im + z.im * root.re;
            power = (power + step) % len;
        }
        Complex64::new(re as f64, im as f64) / 2f64.powi(BITS as i32)
    }
}
