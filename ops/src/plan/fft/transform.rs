//! One discrete Fourier transform, along one axis.

use core::hash::{Hash, Hasher};
use core::ops::Range;

use serde::{Deserialize, Serialize};

use crate::expr::Kind;
use crate::scalar::nufft::Width;

/// The longest transform. Bluestein's algorithm doubles it, and kernels take 32-bit sizes.
pub const MAX_LEN: usize = 1 << 30;

/// Which side of a transform is real. The other side then holds the bins up to `len / 2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    /// Neither.
    Complex,
    /// The input.
    FromReal,
    /// The output. The imaginary parts of the DC and Nyquist bins are ignored.
    ToReal,
}

impl Form {
    pub fn input_kind(self) -> Kind {
        if self == Self::FromReal { Kind::Real } else { Kind::Complex }
    }

    pub fn output_kind(self) -> Kind {
        if self == Self::ToReal { Kind::Real } else { Kind::Complex }
    }

    /// How many elements a transform of `len` reads and writes.
    pub fn sides(self, len: usize) -> (usize, usize) {
        match self {
            Self::Complex => (len, len),
            Self::FromReal => (len, len / 2 + 1),
            Self::ToReal => (len / 2 + 1, len),
        }
    }
}

/// How the input or the output of a complex transform lies in its period.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Side {
    /// Which element is the sample or the bin zero, as in a centred transform. The elements before it
    /// end the period, so a line is padded or cut in the middle.
    pub origin: usize,
    /// Each element is divided by the spectrum of the gridding kernel of this width.
    pub deconvolution: Option<Width>,
}

impl Side {
    /// The runs of a line of `len` that are adjacent in a `period`, and where each starts there.
    pub fn runs(self, len: usize, period: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
        let runs = [(self.origin..len, 0), (0..self.origin, period - self.origin)];
        runs.into_iter().filter(|(elements, _)| !elements.is_empty())
    }
}

/// A transform of each line along an axis. A line is cut, or padded with zeros, to fit it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    pub axis: usize,
    /// The period, from 1 to [`MAX_LEN`].
    pub len: usize,
    /// How many of the first results are wanted.
    pub output_len: usize,
    pub form: Form,
    /// Whether the exponent is positive.
    pub is_inverse: bool,
    /// A factor of every result.
    pub scale: f64,
    /// A further factor of the DC and Nyquist bins, if a side is real. Adjoints need it, since each
    /// of the other bins stands for two.
    pub edge_scale: f64,
    pub input: Side,
    pub output: Side,
}

impl Hash for Transform {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { axis, len, output_len, form, is_inverse, scale, edge_scale, input, output } =
            *self;
        let scales = [scale, edge_scale].map(f64::to_bits);
        (axis, len, output_len, form, is_inverse, scales, input, output).hash(state);
    }
}

impl Transform {
    /// With all of its results.
    pub fn new(axis: usize, len: usize, form: Form, is_inverse: bool, scale: f64) -> Self {
        Self {
            axis,
            len,
            output_len: form.sides(len).1,
            form,
            is_inverse,
            scale,
            edge_scale: 1.0,
            input: Side::default(),
            output: Side::default(),
        }
    }

    /// Whether it turns a complex line of `len` into one of the same length, neither cut nor padded.
    pub fn keeps_length(&self, len: usize) -> bool {
        self.form == Form::Complex && [self.len, self.output_len] == [len; 2]
    }

    /// Whether its sides fit an input line of `len`, and the output.
    pub fn sides_fit(&self, len: usize) -> bool {
        let fits = |side: Side, len: usize| {
            side == Side::default() || self.form == Form::Complex && side.origin < len
        };
        fits(self.input, self.input_len(len)) && fits(self.output, self.output_len)
    }

    /// How many elements it reads of a line of `len`.
    pub fn input_len(&self, len: usize) -> usize {
        len.min(self.form.sides(self.len).0)
    }

    /// The transform that gives the gradient, for input lines of `len`.
    #[must_use]
    pub fn adjoint(self, len: usize) -> Self {
        let (form, weight) = match self.form {
            Form::Complex => (Form::Complex, 1.0),
            Form::FromReal => (Form::ToReal, 0.5),
            Form::ToReal => (Form::FromReal, 2.0),
        };
        let (scale, edge_scale) = (self.scale * weight, self.edge_scale / weight);
        Self {
            output_len: self.input_len(len),
            form,
            is_inverse: !self.is_inverse,
            scale,
            edge_scale,
            input: self.output,
            output: self.input,
            ..self
        }
    }

    /// The position of the Nyquist bin, or of the DC bin if an odd length has none.
    pub fn nyquist(&self) -> usize {
        if self.len.is_multiple_of(2) { self.len / 2 } else { 0 }
    }

    pub fn output_shape(&self, shape: &[usize]) -> Vec<usize> {
        let mut shape = shape.to_vec();
        shape[self.axis] = self.output_len;
        shape
    }
}
