//! RustFFT's and RealFFT's plans, behind one way to transform lines.

use std::sync::{Arc, LazyLock};

use argand_ops::Real;
use argand_ops::plan::fft::{Form, Transform, is_smooth};
use num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

use crate::cache::Cache;
use crate::flex::storage::Float;

/// The crates do not say what a plan holds. It is about a table of twiddles, or several longer ones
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
    FromReal(Arc<dyn RealToComplex<F>>),
    ToReal(Arc<dyn ComplexToReal<F>>),
}

impl<F: FftFloat> Engine<F> {
    /// A planner keeps all that it has made, so each plan gets a new one.
    pub(super) fn of(&Transform { len, form, is_inverse, .. }: &Transform) -> Self {
        F::plans().get((len, form, is_inverse && form == Form::Complex), || {
            let direction = if is_inverse { FftDirection::Inverse } else { FftDirection::Forward };
            let engine = match form {
                Form::Complex => Self::Complex(FftPlanner::new().plan_fft(len, direction)),
                Form::FromReal => Self::FromReal(RealFftPlanner::new().plan_fft_forward(len)),
                Form::ToReal => Self::ToReal(RealFftPlanner::new().plan_fft_inverse(len)),
            };
            (engine, Some(plan_bytes::<F>(len)))
        })
    }

    /// The numbers of scratch that [`Self::run`] needs, or [`Self::run_keeping`].
    pub(super) fn scratch_len(&self, keeps_input: bool) -> usize {
        2 * match self {
            Self::Complex(fft) if keeps_input => fft.get_immutable_scratch_len(),
            Self::Complex(fft) => fft.get_outofplace_scratch_len(),
            Self::FromReal(fft) => fft.get_scratch_len(),
            Self::ToReal(fft) => fft.get_scratch_len(),
        }
    }

    /// [`Self::run`] for complex lines, which it leaves as they are.
    pub(super) fn run_keeping(&self, input: &[F], output: &mut [F], scratch: &mut [F]) {
        let Self::Complex(fft) = self else { unreachable!("RealFFT spoils its input") };
        fft.process_immutable_with_scratch(
            bytemuck::cast_slice(input),
            complex(output),
            complex(scratch),
        );
    }

    /// Transforms the numbers of whole lines, but does not scale them. It spoils the `input`.
    pub(super) fn run(
        &self,
        transform: &Transform,
        (input, output): (&mut [F], &mut [F]),
        scratch: &mut [F],
    ) {
        let scratch = complex(scratch);
        let fix_edges = |bins: &mut [Complex<F>], conjugates: bool| {
            if conjugates {
                bins.iter_mut().for_each(|bin| bin.im = -bin.im);
            }
            let edges = [0, transform.nyquist()].map(|at| (at, bins[at].re));
            for (at, re) in edges {
                bins[at] = Complex::new(re * F::host_from(transform.edge_scale), F::host_from(0));
            }
        };
        let len = transform.len;
        let fits = "the lines have the lengths of the plan, and real ends";
        match self {
            Self::Complex(fft) => {
                fft.process_outofplace_with_scratch(complex(input), complex(output), scratch);
            }
            Self::FromReal(fft) => {
                for (samples, bins) in
                    input.chunks_mut(len).zip(complex(output).chunks_mut(len / 2 + 1))
                {
                    fft.process_with_scratch(samples, bins, scratch).expect(fits);
                    fix_edges(bins, transform.is_inverse);
                }
            }
            Self::ToReal(fft) => {
                for (bins, samples) in
                    complex(input).chunks_mut(len / 2 + 1).zip(output.chunks_mut(len))
                {
                    fix_edges(bins, !transform.is_inverse);
                    fft.process_with_scratch(bins, samples, scratch).expect(fits);
                }
            }
        }
    }
}

fn complex<F: Real>(numbers: &mut [F]) -> &mut [Complex<F>] {
    bytemuck::cast_slice_mut(numbers)
}
