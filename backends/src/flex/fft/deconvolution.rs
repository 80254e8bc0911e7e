//! The factors of the elements of one side of a transform.

use core::ops::Range;

use argand_ops::plan::fft::Side;
use argand_ops::vectorised;

use crate::flex::memory::Buffer;
use crate::flex::storage::Float;

pub(super) struct Deconvolution<F>(Option<Buffer<F>>);

impl<F: Float> Deconvolution<F> {
    /// For lines of `len` in a transform of this `period`.
    pub(super) fn new(side: Side, len: usize, period: usize) -> Self {
        Self(side.deconvolution.map(|width| {
            let (kernel, mut factors) = (width.kernel(), Buffer::new(len));
            for (place, factor) in factors.iter_mut().enumerate() {
                let frequency = (place as f64 - side.origin as f64) / period as f64;
                *factor = F::host_from(kernel.deconvolution(frequency));
            }
            factors
        }))
    }

    /// Applies it to the `numbers` of these `elements` of one line.
    #[inline]
    pub(super) fn along(&self, elements: Range<usize>, numbers: &mut [F]) {
        let Some(factors) = &self.0 else { return };
        vectorised(
            #[inline(always)]
            || {
                for (parts, &factor) in
                    numbers.as_chunks_mut::<2>().0.iter_mut().zip(&factors[elements])
                {
                    *parts = parts.map(|part| part * factor);
                }
            },
        );
    }

    /// Applies it to the `numbers` of one `element` of several lines.
    #[inline]
    pub(super) fn across(&self, element: usize, numbers: &mut [F]) {
        if let Some(factor) = self.0.as_ref().map(|factors| factors[element]) {
            numbers.iter_mut().for_each(|number| *number *= factor);
        }
    }
}
