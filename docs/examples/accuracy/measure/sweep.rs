//! A function's inputs with its exact values, and the errors of what a device finds.

use burn::tensor::{DType, Device, Tensor};
use burn_argand::{ComplexData, ComplexTensor};
use num_complex::Complex64;
use rayon::prelude::*;

use super::format::Format;
use super::functions::{Function, Measure};
use super::oracle::{Real, real};

pub struct Sweep {
    pub function: &'static Function,
    pub dtype: DType,
    pub operands: Vec<[Complex64; 2]>,
    exact: Vec<[Exact; 2]>,
}

/// A part, as the nearest `f64` and what that leaves over, in its ULP.
#[derive(Clone, Copy)]
struct Exact {
    nearest: f64,
    excess: f64,
}

impl Exact {
    fn of(x: &Real) -> Self {
        let nearest = x.to_f64().value();
        let excess = || (x - real(nearest)) / real(Format::of(DType::F64).ulp(nearest));
        Self { nearest, excess: if nearest.is_finite() { excess().to_f64().value() } else { 0.0 } }
    }

    /// The distance to `found` in units of `ulp`. Whatever overflows counts as the largest number.
    fn error(self, found: f64, format: Format, ulp: f64) -> f64 {
        let [found, held] =
            [found, self.nearest].map(|x| x.clamp(-format.largest(), format.largest()));
        let excess = self.excess * (Format::of(DType::F64).ulp(held) / ulp);
        ((found - held) / ulp - excess).abs()
    }
}

impl Sweep {
    pub fn new(function: &'static Function, dtype: DType, operands: Vec<[Complex64; 2]>) -> Self {
        let evaluate = |&[a, b]: &[Complex64; 2]| {
            let value = (function.exact)(a.into(), b.into());
            [&value.re, &value.im].map(Exact::of)
        };
        Self { function, dtype, exact: operands.par_iter().map(evaluate).collect(), operands }
    }

    /// Only the inputs whose exact value does not overflow, repeated to the same length.
    #[allow(dead_code, reason = "only the tests use it")]
    pub fn representable(&self) -> Self {
        let largest = Format::of(self.dtype).largest();
        let fits = |&at: &usize| self.exact[at].iter().all(|part| part.nearest.abs() < largest);
        let kept = (0..self.exact.len()).filter(fits).cycle().take(self.exact.len());
        let (operands, exact) = kept.map(|at| (self.operands[at], self.exact[at])).unzip();
        Self { operands, exact, ..*self }
    }

    /// Our values on `device`.
    pub fn run(&self, device: &Device) -> Vec<Complex64> {
        let [a, b] = [0, 1].map(|side| {
            let values: Vec<_> = self.operands.iter().map(|pair| pair[side]).collect();
            let data = ComplexData::new(values, [self.operands.len()]);
            ComplexTensor::from_data(data, (device, self.dtype))
        });
        (self.function.ours)(a.clone(), b.clone()).into_data().to_vec()
    }

    /// The error of each value in ULP. NaN is infinitely wrong.
    ///
    /// If the device `flushes` subnormals, operands that have one do not count, a subnormal result
    /// may be zero, and every error is measured against the larger part.
    pub fn errors(&self, found: &[Complex64], flushes: bool) -> Vec<f64> {
        assert_eq!(found.len(), self.operands.len(), "a value for each input");
        found.iter().enumerate().map(|(at, &found)| self.error(at, found, flushes)).collect()
    }

    fn error(&self, at: usize, found: Complex64, flushes: bool) -> f64 {
        let format = Format::of(self.dtype);
        let ([a, b], exact) = (self.operands[at], self.exact[at]);
        let may_flush = |x: f64| flushes && x != 0.0 && x.abs() < format.smallest_normal();
        if [a.re, a.im, b.re, b.im].into_iter().any(may_flush) {
            return 0.0;
        }
        if found.is_nan() {
            return f64::INFINITY;
        }
        let (is_whole, condition) = match self.function.measure {
            Measure::EachPart => (flushes, 1.0),
            Measure::LargerPart(condition) => (true, condition(a, b).max(1.0)),
        };
        // Where rounding an operand changes the value wholly, any number will do.
        if condition * format.ulp(1.0) > 0.25 {
            return 0.0;
        }

        let larger = exact[0].nearest.abs().max(exact[1].nearest.abs());
        // Far beyond overflow, the larger part's last digit is more than any number.
        if is_whole && larger / 2.0 > format.largest() {
            return if found.is_infinite() { 0.0 } else { f64::INFINITY };
        }
        let part = |exact: Exact, found: f64| {
            let size = if is_whole { larger } else { exact.nearest.abs() };
            let is_flushed = found == 0.0 && may_flush(exact.nearest);
            let ulp = format.ulp(size.min(format.largest()));
            if is_flushed { 0.0 } else { exact.error(found, format, ulp) }
        };
        part(exact[0], found.re).max(part(exact[1], found.im)) / condition
    }

    /// The operands and the exact value at a position.
    pub fn describe(&self, at: usize) -> String {
        let ([a, b], [re, im]) = (self.operands[at], self.exact[at]);
        let operands = if a == b { format!("{a:e}") } else { format!("{a:e}, {b:e}") };
        format!("{}({operands}) = {:e}", self.function.name, Complex64::new(re.nearest, im.nearest))
    }
}

/// The position and the size of the largest error.
pub fn worst(errors: &[f64]) -> (usize, f64) {
    errors.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).expect("an input")
}

/// Whether the device turns subnormal results to zero, by one of Burn's own kernels.
pub fn flushes_subnormals(device: &Device, dtype: DType) -> bool {
    // Ours compute `bf16` as `f32` and round its bits themselves, while Burn's may flush it alone.
    let dtype = if dtype == DType::BF16 { DType::F32 } else { dtype };
    let number = |x: f64| Tensor::<1>::from_data([x], (device, dtype));
    let product = number(Format::of(dtype).smallest_normal()) * number(0.5);
    product.into_scalar::<f64>() == 0.0
}
