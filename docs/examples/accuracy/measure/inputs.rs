//! Seeded inputs from the whole plane, most of them from where formulas go wrong.

use core::f64::consts::{FRAC_PI_2, LN_2, PI};

use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::format::{Format, power_of_two};

pub struct Sampler {
    format: Format,
    rng: StdRng,
}

impl Sampler {
    pub fn new(format: Format, seed: u64) -> Self {
        Self { format, rng: StdRng::seed_from_u64(seed) }
    }

    /// One operand, and a second that is not used.
    pub fn single(&mut self) -> [Complex64; 2] {
        [self.point(); 2]
    }

    /// Two operands, which at times make a part of their product or quotient cancel.
    pub fn pair(&mut self) -> [Complex64; 2] {
        let b = self.point();
        let along = b * self.between(-3, 3);
        let a = if self.rng.random_bool(0.25) { self.turned(along) } else { self.point() };
        [self.rounded(a), b]
    }

    /// A base and an exponent.
    pub fn power(&mut self) -> [Complex64; 2] {
        let base = self.point();
        let reach = f64::from(self.format.highest) * LN_2 / base.norm().ln().abs().max(1e-9);
        let exponent = match self.rng.random_range(0..5) {
            0 => self.point(),
            1 => Complex64::from(f64::from(self.rng.random_range(-40..=40))),
            2 => Complex64::new(self.rng.random_range(-1.2..1.2) * reach, self.ordinary()),
            _ => Complex64::new(self.ordinary(), self.ordinary()),
        };
        [base, self.rounded(exponent)]
    }

    /// A base and a real exponent.
    pub fn real_power(&mut self) -> [Complex64; 2] {
        let [base, exponent] = self.power();
        [base, exponent.re.into()]
    }

    /// A number that is not zero, nor one of the poles 1, -1, `i` and `-i`.
    fn point(&mut self) -> Complex64 {
        let (lowest, highest) = (self.format.lowest(), self.format.highest);
        let [re, im] = match self.rng.random_range(0..10) {
            0 => [self.ordinary(), self.ordinary()],
            1 => [(); 2].map(|()| self.rng.random_range(-2.0..2.0)),
            2 => [self.any(), self.any()],
            3 => {
                let anywhere = self.rng.random_range(lowest + 3..=highest - 3);
                let centre = self.one_of([lowest + 3, highest - 3, anywhere, anywhere]);
                [(); 2].map(|()| self.between(centre - 3, centre + 3))
            }
            4 => self.on_a_circle(),
            // A branch point.
            5 => [self.one_of([-1.0, 1.0]) + self.small(), self.small()],
            // An axis, along which the cuts lie.
            6 => [self.varied(), self.small()],
            // A zero or a pole of a periodic function.
            7 => [self.varied(), self.quadrants()],
            // Where an exponential overflows or underflows, alone or times the other part.
            8 => {
                let limit = f64::from(highest) * self.one_of([0.5 * LN_2, LN_2, 1.0]);
                let near = limit + self.rng.random_range(-3.0..20.0);
                let far = limit * self.rng.random_range(0.0..2.3);
                [self.one_of([near, -near, far, -far]), self.varied()]
            }
            _ => [(); 2].map(|()| self.rng.random_range(-12.0..12.0)),
        };
        let z = if self.rng.random() { Complex64::new(re, im) } else { Complex64::new(im, re) };
        let z = self.rounded(z);
        let is_singular = (z.re == 0.0 || z.im == 0.0) && [0.0, 1.0].contains(&z.l1_norm());
        if is_singular { self.point() } else { z }
    }

    /// On the unit circle around 0 or -1, where `log` or `log1p` has no real part.
    fn on_a_circle(&mut self) -> [f64; 2] {
        let (wide, narrow) =
            (self.rng.random_range(-PI..PI), self.between(-self.format.digits, -1));
        let angle = self.one_of([wide, narrow]);
        let (around_zero, around_minus_one) = (angle.cos(), -2.0 * (angle / 2.0).sin().powi(2));
        let x = self.one_of([around_zero, around_minus_one]);
        let x = self.format.round(x);
        let square = if x == self.format.round(around_zero) {
            (1.0 - x) * (1.0 + x)
        } else {
            -x * (2.0 + x)
        };
        [x, square.sqrt().copysign(angle)]
    }

    /// Near a zero of the sine or cosine of the number, or of the number times `ln 2`.
    fn quadrants(&mut self) -> f64 {
        let count = self.between(0, self.format.digits.min(self.format.highest - 2)).round();
        let few = f64::from(self.rng.random_range(-8..=8));
        self.one_of([count, few]) * self.one_of([FRAC_PI_2, FRAC_PI_2, FRAC_PI_2 / LN_2])
    }

    fn turned(&mut self, z: Complex64) -> Complex64 {
        self.one_of([z, z.conj(), Complex64::new(-z.im, z.re), Complex64::new(z.im, z.re)])
    }

    fn varied(&mut self) -> f64 {
        let choices = [self.ordinary(), self.ordinary(), self.any(), self.small()];
        self.one_of(choices)
    }

    /// From about 0.01 to 10 in magnitude.
    fn ordinary(&mut self) -> f64 {
        self.between(-7, 3)
    }

    fn any(&mut self) -> f64 {
        self.between(self.format.lowest(), self.format.highest)
    }

    /// Below 1 in magnitude, or a zero of either sign.
    fn small(&mut self) -> f64 {
        let tiny = self.between(self.format.lowest(), -1);
        let choices = [tiny * 0.0, tiny, self.between(-self.format.digits - 2, -1)];
        self.one_of(choices)
    }

    /// Of either sign, with an exponent in this range.
    fn between(&mut self, low: i32, high: i32) -> f64 {
        let size =
            self.rng.random_range(1.0..2.0) * power_of_two(self.rng.random_range(low..=high));
        self.one_of([size, -size])
    }

    fn one_of<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.rng.random_range(0..N)]
    }

    fn rounded(&self, z: Complex64) -> Complex64 {
        Complex64::new(self.format.round(z.re), self.format.round(z.im))
    }
}
