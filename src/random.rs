//! Random values, made from Burn's uniform `f32` draws.
//!
//! Burn's own distributions have the digits and the range of `f32` on CubeCL devices, whatever the
//! precision, and may round up to their upper bound.

use core::f64::consts::TAU;

use argand_backends::{MapSpec, dispatch, stored_shape, wide};
use argand_ops::expr::{Kind, Program, Value};
use argand_ops::nodes;
use burn_core::backend::DispatchTensor;
use burn_core::tensor::{DType, Distribution, FloatDType, Tensor};
use num_complex::Complex64;

use crate::check::{Placement, or_panic};
use crate::storage::Storage;

/// The bits that each of three draws gives to an `f64`. Together they are 53.
const BITS: [i32; 3] = [18, 18, 17];

/// Complex elements whose parts are drawn from `distribution`.
#[track_caller]
pub(crate) fn draw<const D: usize>(
    shape: &[usize],
    distribution: Distribution,
    placement: &Placement,
) -> Storage {
    let (stored, dtype) = (stored_shape(shape, Kind::Complex), placement.dtype());
    let mut formula = Formula {
        precision: placement.precision,
        program: Program::default(),
        scalars: Vec::new(),
    };
    let (value, kind) = match distribution {
        Distribution::Default => (formula.uniform(0.0, 1.0), Kind::Real),
        Distribution::Uniform(low, high) => (formula.uniform(low, high), Kind::Real),
        Distribution::Bernoulli(chance) => (formula.bernoulli(chance), Kind::Real),
        Distribution::Normal(mean, std) => (formula.normal(mean, std), Kind::Complex),
    };
    let Formula { mut program, scalars, .. } = formula;
    program.output(value, kind);
    let draws = program.input_kinds().iter().map(|_| unit::<D>("random", &stored, placement));
    let draws: Vec<_> = draws.collect();
    let shape = if kind == Kind::Real { &stored } else { shape };
    let spec = MapSpec { scalars, ..MapSpec::new(program, shape.to_vec(), dtype) };
    Storage::new(dispatch(spec, draws), Kind::Complex)
}

/// Real `f32` draws from zero up to one.
#[track_caller]
pub(crate) fn unit<const D: usize>(
    op: &'static str,
    shape: &[usize],
    placement: &Placement,
) -> DispatchTensor {
    or_panic(placement.table.check_size(op, shape, DType::F32.size()));
    if shape.contains(&0) {
        let element = (Kind::Real, DType::F32);
        return Storage::filled(shape, Complex64::ZERO, element, &placement.device).into_dispatch();
    }
    let options = (&placement.device, DType::F32);
    Tensor::<D>::random(shape.to_vec(), Distribution::Default, options).into_dispatch()
}

/// A program whose inputs are draws of [`unit`].
struct Formula {
    precision: FloatDType,
    program: Program,
    scalars: Vec<Complex64>,
}

impl Formula {
    #[track_caller]
    fn uniform(&mut self, low: f64, high: f64) -> Value {
        let (dtype, max) = (DType::from(self.precision), self.precision.finfo().max);
        assert!(
            -max <= low && low <= high && high <= max,
            "random: the bounds {low:?} and {high:?} must be in order, and within the range of {}",
            dtype.name()
        );
        let (least, greatest) =
            (self.rounded(low, f64::ceil), self.rounded(high.next_down(), f64::floor));
        // Between bounds so close there is no value of this precision.
        let (least, greatest) = if least <= greatest { (least, greatest) } else { (low, low) };
        // Halved, so that the width is finite.
        let [start, width, two, least, greatest] =
            [low / 2.0, high / 2.0 - low / 2.0, 2.0, least, greatest].map(|x| self.scalar(x));
        let (unit, p) = (self.unit(Kind::Real), &mut self.program);
        let x = nodes!(p, MulReal(AddReal(MulReal(unit, width), start), two));
        let x = nodes!(p, Select(GreaterLexicographic(Real(x), greatest), greatest, x));
        nodes!(p, Select(GreaterLexicographic(least, Real(x)), least, x))
    }

    #[track_caller]
    fn bernoulli(&mut self, chance: f64) -> Value {
        assert!(
            (0.0..=1.0).contains(&chance),
            "random: the probability {chance} is not from 0 to 1"
        );
        let (chance, unit, p) = (self.scalar(chance), self.unit(Kind::Real), &mut self.program);
        nodes!(p, GreaterLexicographic(chance, unit))
    }

    /// Both parts at once, by the Box-Muller transform.
    #[track_caller]
    fn normal(&mut self, mean: f64, std: f64) -> Value {
        assert!(
            mean.is_finite() && std.is_finite() && std >= 0.0,
            "random: the mean {mean} and the deviation {std} must be finite, and the deviation not negative"
        );
        let [factor, turn, std] = [-2.0, TAU, std].map(|x| self.scalar(x));
        let mean = self.scalar(Complex64::new(mean, mean));
        let (unit, p) = (self.unit(Kind::Complex), &mut self.program);
        let modulus = nodes!(p, Sqrt(Real(MulReal(Log1p(Real(Neg(unit))), factor))));
        nodes!(p, Add(MulReal(Polar(modulus, MulReal(Imag(unit), turn)), std), mean))
    }

    /// Parts from zero up to one, with all the bits that they are computed in.
    fn unit(&mut self, kind: Kind) -> Value {
        if wide(self.precision.into()) == DType::F32 {
            return self.program.input(kind);
        }
        let zero = self.scalar(0.0);
        BITS.into_iter().fold(zero, |lower, bits| {
            let (steps, p) = (self.scalar(2f64.powi(bits)), &mut self.program);
            let draw = p.input(kind);
            nodes!(p, DivReal(Add(Floor(MulReal(draw, steps)), lower), steps))
        })
    }

    fn scalar(&mut self, value: impl Into<Complex64>) -> Value {
        self.scalars.push(value.into());
        self.program.scalar(self.scalars.len() - 1)
    }

    /// The neighbour of `x` in its precision that `round` leads to.
    fn rounded(&self, x: f64, round: fn(f64) -> f64) -> f64 {
        let (info, binade) =
            (self.precision.finfo(), f64::from_bits(x.to_bits() & f64::INFINITY.to_bits()));
        let spacing = binade.max(info.min_positive) * info.epsilon;
        round(x / spacing) * spacing
    }
}
