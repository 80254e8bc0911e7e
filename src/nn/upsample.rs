//! Interpolating onto a finer or a coarser grid, one axis at a time.

use argand_backends::wide;
use argand_ops::expr::Kind;
use burn::config::Config;
use burn::module::Module;
use burn::tensor::{DType, Tensor, TensorData};
use burn_core as burn;

use super::along_lines;
use crate::check::{self, or_panic};
use crate::{ComplexTensor, GatherOptions};

const LAYER: &str = "ComplexUpsample";

/// How [`ComplexUpsample`] finds the values between elements.
#[derive(Config, Debug, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpsampleMode {
    /// The element in whose cell an output's cell starts.
    Nearest,
    /// The element in whose cell an output's centre lies: PyTorch's `nearest-exact`.
    NearestExact,
    /// PyTorch's `linear`, `bilinear` and `trilinear`.
    Linear,
    /// PyTorch's `bicubic`, along any number of axes.
    Cubic,
}

/// Makes a [`ComplexUpsample`].
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct ComplexUpsampleConfig {
    /// Each length is multiplied by this, and rounded down.
    pub scale_factor: f64,
    /// How values are interpolated.
    #[config(default = "UpsampleMode::Nearest")]
    pub mode: UpsampleMode,
    /// Whether the first and last elements keep their places, or the outer edges of their cells do. It is for
    /// the linear and cubic modes.
    #[config(default = false)]
    pub align_corners: bool,
}

/// PyTorch's `Upsample` of each part, along all axes after `[batch, channels]`.
#[derive(Module, Debug)]
pub struct ComplexUpsample {
    scale_factor: f64,
    #[module(skip)]
    mode: UpsampleMode,
    align_corners: bool,
}

impl ComplexUpsampleConfig {
    /// Makes the layer.
    #[track_caller]
    pub fn init(&self) -> ComplexUpsample {
        let Self { scale_factor, mode, align_corners } = *self;
        assert!(
            scale_factor > 0.0 && scale_factor.is_finite(),
            "{LAYER}: the scale factor {scale_factor} must be finite and above zero"
        );
        assert!(
            !align_corners || matches!(mode, UpsampleMode::Linear | UpsampleMode::Cubic),
            "{LAYER}: `align_corners` is for the linear and cubic modes, not for {mode:?}"
        );
        ComplexUpsample { scale_factor, mode, align_corners }
    }
}

impl ComplexUpsample {
    /// Scales each length by the layer's factor.
    #[track_caller]
    pub fn forward<const D: usize>(&self, input: ComplexTensor<D>) -> ComplexTensor<D> {
        let scaled = |&len: &usize| (len as f64 * self.scale_factor) as usize;
        let size: Vec<usize> = input.dims().iter().skip(2).map(scaled).collect();
        self.resized(input, &size, |_, _| self.scale_factor.recip())
    }

    /// Gives those axes the lengths of `size` instead, such as those of a skip connection.
    #[track_caller]
    pub fn forward_to<const D: usize>(
        &self,
        input: ComplexTensor<D>,
        size: &[usize],
    ) -> ComplexTensor<D> {
        self.resized(input, size, |from, to| from as f64 / to as f64)
    }

    /// `spacing` gives the width of an output's cell, in those of the input, from the two lengths.
    #[track_caller]
    fn resized<const D: usize>(
        &self,
        mut input: ComplexTensor<D>,
        size: &[usize],
        spacing: impl Fn(usize, usize) -> f64,
    ) -> ComplexTensor<D> {
        let mut shape = input.dims();
        assert!(
            D == size.len() + 2 && D > 2 && !size.contains(&0) && !shape[2..].contains(&0),
            "{LAYER}: the axes of {shape:?} after the batch and the channels cannot get the lengths {size:?}"
        );
        for (axis, &to) in (2..D).zip(size).rev() {
            let from = core::mem::replace(&mut shape[axis], to);
            check::limits(LAYER, &shape);
            let gathered = [&shape[..], &[self.taps(0, 0.0, [1, 1]).len()]].concat();
            or_panic(input.pending.placement().holds(LAYER, &gathered, Kind::Complex));
            input =
                along_lines(input, axis, |lines| self.interpolated(lines, to, spacing(from, to)));
        }
        input
    }

    /// Along the middle axis of three.
    fn interpolated(&self, lines: ComplexTensor<3>, to: usize, spacing: f64) -> ComplexTensor<3> {
        let ([outer, from, inner], device, dtype) = (lines.dims(), lines.device(), lines.dtype());
        let is_nearest = matches!(self.mode, UpsampleMode::Nearest | UpsampleMode::NearestExact);
        let is_whole = to.is_multiple_of(from) && spacing == from as f64 / to as f64;
        // PyTorch's linear mode leaves an axis alone that keeps its length, whatever the factor.
        if (is_whole && is_nearest)
            || (to == from && (is_whole || self.mode == UpsampleMode::Linear))
        {
            let copies = lines.unsqueeze_dim::<4>(2).expand([outer, from, to / from, inner]);
            return copies.reshaped(LAYER, &[outer, to, inner]);
        }
        assert!(
            !lines.pending.placement().table.is_capturing(),
            "{LAYER}: it sends a table to the device, which `capture` cannot record; use the nearest mode and a whole factor"
        );
        let taps = (0..to).flat_map(|place| self.taps(place, spacing, [from, to]));
        let (indices, weights): (Vec<i64>, Vec<f64>) =
            taps.map(|(at, weight)| (at.clamp(0, from as i64 - 1), weight)).unzip();
        let index = if i32::try_from(from).is_ok() { DType::I32 } else { DType::I64 };
        let (count, indices) =
            (indices.len() / to, Tensor::from_data(indices.as_slice(), (&device, index)));
        let chosen = |lines: ComplexTensor<3>| {
            lines.select_with(1, indices, GatherOptions::new().unchecked())
        };
        if is_nearest {
            return chosen(lines);
        }
        let weights = Tensor::<4>::from_data(
            TensorData::new(weights, [1, to, count, 1]),
            (&device, wide(dtype)),
        );
        let terms =
            chosen(lines.cast(wide(dtype))).reshaped::<4>(LAYER, &[outer, to, count, inner]);
        terms.dot_dims(weights, &[2]).squeeze_dim(2).cast(dtype)
    }

    /// The elements that the output at `place` reads, which may lie past the ends, and their weights.
    fn taps(&self, place: usize, spacing: f64, [from, to]: [usize; 2]) -> Vec<(i64, f64)> {
        let centre = match self.align_corners {
            true => (place * (from - 1)) as f64 / (to - 1).max(1) as f64,
            false => (place as f64 + 0.5) * spacing - 0.5,
        };
        let (left, t) = (centre.floor() as i64, centre - centre.floor());
        // PyTorch finds the nearest element in `f32`, which decides the cases on a cell's edge.
        let nearest = |offset: f64| {
            vec![(((place as f64 + offset) * f64::from(spacing as f32)) as f32 as i64, 1.0)]
        };
        match self.mode {
            UpsampleMode::Nearest => nearest(0.0),
            UpsampleMode::NearestExact => nearest(0.5),
            UpsampleMode::Linear => vec![(left, 1.0 - t), (left + 1, t)],
            UpsampleMode::Cubic => {
                (-1..=2).map(|step| (left + step, cubic((step as f64 - t).abs()))).collect()
            }
        }
    }
}

/// Keys's (1981) kernel at a distance of up to 2, with PyTorch's parameter.
fn cubic(distance: f64) -> f64 {
    const A: f64 = -0.75;
    match distance <= 1.0 {
        true => (distance - 1.0) * ((A + 2.0) * distance * distance - distance - 1.0),
        false => A * (distance - 1.0) * (distance - 2.0).powi(2),
    }
}
