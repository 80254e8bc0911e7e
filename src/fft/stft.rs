//! The short-time Fourier transform and its inverse.
//!
//! Frames are cut from, and added into, the stored numbers. So a complex signal is a real one of
//! twice the length, with twice the hop.

use argand_backends::{Error, FramesSpec, OverlapAddSpec, dispatch, raise, wide};
use argand_ops::expr::{Kind, Op};
use argand_ops::plan::fft::Form;
use burn_core::tensor::Tensor;
use burn_core::tensor::ops::PadMode;

use super::{FftOptions, Function, StftOptions, check_len};
use crate::check;
use crate::pending::Pending;
use crate::readback::{Check, Unverified, Verify, download};
use crate::storage::{Border, Storage};
use crate::{Complex, ComplexData, ComplexTensor, OneLess, Order, Rank, RealTensorExt};

/// A sample cannot be recovered if its squared windows add up to less than this share of the largest
/// sum.
const MIN_ENVELOPE: f64 = 1e-11;

const ZEROS: Border = Border::Constant(Complex::ZERO);

impl StftOptions {
    /// Checks the options, and gives the window as `[1, 1, n_fft]`.
    #[track_caller]
    fn framed(&self, op: &'static str, signal: &Pending, window: Tensor<1>) -> Storage {
        let (n_fft, [len]) = (self.n_fft, window.dims());
        assert!(n_fft > 0, "{op}: the frames have a length of zero; n_fft must be at least 1");
        check_len(op, n_fft);
        assert!(self.hop_length > 0, "{op}: the hop has a length of zero; it must be at least 1");
        assert!(
            (1..=n_fft).contains(&len),
            "{op}: the window has {len} samples, not 1 to n_fft, which is {n_fft}"
        );
        signal.placement().joined(op, Pending::stored(op, window.clone(), Kind::Real).placement());
        let before = (n_fft - len) / 2;
        let margins = [(before, n_fft - len - before)];
        Storage::real(op, window).pad(&margins, ZEROS).reshape(&[1, 1, n_fft])
    }

    /// The samples that centring adds at each end.
    fn margin(&self) -> usize {
        if self.center { self.n_fft / 2 } else { 0 }
    }

    fn of_frames(&self) -> FftOptions {
        FftOptions::new().length(self.n_fft).norm(self.norm)
    }
}

impl<const D: usize> ComplexTensor<D> {
    /// [`stft`](crate::FftTensorExt::stft) of complex signals, with all `n_fft` bins of each frame.
    #[track_caller]
    pub fn stft<const D2: usize>(self, window: Tensor<1>, options: StftOptions) -> ComplexTensor<D2>
    where
        Rank<D>: OneLess<D2>,
    {
        analysed(self.into_storage(), window, options)
    }
}

#[track_caller]
pub(super) fn analysed<const D: usize>(
    signal: Storage,
    window: Tensor<1>,
    options: StftOptions,
) -> ComplexTensor<D> {
    let (op, kind, shape) = ("stft", signal.kind, signal.shape());
    let (batch, samples) = (&shape[..D - 2], shape[D - 2]);
    let signal = signal.reshape(&[batch.iter().product(), samples]);
    let window = options.framed(op, &Pending::of_storage::<2>(op, signal.clone()), window);
    let (n_fft, margin) = (options.n_fft, options.margin());
    assert!(
        samples > 0 && samples + 2 * margin >= n_fft,
        "{op}: {samples} samples are too few for a frame of {n_fft}"
    );
    assert!(
        samples > margin || !matches!(options.pad_mode, PadMode::Reflect),
        "{op}: {samples} samples are too few to reflect {margin} at each end; choose another `pad_mode`"
    );
    let hop = options.hop_length.min(samples + 2 * margin) * kind.parts();
    let padded = signal.pad(&[(0, 0), (margin, margin)], options.pad_mode.into());
    let frames = dispatch(FramesSpec { hop, size: n_fft * kind.parts() }, [padded.into_dispatch()]);
    let windowed = combined::<3>(op, Op::MulReal, Storage::new(frames, kind), window);
    let form = if kind == Kind::Real { Form::FromReal } else { Form::Complex };
    let bins = Function::forward(op, form).apply::<3>(windowed, &[2], options.of_frames());
    let bins = ComplexTensor::from_interleaved(bins);
    let shape = [batch, &bins.dims()[1..]].concat();
    bins.reshaped(op, &shape)
}

impl<const D: usize> ComplexTensor<D> {
    /// The real signals whose [`stft`](crate::FftTensorExt::stft) with this window and these options
    /// is closest to `[.., frames, n_fft / 2 + 1]`.
    ///
    /// It waits for the device to check that the windows leave no sample out, and panics if they do.
    /// See [`StftOptions::unchecked`].
    #[track_caller]
    pub fn istft<const D2: usize>(self, window: Tensor<1>, options: StftOptions) -> Tensor<D2>
    where
        Rank<D2>: OneLess<D>,
    {
        self.synthesised(Form::ToReal, window, options).verify_or_panic()
    }

    /// [`Self::istft`], with an error if the window cannot be inverted.
    #[track_caller]
    pub fn try_istft<const D2: usize>(
        self,
        window: Tensor<1>,
        options: StftOptions,
    ) -> Result<Tensor<D2>, Error>
    where
        Rank<D2>: OneLess<D>,
    {
        self.synthesised(Form::ToReal, window, options).verify()
    }

    /// The async twin of [`Self::try_istft`].
    #[track_caller]
    pub fn try_istft_async<const D2: usize>(
        self,
        window: Tensor<1>,
        options: StftOptions,
    ) -> impl Future<Output = Result<Tensor<D2>, Error>> + Send
    where
        Rank<D2>: OneLess<D>,
    {
        self.synthesised(Form::ToReal, window, options).verify_async()
    }

    /// [`Self::istft`] to complex signals, from all `n_fft` bins of each frame.
    #[track_caller]
    pub fn istft_complex<const D2: usize>(
        self,
        window: Tensor<1>,
        options: StftOptions,
    ) -> ComplexTensor<D2>
    where
        Rank<D2>: OneLess<D>,
    {
        self.complex_signals(window, options).verify_or_panic()
    }

    /// [`Self::istft_complex`], with an error if the window cannot be inverted.
    #[track_caller]
    pub fn try_istft_complex<const D2: usize>(
        self,
        window: Tensor<1>,
        options: StftOptions,
    ) -> Result<ComplexTensor<D2>, Error>
    where
        Rank<D2>: OneLess<D>,
    {
        self.complex_signals(window, options).verify()
    }

    /// The async twin of [`Self::try_istft_complex`].
    #[track_caller]
    pub fn try_istft_complex_async<const D2: usize>(
        self,
        window: Tensor<1>,
        options: StftOptions,
    ) -> impl Future<Output = Result<ComplexTensor<D2>, Error>> + Send
    where
        Rank<D2>: OneLess<D>,
    {
        self.complex_signals(window, options).verify_async()
    }

    #[track_caller]
    fn complex_signals<const D2: usize>(
        self,
        window: Tensor<1>,
        options: StftOptions,
    ) -> Result<Unverified<ComplexTensor<D2>>, Error> {
        Ok(self.synthesised(Form::Complex, window, options)?.map(ComplexTensor::from_interleaved))
    }

    /// The storage of the signals.
    #[track_caller]
    fn synthesised<const D2: usize>(
        self,
        form: Form,
        window: Tensor<1>,
        options: StftOptions,
    ) -> Result<Unverified<Tensor<D2>>, Error> {
        let dims = self.dims();
        let (batch, [count, bins]) = (&dims[..D - 2], check::matrices("istft", &dims));
        let signals = self
            .reshaped::<3>("istft", &[batch.iter().product(), count, bins])
            .overlap_added(form, window, options)?;
        Ok(signals.map(|signals| {
            let shape = [batch, &signals.shape()[1..]].concat();
            signals.reshape(&shape).into_tensor()
        }))
    }
}

impl ComplexTensor<3> {
    /// Griffin and Lim's least-squares estimate of `[batch, samples]`.
    #[track_caller]
    fn overlap_added(
        self,
        form: Form,
        window: Tensor<1>,
        options: StftOptions,
    ) -> Result<Unverified<Storage>, Error> {
        let (op, kind, dtype) = ("istft", form.output_kind(), self.dtype());
        let window = options.framed(op, &self.pending, window).cast(wide(dtype));
        let (StftOptions { n_fft, hop_length: hop, .. }, [batch, count, bins]) =
            (options, self.dims());
        let wanted = form.sides(n_fft).0;
        assert!(
            bins == wanted,
            "{op}: a frame of {n_fft} samples has {wanted} bins, not {bins}; the axes are [.., frames, bins]"
        );
        assert!(count > 0, "{op}: {:?} has no frames", self.dims());
        let (reach, margin) =
            ((count - 1).saturating_mul(hop).saturating_add(n_fft), options.margin());
        let length = options.length.unwrap_or(reach - 2 * margin);
        assert!(length > 0, "{op}: the signal has a length of zero; set `length` in the options");
        let placement = self.pending.placement();
        placement.table.check_size(
            op,
            &[batch.max(1), reach.max(length)],
            kind.parts() * wide(dtype).size(),
        )?;

        let found = length.min(reach - margin);
        let added = |frames: Storage, kind: Kind| {
            let (hop, len) = (hop.min(reach) * kind.parts(), reach * kind.parts());
            let sums = dispatch(OverlapAddSpec { hop, len }, [frames.into_dispatch()]);
            Storage::new(sums, kind).narrow(1, margin..margin + found)
        };
        let squares =
            window.clone().into_tensor::<3>().complex().square().expand([1, count, n_fft]);
        let envelope = added(squares.pending.into_storage(Kind::Real), Kind::Real);
        let mut check = None;
        if !options.unchecked {
            check::outside_capture(op, placement.table, "set `unchecked` in its `StftOptions`")?;
            let outcome = check_envelope(op, envelope.clone().into_tensor(), hop);
            check = Some(Check::new(op, placement.table, outcome));
        }

        let frames = Function::inverse(op, form).apply::<3>(
            self.cast(wide(dtype)).pending,
            &[2],
            options.of_frames(),
        );
        let frames =
            combined::<3>(op, Op::MulReal, Storage::new(frames.into_dispatch(), kind), window);
        let sums = added(frames.into_storage(kind), kind);
        let signal = combined::<2>(op, Op::DivReal, sums, envelope).into_storage(kind);
        Ok(Unverified::new(signal.pad(&[(0, 0), (0, length - found)], ZEROS).cast(dtype), check))
    }
}

#[track_caller]
fn combined<const D: usize>(
    name: &'static str,
    op: Op,
    elements: Storage,
    reals: Storage,
) -> Pending {
    let terms = [elements, reals].map(|operand| Pending::of_storage::<D>(name, operand).into());
    Pending::apply(name, op, terms)
}

async fn check_envelope(op: &'static str, envelope: Tensor<2>, hop: usize) -> Result<(), Error> {
    let sums = envelope.complex().without_autodiff();
    let (least, sample) = sums.clone().min_dim_with_indices(1, Order::Lexicographic);
    let both = ComplexTensor::cat(vec![least, sums.max_dim(1, Order::Lexicographic)], 1);
    let both =
        ComplexData { interleaved: download(op, both.into_interleaved()).await? }.to_vec::<f64>();
    if both[0].re > MIN_ENVELOPE * both[1].re {
        return Ok(());
    }
    let sample = download(op, sample).await?;
    Err(raise::window_not_invertible(op, sample.iter::<i64>().sum::<i64>() as usize, hop))
}
