//! Real transforms, through RustFFT's complex ones.
//!
//! An even number of samples is packed as half as many complex ones. RealFFT does the same, but takes as
//! long to unpack the bins as to transform them, and needs a copy of its input.

use std::sync::Arc;

use argand_ops::plan::fft::root;
use argand_ops::vectorised;
use num_complex::{Complex, Complex64};
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

use crate::flex::storage::Float;

/// A forward transform of real samples, or an inverse one that gives them.
pub(in crate::flex) struct RealFft<F> {
    len: usize,
    fft: Arc<dyn Fft<F>>,
    /// For the packed bins from 1 to below the middle one.
    twiddles: Vec<Complex<F>>,
}

impl<F: Float + FftNum> RealFft<F> {
    pub(super) fn new(len: usize, direction: FftDirection) -> Self {
        let (packed, pairs) =
            if len.is_multiple_of(2) { (len / 2, len.div_ceil(4)) } else { (len, 0) };
        let twiddle = |bin| {
            let forward = -Complex64::I * root(bin, len);
            let Complex { re, im } =
                if direction == FftDirection::Forward { forward } else { forward.conj() };
            Complex::new(F::host_from(re), F::host_from(im))
        };
        let fft = FftPlanner::new().plan_fft(packed, direction);
        Self { len, fft, twiddles: (1..pairs).map(twiddle).collect() }
    }

    fn is_packed(&self) -> bool {
        self.len.is_multiple_of(2)
    }

    pub(super) fn scratch_len(&self) -> usize {
        match self.fft.fft_direction() {
            _ if !self.is_packed() => self.len + self.fft.get_inplace_scratch_len(),
            FftDirection::Forward => self.fft.get_immutable_scratch_len(),
            FftDirection::Inverse => self.fft.get_outofplace_scratch_len(),
        }
    }

    pub(super) fn forward(
        &self,
        samples: &[F],
        bins: &mut [Complex<F>],
        scratch: &mut [Complex<F>],
    ) {
        let (zero, middle) = (F::host_from(0), self.len / 2);
        if !self.is_packed() {
            let (line, scratch) = scratch.split_at_mut(self.len);
            line.iter_mut().zip(samples).for_each(|(z, &x)| *z = Complex::new(x, zero));
            self.fft.process_with_scratch(line, scratch);
            return bins.copy_from_slice(&line[..=middle]);
        }
        self.fft.process_immutable_with_scratch(
            bytemuck::cast_slice(samples),
            &mut bins[..middle],
            scratch,
        );
        let Complex { re, im } = bins[0];
        (bins[0], bins[middle]) = (Complex::new(re + im, zero), Complex::new(re - im, zero));
        self.mix_mirrored(&mut bins[1..middle], F::host_from(0.5));
    }

    /// The DC and Nyquist bins must be real. It spoils the `bins`.
    pub(super) fn inverse(
        &self,
        bins: &mut [Complex<F>],
        samples: &mut [F],
        scratch: &mut [Complex<F>],
    ) {
        let middle = self.len / 2;
        if !self.is_packed() {
            let (line, scratch) = scratch.split_at_mut(self.len);
            line[..=middle].copy_from_slice(bins);
            let mirrored = line[middle + 1..].iter_mut().rev().zip(&bins[1..]);
            mirrored.for_each(|(z, bin)| *z = bin.conj());
            self.fft.process_with_scratch(line, scratch);
            return samples.iter_mut().zip(line).for_each(|(x, z)| *x = z.re);
        }
        let (first, last) = (bins[0].re, bins[middle].re);
        bins[0] = Complex::new(first + last, first - last);
        self.mix_mirrored(&mut bins[1..middle], F::host_from(1));
        self.fft.process_outofplace_with_scratch(
            &mut bins[..middle],
            bytemuck::cast_slice_mut(samples),
            scratch,
        );
    }

    /// A butterfly of each of the inner `bins` with its mirror image, which packs or unpacks both.
    fn mix_mirrored(&self, bins: &mut [Complex<F>], factor: F) {
        let (low, rest) = bins.split_at_mut(self.twiddles.len());
        let (middle, high) = rest.split_at_mut(rest.len() - low.len());
        if let [bin] = middle {
            *bin = bin.conj().scale(factor + factor);
        }
        vectorised(
            #[inline(always)]
            || {
                for ((low, high), twiddle) in
                    low.iter_mut().zip(high.iter_mut().rev()).zip(&self.twiddles)
                {
                    let (own, mirrored) = (low.scale(factor), high.conj().scale(factor));
                    let (sum, turned) = (own + mirrored, (own - mirrored) * twiddle);
                    (*low, *high) = (sum + turned, (sum - turned).conj());
                }
            },
        );
    }
}
