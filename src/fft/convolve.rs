//! Convolution as a product of spectra, which are kept in at least `f32` since they could overflow `f16`.

use core::ops::Range;

use argand_backends::wide;
use argand_ops::expr::Kind;
use argand_ops::plan::fft::Form::{Complex, FromReal, ToReal};
use argand_ops::plan::fft::next_fast_len;
use burn_core::tensor::{AsIndex, Tensor};

use super::{FftOptions, Function, transformed};
use crate::pending::Pending;
use crate::storage::Storage;
use crate::tensor::operand::sealed::{FromPending, IntoPending};
use crate::{ComplexTensor, TensorOperand, check};

const OP: &str = "fft_convolve";

/// Which results of a convolution of `n` elements with a kernel of `m` are wanted, along each
/// convolved axis on its own.
///
/// In one dimension the first three are those of SciPy's `fftconvolve`. In more, SciPy's `same` also crops
/// the axes that broadcast, and its `valid` needs one input to be the larger on every axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConvolveMode {
    /// All `n + m - 1`.
    Full,
    /// The middle `n`.
    Same,
    /// Those for which the shorter of the two lies wholly within the longer.
    Valid,
    /// The first `n`, each of which depends on no later element.
    Causal,
    /// `n` results of a periodic signal. The kernel may not be longer than it.
    Circular,
}

/// The transforms of a convolution, and which of their results are kept.
struct Convolution {
    axes: Vec<usize>,
    options: FftOptions,
    kept: Vec<Range<usize>>,
}

impl Convolution {
    #[track_caller]
    fn new(signal: &Pending, kernel: &Pending, dims: &[impl AsIndex], mode: ConvolveMode) -> Self {
        signal.placement().joined(OP, kernel.placement());
        let (own, theirs) = (signal.shape(), kernel.shape());
        let axes = check::axes(OP, dims, own.len());
        let (mut lengths, mut kept) = (Vec::new(), Vec::new());
        for axis in (0..own.len()).filter(|axis| !axes.contains(axis)) {
            assert!(
                own[axis] == theirs[axis] || own[axis] == 1 || theirs[axis] == 1,
                "{OP}: the shapes {own:?} and {theirs:?} do not broadcast along axis {axis}"
            );
        }
        for &axis in &axes {
            let (n, m) = (own[axis], theirs[axis]);
            assert!(
                n.min(m) > 0,
                "{OP}: {own:?} or {theirs:?} has a length of zero along axis {axis}"
            );
            assert!(
                mode != ConvolveMode::Circular || m <= n,
                "{OP}: a circular kernel {theirs:?} may not be longer than {own:?} along axis {axis}"
            );
            let range = match mode {
                ConvolveMode::Full => 0..n + m - 1,
                ConvolveMode::Same => (m - 1) / 2..(m - 1) / 2 + n,
                ConvolveMode::Valid => n.min(m) - 1..n.max(m),
                ConvolveMode::Causal | ConvolveMode::Circular => 0..n,
            };
            // Results may wrap round onto those that are dropped. An even length halves real work.
            let least = (n + m - 1 - range.start).max(range.end).max(m);
            lengths.push(if mode == ConvolveMode::Circular {
                n
            } else {
                2 * next_fast_len(least.div_ceil(2))
            });
            kept.push(range);
        }
        Self { axes, options: FftOptions::new().lengths(&lengths), kept }
    }

    fn cuts(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        self.axes.iter().zip(&self.kept).map(|(&axis, kept)| (axis, kept.start, kept.len()))
    }
}

impl<const D: usize> ComplexTensor<D> {
    /// The convolution with a real or complex `kernel` over `dims`, in `n log n` time. The other axes broadcast.
    ///
    /// The error of each result is relative to the largest ones, and one NaN spoils them all.
    #[doc(alias = "fftconvolve")]
    #[track_caller]
    pub fn fft_convolve(
        self,
        kernel: impl TensorOperand<D>,
        dims: &[impl AsIndex],
        mode: ConvolveMode,
    ) -> Self {
        let kernel = kernel.into_complex(OP);
        let (layout, dtype) =
            (Convolution::new(&self.pending, &kernel.pending, dims, mode), self.dtype());
        let Convolution { axes, options, .. } = &layout;
        let forward = Function::forward(OP, Complex);
        let product = self.cast(wide(dtype)).transformed(forward, axes, options.clone())
            * kernel.cast(wide(dtype)).transformed(forward, axes, options.clone());
        let all = product.transformed(Function::inverse(OP, Complex), axes, options.clone());
        layout.cuts().fold(all, |z, (axis, start, len)| z.narrow(axis, start, len)).cast(dtype)
    }
}

#[track_caller]
pub(super) fn of_real<const D: usize, K: TensorOperand<D>>(
    signal: Tensor<D>,
    kernel: K,
    dims: &[impl AsIndex],
    mode: ConvolveMode,
) -> K::Owned {
    let result = match K::KIND {
        Kind::Complex => signal.into_complex(OP).fft_convolve(kernel, dims, mode).pending,
        Kind::Real => {
            real(signal, Tensor::from_pending(kernel.into_pending(OP)), dims, mode).into_pending(OP)
        }
    };
    K::Owned::from_pending(result)
}

#[track_caller]
fn real<const D: usize>(
    signal: Tensor<D>,
    kernel: Tensor<D>,
    dims: &[impl AsIndex],
    mode: ConvolveMode,
) -> Tensor<D> {
    let own = Pending::stored(OP, signal.clone(), Kind::Real);
    let layout =
        Convolution::new(&own, &Pending::stored(OP, kernel.clone(), Kind::Real), dims, mode);
    let (Convolution { axes, options, .. }, dtype) = (&layout, signal.dtype());
    let [signal, kernel] = [signal, kernel].map(|samples| {
        let samples = Storage::real(OP, samples).cast(wide(dtype)).into_tensor::<D>();
        transformed(samples, Function::forward(OP, FromReal), axes, options.clone())
    });
    let all =
        Function::inverse(OP, ToReal).apply::<D>((signal * kernel).pending, axes, options.clone());
    let cut = |x: Storage, (axis, start, len)| x.narrow(axis, start..start + len);
    layout.cuts().fold(Storage::real(OP, all), cut).cast(dtype).into_tensor()
}
