//! Complex and real plans, behind one way to transform lines.

use std::sync::{Arc, LazyLock};

use argand_ops::Real;
use argand_ops::plan::fft::{Form, Transform, is_smooth};
use num_complex::Complex;
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

use super::real::RealFft;
use crate::cache::Cache;
use crate::flex::storage::Float;

/// RustFFT does not say what a plan holds. It is about a table of twiddles, or several longer ones
/// for Rader's and Bluestein's algorithms.
fn plan_bytes<F>(len: usize) -> usize {
    len.saturating_mul(size_of::<Complex<F>>() * if is_smooth(len) { 2 } else { 8 })
}

type Plans<F> = Cache<(usize, Form, bool), Engine<F>>;

/// A type that they compute in.
pub(in crate::flex) trait FftFloat: Float + FftNum {
    fn plans() -> &'static Plans<Self>;
}

macro_rules! planned {
    ($($type:ty),*) => {$(
        impl FftFloat for $type {
            fn plans() -> &'static Plans<Self> {
                static PLANS: LazyLock<Plans<$type>> = LazyLock::new(Cache::new);
                &PLANS
            }
        }
    )*};
}
planned!(f32, f64);

#[derive(Clone)]
pub(in crate::flex) enum Engine<F: FftNum> {
    Complex(Arc<dyn Fft<F>>),
    FromReal(Arc<RealFft<F>>),
    ToReal(Arc<RealFft<F>>),
}

impl<F: FftFloat> Engine<F> {
    /// A planner keeps all that it has made, so each plan gets a new one.
    pub(super) fn of(&Transform { len, form, is_inverse, .. }: &Transform) -> Self {
        F::plans().get((len, form, is_inverse && form == Form::Complex), || {
            let direction = if is_inverse { FftDirection::Inverse } else { FftDirection::Forward };
            let engine = match form {
                Form::Complex => Self::Complex(FftPlanner::new().plan_fft(len, direction)),
                Form::FromReal => Self::FromReal(RealFft::new(len, FftDirection::Forward).into()),
                Form::ToReal => Self::ToReal(RealFft::new(len, FftDirection::Inverse).into()),
            };
            (engine, Some(plan_bytes::<F>(len)))
        })
    }

    /// The numbers of scratch that [`Self::run`] needs, or [`Self::run_keeping`].
    pub(super) fn scratch_len(&self, keeps_input: bool) -> usize {
        2 * match self {
            Self::Complex(fft) if keeps_input => fft.get_immutable_scratch_len(),
            Self::Complex(fft) => fft.get_outofplace_scratch_len(),
            Self::FromReal(fft) | Self::ToReal(fft) => fft.scratch_len(),
        }
    }

    /// [`Self::run`] for any form but [`Form::ToReal`], which leaves the `input` as it is.
    pub(super) fn run_keeping(
        &self,
        transform: &Transform,
        (input, output): (&[F], &mut [F]),
        scratch: &mut [F],
    ) {
        let (len, output, scratch) = (transform.len, complex(output), complex(scratch));
        match self {
            Self::Complex(fft) => {
                fft.process_immutable_with_scratch(bytemuck::cast_slice(input), output, scratch);
            }
            Self::FromReal(fft) => {
                for (samples, bins) in input.chunks(len).zip(output.chunks_mut(len / 2 + 1)) {
                    fft.forward(samples, bins, scratch);
                    fix_bins(bins, transform, transform.is_inverse);
                }
            }
            Self::ToReal(_) => unreachable!("it packs the bins where they lie"),
        }
    }

    /// Transforms the numbers of whole lines, but does not scale them. It may spoil the `input`.
    pub(super) fn run(
        &self,
        transform: &Transform,
        (input, output): (&mut [F], &mut [F]),
        scratch: &mut [F],
    ) {
        let len = transform.len;
        match self {
            Self::Complex(fft) => {
                fft.process_outofplace_with_scratch(
                    complex(input),
                    complex(output),
                    complex(scratch),
                );
            }
            Self::FromReal(_) => self.run_keeping(transform, (input, output), scratch),
            Self::ToReal(fft) => {
                for (bins, samples) in
                    complex(input).chunks_mut(len / 2 + 1).zip(output.chunks_mut(len))
                {
                    fix_bins(bins, transform, !transform.is_inverse);
                    fft.inverse(bins, samples, complex(scratch));
                }
            }
        }
    }
}

/// Makes the DC and Nyquist bins real and scales them. Conjugates turn a plan into its opposite.
fn fix_bins<F: FftFloat>(bins: &mut [Complex<F>], transform: &Transform, conjugates: bool) {
    if conjugates {
        bins.iter_mut().for_each(|bin| bin.im = -bin.im);
    }
    let edges = [0, transform.nyquist()].map(|at| (at, bins[at].re));
    for (at, re) in edges {
        bins[at] = Complex::new(re * F::host_from(transform.edge_scale), F::host_from(0));
    }
}

fn complex<F: Real>(numbers: &mut [F]) -> &mut [Complex<F>] {
    bytemuck::cast_slice_mut(numbers)
}
