//! Choosing elements by a mask.

use argand_backends::Error;
use argand_ops::expr::Op;
use burn_core::tensor::{Bool, DType, Tensor};

use super::ComplexTensor;
use crate::check::{self, or_panic};
use crate::pending::Pending;
use crate::readback::wait;
use crate::{Operand, Scalar, ScatterOptions, Update};

/// `f32` counts this far without rounding.
const EXACT_COUNT: usize = 1 << 24;

impl<const D: usize> ComplexTensor<D> {
    /// `value` where `mask` is true, and `self` elsewhere. All three broadcast. The gradient goes to
    /// the operand that was chosen.
    #[doc(alias = "where")]
    #[track_caller]
    pub fn mask_where(self, mask: Tensor<D, Bool>, value: impl Operand<D>) -> Self {
        self.masked("mask_where", mask, value)
    }

    /// [`Self::mask_where`] with a scalar, under Burn's name.
    #[doc(alias = "masked_fill")]
    #[track_caller]
    pub fn mask_fill(self, mask: Tensor<D, Bool>, value: impl Scalar) -> Self {
        self.masked("mask_fill", mask, value)
    }

    /// The elements where `mask`, which has the same shape, is true, in row-major order. It waits for the device
    /// to count them.
    #[doc(alias = "masked_select")]
    #[track_caller]
    pub fn mask_select(self, mask: Tensor<D, Bool>) -> ComplexTensor<1> {
        let table = self.pending.placement().table;
        or_panic(wait("mask_select", table, self.mask_select_async(mask)))
    }

    /// The async form of [`Self::mask_select`].
    #[track_caller]
    pub fn mask_select_async(
        self,
        mask: Tensor<D, Bool>,
    ) -> impl Future<Output = Result<ComplexTensor<1>, Error>> + Send {
        let (op, device, shape) = ("mask_select", self.device(), self.dims());
        check::same_device(op, &device, &mask.device());
        assert!(
            mask.dims() == shape,
            "{op}: the mask {:?} does not have the tensor's shape {shape:?}",
            mask.dims()
        );
        let flat = [shape.iter().product()];
        let flags =
            Self::zeros([1; D], (&device, DType::F32)).mask_fill(mask, 1).reshaped::<1>(op, &flat);
        self.reshaped::<1>(op, &flat).compacted(op, flags)
    }

    /// `self` where `condition` is not zero, and `other` elsewhere.
    pub(crate) fn select_if(self, condition: Self, other: impl Operand<D>) -> Self {
        let terms = vec![condition.pending.into(), self.pending.into(), other.into_term("select")];
        Self::new(Pending::apply("select", Op::Select, terms))
    }

    #[track_caller]
    fn masked(self, name: &'static str, mask: Tensor<D, Bool>, value: impl Operand<D>) -> Self {
        let mask = self.pending.companion(mask.device(), mask.into_dispatch());
        let terms = vec![mask.into(), value.into_term(name), self.pending.into()];
        Self::new(Pending::apply(name, Op::Select, terms))
    }
}

impl ComplexTensor<1> {
    /// The elements whose `flags` are one. The others are zero.
    async fn compacted(self, op: &'static str, flags: Self) -> Result<Self, Error> {
        let table = self.pending.placement().table;
        check::outside_capture(op, table, "use `mask_fill`, which keeps the shape")?;
        if self.dims() == [0] {
            return Ok(self);
        }
        let (mut pieces, options) = (Vec::new(), ScatterOptions::new().unchecked());
        for (values, flags) in
            self.split(EXACT_COUNT, 0).into_iter().zip(flags.split(EXACT_COUNT, 0))
        {
            let counts = flags.clone().cumsum(0);
            let count = counts.clone().slice(-1..).into_scalar_async::<f32>().await?.re as usize;
            // An unchecked scatter ignores the place -1.
            let places = (counts.mul_real(flags) - 1).pending.into_int(DType::I32);
            let slots = values.filled_like(op, &[count], 0);
            pieces.push(slots.scatter_with(0, places, values, Update::Assign, options));
        }
        Ok(Self::cat(pieces, 0))
    }
}
