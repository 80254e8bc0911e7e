//! What the convolutions and their transposes share: their weights, and the call of their primitive.

use argand_backends::{ConvAxis, ConvOperand, ConvSpec, dispatch};
use argand_ops::expr::Kind;
use burn_core::tensor::TensorCreationOptions;

use super::slide::{Padding, Slide, slides};
use super::{ComplexInitializer, check_features};
use crate::check::{self, or_panic};
use crate::pending::Pending;
use crate::{ComplexParam, ComplexTensor};

/// A layer's settings.
pub(super) struct Correlation {
    layer: &'static str,
    slides: Vec<Slide>,
    groups: usize,
}

impl Correlation {
    /// The `steps` are the taps, the strides and the dilations.
    #[track_caller]
    pub(super) fn new(
        layer: &'static str,
        steps: [&[usize]; 3],
        padding: &impl Padding,
        groups: usize,
    ) -> Self {
        Self { layer, slides: slides(layer, steps, padding), groups }
    }

    /// A weight from `channels[0]` to `channels[1]`. That of a transposed layer has its inputs first.
    #[track_caller]
    pub(super) fn weight<const D: usize>(
        &self,
        channels: [usize; 2],
        is_transposed: bool,
        initializer: &ComplexInitializer,
        options: TensorCreationOptions,
    ) -> ComplexParam<D> {
        let Self { layer, groups, ref slides } = *self;
        assert!(
            groups > 0 && channels.iter().all(|count| count.is_multiple_of(groups)),
            "{layer}: the channels {channels:?} do not divide into {groups} groups"
        );
        let [inputs, outputs] = channels.map(|count| count / groups);
        let leading = if is_transposed { [channels[0], outputs] } else { [channels[1], inputs] };
        let shape: [usize; D] =
            core::array::from_fn(
                |axis| if axis < 2 { leading[axis] } else { slides[axis - 2].taps },
            );
        check::limits(layer, &shape);
        let taps: usize = shape[2..].iter().product();
        initializer.init(shape, inputs * taps, outputs * taps, options)
    }

    /// PyTorch's `conv1d` and its kin, in which the kernel is neither flipped nor conjugated.
    #[track_caller]
    pub(super) fn forward<const D: usize>(
        &self,
        input: ComplexTensor<D>,
        weight: ComplexTensor<D>,
    ) -> ComplexTensor<D> {
        let shape = input.dims();
        check_features(self.layer, &shape, 1, self.groups * weight.dims()[1]);
        let mut axes = Vec::new();
        for (slide, &len) in self.slides.iter().zip(&shape[2..]) {
            axes.push(axis(slide, len, slide.travel(self.layer, len) / slide.stride + 1));
        }
        self.run(ConvOperand::Output, shape[0], weight.dims(), axes, [input, weight])
    }

    /// PyTorch's `conv_transpose1d` and its kin. Along each axis, it adds `padding_out` results at the end.
    #[track_caller]
    pub(super) fn transposed<const D: usize>(
        &self,
        input: ComplexTensor<D>,
        weight: ComplexTensor<D>,
        padding_out: &[usize],
    ) -> ComplexTensor<D> {
        let (layer, shape) = (self.layer, input.dims());
        check_features(layer, &shape, 1, weight.dims()[0]);
        let mut axes = Vec::new();
        for ((slide, &places), &more) in self.slides.iter().zip(&shape[2..]).zip(padding_out) {
            let (before, after) = slide.padding_of(0);
            let len = axis(slide, 0, places)
                .span()
                .saturating_add(more)
                .saturating_sub(before.saturating_add(after));
            assert!(
                places.min(len) > 0,
                "{layer}: the input {shape:?} is too short to give an output with this padding"
            );
            axes.push(axis(slide, len, places));
        }
        self.run(ConvOperand::Input, shape[0], weight.dims(), axes, [weight, input])
    }

    #[track_caller]
    fn run<const D: usize>(
        &self,
        result: ConvOperand,
        batch: usize,
        weight: [usize; D],
        axes: Vec<ConvAxis>,
        operands: [ComplexTensor<D>; 2],
    ) -> ComplexTensor<D> {
        let Self { layer, groups, .. } = *self;
        let channels = [weight[1], weight[0] / groups];
        let spec = ConvSpec { result, conjugated: None, batch, groups, channels, axes };
        let placement =
            operands[0].pending.placement().joined(layer, operands[1].pending.placement()).clone();
        for shape in [spec.shape(result), spec.padded_shape()] {
            check::limits(layer, &shape);
            or_panic(placement.holds(layer, &shape, Kind::Complex));
        }
        let stored = dispatch(spec, operands.map(|operand| operand.pending.into_stored()));
        ComplexTensor::new(Pending::placed(stored, Kind::Complex, placement))
    }
}

/// A step that is never taken becomes one, so that it cannot overflow.
fn axis(slide: &Slide, len: usize, places: usize) -> ConvAxis {
    let taken = |step, count| if count > 1 { step } else { 1 };
    ConvAxis {
        len,
        taps: slide.taps,
        places,
        stride: taken(slide.stride, places),
        dilation: taken(slide.dilation, slide.taps),
        padding: slide.padding_of(len).0,
    }
}
