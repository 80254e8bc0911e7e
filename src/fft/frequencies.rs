//! The frequencies of bins.

use burn_core::tensor::{Tensor, TensorCreationOptions, TensorData};

use super::check_len;

/// The frequency of each bin of an [`fft`](crate::ComplexTensor::fft) of `n` samples that are
/// `spacing` apart: from zero up, and then the negative ones from the lowest up.
///
/// ```
/// let frequencies = burn_argand::fftfreq(4, 0.125, &burn::tensor::Device::flex());
/// assert_eq!(frequencies.into_data().iter::<f32>().collect::<Vec<_>>(), [0.0, 2.0, -4.0, -2.0]);
/// ```
#[track_caller]
pub fn fftfreq(n: usize, spacing: f64, options: impl Into<TensorCreationOptions>) -> Tensor<1> {
    let cycles =
        (0..n).map(|bin| if bin < n.div_ceil(2) { bin as f64 } else { -((n - bin) as f64) });
    frequencies("fftfreq", (n, spacing), cycles, options.into())
}

/// [`fftfreq`] for the bins of [`rfft`](crate::FftTensorExt::rfft), none of which is negative.
#[track_caller]
pub fn rfftfreq(n: usize, spacing: f64, options: impl Into<TensorCreationOptions>) -> Tensor<1> {
    frequencies("rfftfreq", (n, spacing), (0..n / 2 + 1).map(|bin| bin as f64), options.into())
}

#[track_caller]
fn frequencies(
    op: &str,
    (n, spacing): (usize, f64),
    cycles: impl ExactSizeIterator<Item = f64>,
    options: TensorCreationOptions,
) -> Tensor<1> {
    assert!(n > 0, "{op}: the transform has a length of zero; it must be at least 1");
    check_len(op, n);
    assert!(
        spacing.is_finite() && spacing != 0.0,
        "{op}: the spacing {spacing} must be finite and not zero"
    );
    let shape = [cycles.len()];
    let values: Vec<f64> = cycles.map(|cycles| cycles / (n as f64 * spacing)).collect();
    Tensor::from_data(TensorData::new(values, shape), options)
}
