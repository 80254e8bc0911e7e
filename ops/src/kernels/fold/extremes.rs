//! The greatest or the least of a unit's elements on a GPU, by plain comparisons wherever those are enough.

use cubecl::prelude::*;

use super::items::Items;
use super::partition::FoldConfig;
use crate::scalar::real::bits::{is_nan, zero};
use crate::{Complex, Fold, Order, Partial, Real};

/// The best element so far, of those that a unit meets in the order of their positions.
#[derive(CubeType)]
pub(super) struct Extreme<F: Real> {
    value: Complex<F>,
    /// Its squared modulus without scaling, or zero in the lexicographic order.
    square: F,
    position: usize,
    is_empty: bool,
    has_met_nan: bool,
}

fn order_of(fold: Fold) -> Order {
    let (Fold::Max(order) | Fold::Min(order)) = fold else { unreachable!("{fold:?} has no order") };
    order
}

#[cube]
impl<F: Real> Extreme<F> {
    pub(super) fn new() -> Extreme<F> {
        Extreme::<F> {
            value: Complex::<F>::zero(),
            square: zero::<F>(),
            position: 0usize,
            is_empty: true,
            has_met_nan: false,
        }
    }

    /// Takes the `items` of a line of `count` spans.
    pub(super) fn meet(&mut self, items: &Items<F>, count: usize, #[comptime] config: FoldConfig) {
        #[unroll]
        for at in 0..comptime!(config.loads * config.lanes) {
            let (load, lane) = (comptime!(at / config.lanes), comptime!(at % config.lanes));
            let span = items.spans[load];
            let (z, position) = (items.outputs[load][0][lane], span * config.lanes + lane);
            self.compare(z, position, span < count, config.fold);
        }
    }

    fn compare(&mut self, z: Complex<F>, position: usize, exists: bool, #[comptime] fold: Fold) {
        let is_by_modulus = comptime!(order_of(fold) == Order::Magnitude);
        let square = if is_by_modulus { z.order_key() } else { self.square };
        let own = self.value;
        let (is_level, has_its_real_part) = (square == self.square, z.re == own.re);
        let wins = if comptime!(matches!(fold, Fold::Max(_))) {
            (square > self.square)
                | (is_level & ((z.re > own.re) | (has_its_real_part & (z.im > own.im))))
        } else {
            (square < self.square)
                | (is_level & ((z.re < own.re) | (has_its_real_part & (z.im < own.im))))
        };
        let has_nan = if is_by_modulus { is_nan::<F>(square) } else { z.is_nan() };
        let is_taken = exists & (self.is_empty | wins);
        self.has_met_nan |= has_nan;
        self.is_empty &= !exists;
        self.value = Complex::<F>::choose(is_taken, z, own);
        self.square = select(is_taken, square, self.square);
        self.position = select(is_taken, position, self.position);
    }

    /// Whether [`Partial::join`] would choose the same. Only the winner's square must be in range for that.
    pub(super) fn is_sure(&self, #[comptime] fold: Fold) -> bool {
        let is_in_range = comptime!(order_of(fold) != Order::Magnitude) | self.value.is_tame();
        self.is_empty | (is_in_range & !self.has_met_nan)
    }

    pub(super) fn partial(&self, #[comptime] fold: Fold) -> Partial<F> {
        let found = Partial::<F>::of(fold, self.value, self.value, self.position);
        Partial::<F>::choose(self.is_empty, Partial::<F>::identity(fold), found)
    }
}
