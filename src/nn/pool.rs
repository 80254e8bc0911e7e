//! Average pooling, and max pooling by magnitude. Both go one axis at a time, from the last.

use burn::config::Config;
use burn::module::Module;
use burn::tensor::ops::PadMode;
use burn_core as burn;
use burn_nn::{PaddingConfig1d, PaddingConfig2d, PaddingConfig3d};

use super::along_lines;
use super::slide::{Padding, PerAxis, Slide, slides};
use crate::{ComplexTensor, Order};

/// Declares a layer and its config, which may have one more `$option` that is on by default.
macro_rules! pool {
    (
        $(#[$doc:meta])*
        $layer:ident, $config:ident, rank $rank:literal, $size:ty, $padding:ty = $valid:tt
        => $method:ident($(#[$option_doc:meta] $option:ident)?)
    ) => {
        #[doc = concat!("Makes a [`", stringify!($layer), "`].")]
        #[derive(Config, Debug)]
        #[non_exhaustive]
        pub struct $config {
            /// The length of a window, along each axis.
            pub kernel_size: $size,
            /// The step from one window to the next.
            #[config(default = "kernel_size")]
            pub stride: $size,
            /// How far windows reach past the input, at most half of one.
            #[config(default = $valid)]
            pub padding: $padding,
            /// Whether a last window that reaches past that is kept.
            #[config(default = false)]
            pub ceil_mode: bool,
            $(
                #[$option_doc]
                #[config(default = true)]
                pub $option: bool,
            )?
        }

        $(#[$doc])*
        #[derive(Module, Debug)]
        pub struct $layer {
            kernel_size: $size,
            stride: $size,
            #[module(skip)]
            padding: $padding,
            ceil_mode: bool,
            $($option: bool,)?
        }

        impl $config {
            /// Makes the layer.
            #[track_caller]
            pub fn init(&self) -> $layer {
                let Self { kernel_size, stride, padding, ceil_mode $(, $option)? } = self.clone();
                let layer = $layer { kernel_size, stride, padding, ceil_mode $(, $option)? };
                layer.pooling();
                layer
            }
        }

        impl $layer {
            /// Pools the axes after `[batch, channels]`.
            #[track_caller]
            pub fn forward(&self, input: ComplexTensor<$rank>) -> ComplexTensor<$rank> {
                self.pooling().run(input, |lines, windows| windows.$method(lines $(, self.$option)?))
            }

            #[track_caller]
            fn pooling(&self) -> Pooling {
                let steps = [self.kernel_size.per_axis(), self.stride.per_axis()];
                Pooling::new(stringify!($layer), steps, &self.padding, self.ceil_mode)
            }
        }
    };
}

macro_rules! pools {
    ($average:ident, $average_config:ident, $max:ident, $max_config:ident, $($shape:tt)*) => {
        pool! {
            /// The mean of each window, as PyTorch's average pooling gives for each part.
            $average, $average_config, $($shape)* => mean(
                /// Whether the padding counts, as zeros.
                count_include_pad
            )
        }

        pool! {
            /// The element of each window that is greatest by [`Order::Magnitude`], with its phase.
            ///
            /// As in [`ComplexTensor::max_dim`], NaN wins, a tie is settled lexicographically, and the first
            /// of equal elements takes the gradient.
            $max, $max_config, $($shape)* => max()
        }
    };
}

pools! {
    ComplexAvgPool1d, ComplexAvgPool1dConfig, ComplexMaxPool1d, ComplexMaxPool1dConfig,
    rank 3, usize, PaddingConfig1d = "PaddingConfig1d::Valid"
}

pools! {
    ComplexAvgPool2d, ComplexAvgPool2dConfig, ComplexMaxPool2d, ComplexMaxPool2dConfig,
    rank 4, [usize; 2], PaddingConfig2d = "PaddingConfig2d::Valid"
}

pools! {
    ComplexAvgPool3d, ComplexAvgPool3dConfig, ComplexMaxPool3d, ComplexMaxPool3dConfig,
    rank 5, [usize; 3], PaddingConfig3d = "PaddingConfig3d::Valid"
}

/// `[outer, len, inner]`, which is pooled along its middle axis.
type Lines = ComplexTensor<3>;

struct Pooling {
    layer: &'static str,
    slides: Vec<Slide>,
    ceil_mode: bool,
}

impl Pooling {
    #[track_caller]
    fn new(
        layer: &'static str,
        [kernel, stride]: [&[usize]; 2],
        padding: &impl Padding,
        ceil_mode: bool,
    ) -> Self {
        let slides = slides(layer, [kernel, stride, &vec![1; kernel.len()]], padding);
        for Slide { taps, padding, .. } in &slides {
            let most = padding.map_or(0, |(before, after)| before.max(after));
            assert!(
                most <= taps / 2,
                "{layer}: a padding of {most} is more than half a kernel of {taps}"
            );
        }
        Self { layer, slides, ceil_mode }
    }

    #[track_caller]
    fn run<const D: usize>(
        &self,
        mut input: ComplexTensor<D>,
        pool: impl Fn(Lines, Windows) -> Lines,
    ) -> ComplexTensor<D> {
        let (layer, shape) = (self.layer, input.dims());
        assert!(
            !shape[2..].contains(&0),
            "{layer}: the input {shape:?} has an axis without elements"
        );
        for (axis, &slide) in (2..D).zip(&self.slides).rev() {
            let (travel, (before, after)) =
                (slide.travel(layer, shape[axis]), slide.padding_of(shape[axis]));
            // As in PyTorch, no window starts after the input.
            let further = travel.next_multiple_of(slide.stride);
            let beyond =
                if self.ceil_mode && further < before + shape[axis] { further - travel } else { 0 };
            input = along_lines(input, axis, |lines| {
                pool(lines, Windows { slide, before, after, beyond })
            });
        }
        input
    }
}

/// Those of one axis.
struct Windows {
    slide: Slide,
    before: usize,
    after: usize,
    /// How far the last reaches past the padding.
    beyond: usize,
}

impl Windows {
    fn mean(self, lines: Lines, counts_padding: bool) -> Lines {
        let Self { before, after, beyond, .. } = self;
        let means = |lines, before, after| {
            self.of(lines, (before, after), PadMode::Constant(0.0)).mean_dim(3).squeeze_dim(3)
        };
        let (counted, uncounted) = if counts_padding {
            (before + after, (0, beyond))
        } else {
            (0, (before, after + beyond))
        };
        if uncounted == (0, 0) {
            return means(lines, before, after);
        }
        let ones = lines.filled_like("pool", &[1, lines.dims()[1] + counted, 1], 1);
        means(lines, before, after + beyond).div_real(means(ones, uncounted.0, uncounted.1))
    }

    /// A window that reaches past an end has the element at that end, so copies of it change nothing.
    fn max(self, lines: Lines) -> Lines {
        self.of(lines, (self.before, self.after + self.beyond), PadMode::Edge)
            .max_dim(3, Order::Magnitude)
            .squeeze_dim(3)
    }

    /// `[outer, windows, inner, taps]`.
    fn of(&self, lines: Lines, padding: (usize, usize), mode: PadMode) -> ComplexTensor<4> {
        lines.pad([padding, (0, 0)], mode).unfold(1, self.slide.taps, self.slide.stride)
    }
}
