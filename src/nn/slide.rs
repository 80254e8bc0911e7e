//! How a kernel moves along the axes of a convolution or a pooling.

use burn_nn::{PaddingConfig1d, PaddingConfig2d, PaddingConfig3d};

/// Its moves along one axis.
#[derive(Clone, Copy)]
pub(super) struct Slide {
    pub(super) taps: usize,
    pub(super) stride: usize,
    pub(super) dilation: usize,
    /// The elements before and after the input. `None` gives one output for each stride of it.
    pub(super) padding: Option<(usize, usize)>,
}

impl Slide {
    /// The elements from the first tap to the last.
    pub(super) fn extent(self) -> usize {
        (self.taps - 1).saturating_mul(self.dilation).saturating_add(1)
    }

    /// What goes before and after an input of this length.
    pub(super) fn padding_of(self, len: usize) -> (usize, usize) {
        let last = len.saturating_sub(1) / self.stride * self.stride;
        let lacking = last.saturating_add(self.extent()).saturating_sub(len);
        self.padding.unwrap_or((lacking / 2, lacking.div_ceil(2)))
    }

    /// How far it can move over a padded input of this length.
    #[track_caller]
    pub(super) fn travel(self, layer: &str, len: usize) -> usize {
        let ((before, after), extent) = (self.padding_of(len), self.extent());
        let padded = before.saturating_add(len).saturating_add(after);
        assert!(
            padded >= extent,
            "{layer}: the kernel spans {extent} elements, and the padded input only {padded}"
        );
        padded - extent
    }
}

/// A setting with a number for each axis. As in Burn, that of one axis is no array.
pub(super) trait PerAxis {
    fn per_axis(&self) -> &[usize];
}

impl PerAxis for usize {
    fn per_axis(&self) -> &[usize] {
        core::slice::from_ref(self)
    }
}

impl<const N: usize> PerAxis for [usize; N] {
    fn per_axis(&self) -> &[usize] {
        self
    }
}

/// Gives [`Slide::padding`].
pub(super) trait Padding {
    fn along(&self, axis: usize) -> Option<(usize, usize)>;
}

impl Padding for PaddingConfig1d {
    fn along(&self, _: usize) -> Option<(usize, usize)> {
        match *self {
            Self::Same => None,
            Self::Valid => Some((0, 0)),
            Self::Explicit(left, right) => Some((left, right)),
        }
    }
}

impl Padding for PaddingConfig2d {
    fn along(&self, axis: usize) -> Option<(usize, usize)> {
        match *self {
            Self::Same => None,
            Self::Valid => Some((0, 0)),
            Self::Explicit(top, left, bottom, right) => Some([(top, bottom), (left, right)][axis]),
        }
    }
}

impl Padding for PaddingConfig3d {
    fn along(&self, axis: usize) -> Option<(usize, usize)> {
        match *self {
            Self::Same => None,
            Self::Valid => Some((0, 0)),
            Self::Explicit(depth, rows, columns) => [depth, rows, columns].along(axis),
        }
    }
}

impl<T: PerAxis> Padding for T {
    fn along(&self, axis: usize) -> Option<(usize, usize)> {
        Some((self.per_axis()[axis], self.per_axis()[axis]))
    }
}

/// One for each axis, from the taps, the strides and the dilations.
#[track_caller]
pub(super) fn slides(
    layer: &str,
    steps @ [kernel, stride, dilation]: [&[usize]; 3],
    padding: &impl Padding,
) -> Vec<Slide> {
    assert!(
        !steps.concat().contains(&0),
        "{layer}: the kernel {kernel:?}, the stride {stride:?} and the dilation {dilation:?} must be at least 1"
    );
    let slide = |axis: usize| Slide {
        taps: kernel[axis],
        stride: stride[axis],
        dilation: dilation[axis],
        padding: padding.along(axis),
    };
    (0..kernel.len()).map(slide).collect()
}
