//! Cyclic shifts that wait, so that those around a centred transform cost nothing.

use argand_backends::{RollSpec, dispatch};
use argand_ops::expr::Kind;
use argand_ops::layout::Dims;

use super::{Pending, State};

impl Pending {
    /// Moves so many of its last complex elements along each axis to the start.
    pub(crate) fn rolled(self, shifts: &[usize]) -> Self {
        let (elements, mut total) = self.unrolled(|_| true);
        for ((total, shift), &len) in total.iter_mut().zip(shifts).zip(elements.shape()) {
            *total = (*total + shift) % len.max(1);
        }
        if total.iter().all(|&shift| shift == 0) {
            return elements;
        }
        Self::new(
            elements.0.shape.clone(),
            elements.placement().clone(),
            State::Rolled(elements, total),
        )
    }

    /// What it rolls and by how much, if it waits to roll only axes that are `wanted`. Otherwise it gives
    /// itself, and zeros.
    pub(crate) fn unrolled(self, wanted: impl Fn(usize) -> bool) -> (Self, Dims) {
        let is_wanted =
            |shifts: &Dims| (0..shifts.len()).all(|axis| shifts[axis] == 0 || wanted(axis));
        let (roll, none) = (self.roll(), Dims::from_elem(0, self.shape().len()));
        roll.filter(|(_, shifts)| is_wanted(shifts)).unwrap_or((self, none))
    }

    /// Evaluates it if it is a roll.
    pub(super) fn force_roll(&self) {
        let Some((elements, shifts)) = self.roll() else { return };
        let result = dispatch(RollSpec { shifts, kind: Kind::Complex }, [elements.into_stored()]);
        self.keep_first(State::Stored(result, Kind::Complex));
    }

    fn roll(&self) -> Option<(Self, Dims)> {
        match &*self.state() {
            State::Rolled(elements, shifts) => Some((elements.clone(), shifts.clone())),
            _ => None,
        }
    }
}
