//! Sliding a kernel over images, as a product of the weights with overlapping frames.

use burn_core::tensor::Slice;

use super::{biased, check_features};
use crate::{ComplexParam, ComplexTensor};

/// The gradient of a product holds a value for each tap at each place. A kernel is halved until that
/// is at most this many times the input.
const OVERLAP: usize = 16;

/// How the kernel moves along one axis.
#[derive(Clone, Copy)]
pub(super) struct Slide {
    pub(super) stride: usize,
    pub(super) dilation: usize,
    /// The zeros before and after the input. `None` gives one output for each stride of it.
    pub(super) padding: Option<(usize, usize)>,
}

/// PyTorch's `conv2d`, in which the kernel is neither flipped nor conjugated.
#[track_caller]
pub(super) fn correlate(
    layer: &str,
    input: ComplexTensor<4>,
    (weight, bias): (ComplexTensor<4>, Option<&ComplexParam<1>>),
    slides: [Slide; 2],
    groups: usize,
) -> ComplexTensor<4> {
    let ([batch, _, lens @ ..], [outputs, inputs, taps @ ..]) = (input.dims(), weight.dims());
    check_features(layer, &input.dims(), 1, groups * inputs);
    let (mut padding, mut padded, mut places) = ([(0, 0); 2], [0; 2], [0; 2]);
    for (axis, slide) in slides.iter().enumerate() {
        let (len, extent) = (lens[axis], (taps[axis] - 1) * slide.dilation + 1);
        let lacking =
            (len.saturating_sub(1) / slide.stride * slide.stride + extent).saturating_sub(len);
        padding[axis] = slide.padding.unwrap_or((lacking / 2, lacking.div_ceil(2)));
        padded[axis] = padding[axis].0 + len + padding[axis].1;
        assert!(
            padded[axis] >= extent,
            "{layer}: the kernel spans {extent} elements, and the padded input only {}",
            padded[axis]
        );
        places[axis] = (padded[axis] - extent) / slide.stride + 1;
    }
    let input = if padded == lens { input } else { input.pad(padding, 0) };
    let output = product(
        input.reshape([batch, groups, inputs, padded[0], padded[1]]),
        weight.reshape([groups, outputs / groups, inputs, taps[0], taps[1]]),
        slides,
        places,
    );
    biased(output.reshape([batch, outputs, places[0], places[1]]), bias, 1)
}

/// From `[batch, groups, inputs, ..]` and `[groups, outputs, inputs, ..]` to the first `places`.
fn product(
    input: ComplexTensor<5>,
    weight: ComplexTensor<5>,
    slides: [Slide; 2],
    places: [usize; 2],
) -> ComplexTensor<5> {
    let [_, _, _, taps @ ..] = weight.dims();
    let overlaps = [0, 1].map(|axis| taps[axis].div_ceil(slides[axis].stride).min(places[axis]));
    if overlaps[0] * overlaps[1] > OVERLAP {
        let axis = usize::from(overlaps[1] > overlaps[0]);
        let half = |first: usize, count| {
            let rest = input.clone().slice_dim(3 + axis, first * slides[axis].dilation..);
            product(rest, weight.clone().narrow(3 + axis, first, count), slides, places)
        };
        let middle = taps[axis] / 2;
        // A pending sum would keep both halves.
        return (half(0, middle) + half(middle, taps[axis] - middle)).eval();
    }
    let (rows, down) = frames::<5, 6>(input, 3, ('y', places[0]), ('u', taps[0]), slides[0]);
    let (patches, across) = frames::<6, 7>(rows, 5, ('x', places[1]), ('v', taps[1]), slides[1]);
    ComplexTensor::einsum(
        &format!("bgi{down}{across},goiuv->bgoyx"),
        [patches.into(), weight.into()],
    )
}

/// Turns `axis` into two, for the places and the taps, and gives their labels in order.
///
/// The one with the longer step counts the frames, since their gradient has room for what the other
/// skips. They stay side by side, so that the gradient is computed in the order in which it is added up.
fn frames<const D: usize, const D2: usize>(
    input: ComplexTensor<D>,
    axis: usize,
    places: (char, usize),
    taps: (char, usize),
    Slide { stride, dilation, .. }: Slide,
) -> (ComplexTensor<D2>, String) {
    let (by_place, by_tap) = ((places, stride), (taps, dilation));
    let [((outer, count), hop), ((inner, len), step)] =
        if stride > dilation { [by_place, by_tap] } else { [by_tap, by_place] };
    let size = (len - 1) * step + 1;
    let frames = input.narrow(axis, 0, (count - 1) * hop + size).unfold::<D2>(axis, size, hop);
    let frames = frames.slice_dim(D, Slice::new(0, None, step as isize)).movedim(D, axis + 1);
    (frames, format!("{outer}{inner}"))
}
