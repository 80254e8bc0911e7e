//! How an update combines with the value in its slot.

use cubecl::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Complex, Order, Real};

/// How an update is combined with its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Combiner {
    /// Replace it. Of colliding updates, one whole value wins.
    Assign,
    /// Add to it.
    Add,
    /// Multiply it.
    Mul,
    /// Keep the greater value. A tie is settled lexicographically, and NaN wins.
    Max(Order),
    /// Keep the lesser value. A tie is settled lexicographically, and NaN wins.
    Min(Order),
}

/// What a slot holds after `value` arrives. It is associative, up to rounding.
#[cube]
#[inline(always)]
pub(crate) fn combine<F: Real>(
    held: Complex<F>,
    value: Complex<F>,
    #[comptime] update: Combiner,
) -> Complex<F> {
    match update {
        Combiner::Assign => value,
        Combiner::Add => held + value,
        Combiner::Mul => held * value,
        Combiner::Max(order) => replace_if::<F>(value.outranks(held, order), held, value),
        Combiner::Min(order) => replace_if::<F>(held.outranks(value, order), held, value),
    }
}

/// `value` if it is `better`, or the first NaN.
#[cube]
#[inline(always)]
fn replace_if<F: Real>(better: bool, held: Complex<F>, value: Complex<F>) -> Complex<F> {
    Complex::<F>::choose(!held.is_nan() & (better | value.is_nan()), value, held)
}

impl Combiner {
    /// What a slot holds after `value` arrives, on the host.
    #[inline(always)]
    pub fn apply<F: Real>(self, held: Complex<F>, value: Complex<F>) -> Complex<F> {
        combine(held, value, self)
    }
}
