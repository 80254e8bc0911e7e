//! The floating-point formats, with their numbers held in `f64`.

use burn::tensor::DType;

#[derive(Clone, Copy)]
pub struct Format {
    /// The bits of a significand.
    pub digits: i32,
    /// The exponent of the largest number.
    pub highest: i32,
}

impl Format {
    pub fn of(dtype: DType) -> Self {
        let (digits, highest) = match dtype {
            DType::F16 => (11, 15),
            DType::BF16 => (8, 127),
            DType::F32 => (24, 127),
            _ => (53, 1023),
        };
        Self { digits, highest }
    }

    /// The exponent of the smallest subnormal.
    pub fn lowest(self) -> i32 {
        2 - self.highest - self.digits
    }

    pub fn smallest_normal(self) -> f64 {
        power_of_two(1 - self.highest)
    }

    pub fn largest(self) -> f64 {
        (2.0 - power_of_two(1 - self.digits)) * power_of_two(self.highest)
    }

    /// The gap between the numbers around `x`.
    pub fn ulp(self, x: f64) -> f64 {
        let exponent = (x.abs().to_bits() >> 52) as i32 - 1023;
        power_of_two((exponent + 1 - self.digits).max(self.lowest()))
    }

    /// The nearest finite number.
    pub fn round(self, x: f64) -> f64 {
        let held = x.clamp(-self.largest(), self.largest());
        (held / self.ulp(held)).round_ties_even() * self.ulp(held)
    }
}

/// Exact for subnormals too, which `powi` is not.
pub fn power_of_two(exponent: i32) -> f64 {
    2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
}
