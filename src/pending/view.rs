//! Transposes, slices and broadcasts that wait to be read through.
//!
//! Burn's own views cannot turn, step or repeat along the last axis, where two numbers are one element.

use argand_backends::{CatSpec, dispatch};
use argand_ops::Window;
use argand_ops::expr::{Kind, Op};
use burn_core::backend::DispatchTensor;

use super::{Pending, State, Term};

impl Pending {
    /// Its complex elements, through the window that `turn` makes of one that shows them all.
    pub(crate) fn viewed(self, turn: impl FnOnce(Window) -> Window) -> Self {
        let pending = match &*self.state() {
            State::Apply(op, terms) => Some((*op, terms[0].clone())),
            _ => None,
        };
        match pending {
            Some((op @ (Op::Conj | Op::Neg), Term::Tensor(z))) => return z.viewed(turn).then(op),
            Some((_, operand)) => {
                // The handle would keep the launch from writing over the operand.
                drop(operand);
                self.force();
            }
            None => {}
        }
        let (tensor, window) = self.source();
        let window = turn(window.unwrap_or_else(|| Window::whole(self.shape())));
        Self::new(window.shape().into(), self.placement().clone(), State::Viewed(tensor, window))
    }

    /// Stores it if it shows a broadcast.
    pub(crate) fn unrepeated(self) -> Self {
        let is_plain = match &*self.state() {
            State::Viewed(_, window) => window.clone().without_repeats().shape() == window.shape(),
            state => state.is_stored(),
        };
        if !is_plain {
            self.force();
        }
        self
    }

    /// Joins complex `pieces`, and reads through their windows.
    ///
    /// With autodiff it stores them first. The gradient of a view is as large as its source, and one step would
    /// hold all of those at once.
    pub(crate) fn cat(pieces: Vec<Self>, axis: usize) -> DispatchTensor {
        let read = |piece: Self| {
            let is_view = matches!(&*piece.state(), State::Viewed(..))
                && !piece.placement().device.is_autodiff();
            if is_view { piece.source() } else { (piece.into_stored(), None) }
        };
        let (inputs, windows): (Vec<_>, _) = pieces.into_iter().map(read).unzip();
        dispatch(CatSpec { axis, kind: Kind::Complex, windows }, inputs)
    }

    /// What a product reads: a tensor, through a window or not, and whether as its conjugate.
    pub(crate) fn into_read(self) -> (DispatchTensor, Option<Window>, bool) {
        let (is_pending, conjugated) = match &*self.state() {
            State::Apply(Op::Conj, terms) => (true, terms[0].tensor().cloned()),
            state => (matches!(state, State::Apply(..)), None),
        };
        if let Some(operand) = conjugated {
            // The handle would make the operand look shared.
            drop(self);
            let (tensor, window, is_conjugated) = operand.into_read();
            return (tensor, window, !is_conjugated);
        }
        if is_pending {
            self.force();
        }
        let (tensor, window) = self.source();
        (tensor, window, false)
    }

    /// How many elements it has, with those that a window repeats counted once.
    pub(super) fn distinct_elements(&self) -> usize {
        match &*self.state() {
            State::Viewed(_, window) => window.clone().without_repeats().shape().iter().product(),
            _ => self.shape().iter().product(),
        }
    }
}
