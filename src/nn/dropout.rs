//! Dropping whole complex values.

use argand_ops::expr::Op;
use burn::config::Config;
use burn::module::{Flag, Module, Param};
use burn_core as burn;

use crate::pending::{Pending, Term};
use crate::{ComplexTensor, random};

/// Makes a [`ComplexDropout`].
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct ComplexDropoutConfig {
    /// The probability of dropping an element, from 0 to 1.
    pub prob: f64,
}

/// In training, zeroes both parts of random elements, and divides the others by `1 - prob`.
#[derive(Module, Debug)]
pub struct ComplexDropout {
    prob: f64,
    training: Param<Flag>,
}

impl ComplexDropoutConfig {
    /// Makes the layer.
    #[track_caller]
    pub fn init(&self) -> ComplexDropout {
        let prob = self.prob;
        assert!(
            (0.0..=1.0).contains(&prob),
            "ComplexDropout: the probability {prob} is not from 0 to 1"
        );
        ComplexDropout { prob, training: Param::from_bool(true) }
    }
}

impl ComplexDropout {
    /// Keeps the shape.
    pub fn forward<const D: usize>(&self, input: ComplexTensor<D>) -> ComplexTensor<D> {
        if !self.training.is_enabled() || !input.is_autodiff() || self.prob == 0.0 {
            return input;
        }
        let (layer, kept) = ("ComplexDropout", 1.0 - self.prob);
        let draws = random::unit::<D>(layer, &input.dims(), input.pending.placement());
        let terms =
            vec![Term::Scalar(kept.into()), input.pending.companion(input.device(), draws).into()];
        let mask = ComplexTensor::new(Pending::apply(layer, Op::GreaterLexicographic, terms));
        input.mul_real(mask) * if kept > 0.0 { kept.recip() } else { 0.0 }
    }
}
