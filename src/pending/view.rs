//! Transposes, slices and broadcasts that wait to be read through.
//!
//! Burn's own views cannot turn, step or repeat along the last axis, where two numbers are one element.

use argand_backends::{ComplexOps, MapSpec, Tensors, element_shape};
use argand_ops::Window;
use argand_ops::expr::{Kind, Op};
use burn_core::backend::ops::FloatTensorOps;
use burn_core::backend::{Dispatch, DispatchTensor, TensorMetadata};
use burn_core::tensor::Slice;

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
        Self::new(window.shape().to_vec(), self.placement().clone(), State::Viewed(tensor, window))
    }

    /// Stores it if it shows a broadcast.
    pub(crate) fn unrepeated(self) -> Self {
        let is_plain = match &*self.state() {
            State::Viewed(_, window) => window.clone().without_repeats().shape() == window.shape(),
            state => matches!(state, State::Stored(..)),
        };
        if !is_plain {
            self.force();
        }
        self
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

    /// Its storage, with the elements that `window` shows replaced by `values`.
    pub(crate) fn into_assigned(self, window: Window, values: Self) -> DispatchTensor {
        values.lend(|values| {
            self.lend(|tensor| match block(&window) {
                Some((slices, axes)) if axes.is_sorted() => {
                    Dispatch::float_slice_assign(tensor, &slices, values)
                }
                _ => Dispatch::complex_assign(tensor, values, window),
            })
        })
    }
}

/// The storage of what `window` shows.
pub(super) fn stored(mut tensor: DispatchTensor, window: &Window) -> DispatchTensor {
    let Some((slices, axes)) = block(window) else {
        let copy = MapSpec::through(window.clone(), tensor.dtype());
        return Dispatch::complex_map(Tensors::floats([tensor]), copy).into_single();
    };
    let count = |shape: &[usize]| shape.iter().product::<usize>();
    if count(window.shape()) < count(&element_shape(&tensor.shape(), Kind::Complex)) {
        tensor = Dispatch::float_slice(tensor, &slices);
    }
    if axes.is_sorted() { tensor } else { Dispatch::float_permute(tensor, &axes) }
}

/// The window as Burn's slice and permutation of the storage, if it is one and has elements.
fn block(window: &Window) -> Option<(Vec<Slice>, Vec<usize>)> {
    let (mut ranges, axes) = window.as_block()?;
    let last = axes.len() - 1;
    ranges[last] = 2 * ranges[last].start..2 * ranges[last].end;
    let fits = axes[last] == last && !window.shape().contains(&0);
    fits.then(|| (ranges.into_iter().map(Slice::from).collect(), axes))
}
