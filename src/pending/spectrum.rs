//! Transforms that wait, so that a filter runs as one kernel and never stores its spectrum.

use std::sync::Arc;

use argand_backends::{FftSpec, FilterSpec, Tensors};
use argand_ops::expr::{Kind, Op};
use argand_ops::plan::fft::Transform;
use burn_core::backend::{Dispatch, DispatchTensor};

use super::{Consumer, Pending, State, Term};
use crate::check::Placement;

impl Pending {
    /// The complex result of `spec`, which waits if it could be the start of a filter.
    pub(crate) fn transformed(
        inputs: Tensors<Dispatch>,
        spec: FftSpec,
        placement: Placement,
    ) -> Self {
        // A gradient needs the spectrum.
        if !placement.device.is_autodiff() && FilterSpec::may_start_with(&spec, placement.table) {
            Self::new(
                spec.output_shape().into(),
                placement,
                State::Spectrum(inputs, Box::new(spec)),
            )
        } else {
            Self::placed(inputs.run(spec).into_single(), Kind::Complex, placement)
        }
    }

    /// Its `inverse` transform, if it is the product of a spectrum that waits and that nothing else wants.
    /// Otherwise it gives itself back.
    pub(crate) fn filtered(self, inverse: Transform) -> Result<DispatchTensor, Self> {
        let Some((inputs, forward, factor)) = self.factors(&inverse) else { return Err(self) };
        let shape = self.shape().to_vec();
        // Its handle would make the factor look shared.
        drop(self);
        let (others, mut factor) = Self::into_elements([factor], Kind::Complex, Consumer::Fold);
        factor.shape = shape;
        let inputs = inputs.into_any_kind().into_iter().chain(others.into_any_kind());
        Ok(Tensors::<Dispatch>::of_any_kind(inputs)
            .run(FilterSpec { forward, factor, inverse })
            .into_single())
    }

    /// The arguments of the spectrum's transform, and the other factor.
    fn factors(&self, inverse: &Transform) -> Option<(Tensors<Dispatch>, FftSpec, Self)> {
        let is_unshared = |node: &Self| Arc::strong_count(&node.0) == 1;
        if !is_unshared(self) || self.placement().device.is_autodiff() {
            return None;
        }
        let State::Apply(op @ (Op::Mul | Op::MulReal), terms) = &*self.state() else { return None };
        let [Term::Tensor(a), Term::Tensor(b)] = &terms[..] else { return None };
        let orders = [(a, b), (b, a)].into_iter().take(if *op == Op::Mul { 2 } else { 1 });
        let mut whole = orders.filter(|(own, _)| is_unshared(own) && own.shape() == self.shape());
        whole.find_map(|(own, other)| {
            let (inputs, forward) = own.spectrum()?;
            let factor =
                || if *op == Op::Mul { other.clone() } else { other.clone().then(Op::Real) };
            FilterSpec::may_end_with(&forward, inverse).then(|| (inputs, forward, factor()))
        })
    }

    /// Evaluates it if it is a spectrum that waits.
    pub(super) fn force_spectrum(&self) {
        let Some((inputs, spec)) = self.spectrum() else { return };
        self.keep_first(State::Stored(inputs.run(spec).into_single(), Kind::Complex));
    }

    fn spectrum(&self) -> Option<(Tensors<Dispatch>, FftSpec)> {
        match &*self.state() {
            State::Spectrum(inputs, spec) => Some((inputs.clone(), FftSpec::clone(spec))),
            _ => None,
        }
    }
}
