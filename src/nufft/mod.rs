//! Non-uniform FFTs.

mod options;
mod sorted;
mod toeplitz;

pub use options::NufftOptions;

use std::sync::{Arc, OnceLock};

use argand_backends::Error;
use argand_ops::expr::Kind;
use argand_ops::plan::nufft::Gridding;
use argand_ops::scalar::nufft::Width;
use burn_core::backend::DispatchTensor;
use burn_core::tensor::Tensor;

use self::sorted::SortedPoints;
use crate::check::{self, Placement, or_panic};
use crate::readback::{Unverified, Verify};
use crate::{ComplexTensor, OneLess, Rank};

/// A plan for Fourier transforms between `N` axes of modes and a set of points that need not lie on a grid.
///
/// Along an axis of `n` modes, the wavenumber `k` runs from `-(n / 2)`, as after an `fftshift`. The plan sorts
/// its points once, and its clones share them.
///
/// ```
/// # use burn::tensor::{Device, Tensor};
/// # use burn_argand::{Complex, ComplexTensor, Nufft, NufftOptions};
/// # let device = Device::flex();
/// let points = Tensor::<2>::from_floats([[0.0, std::f32::consts::FRAC_PI_2]], &device);
/// let plan = Nufft::new(points, [3], NufftOptions::default());
/// let modes = [Complex::new(1.0, 0.0), Complex::new(2.0, 0.0), Complex::new(0.0, 3.0)];
/// let samples = plan.forward(ComplexTensor::from_data([modes], &device)).into_data().to_vec::<f32>();
/// assert!((samples[1] - Complex::new(5.0, 1.0)).norm() < 1e-4);
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "nfft", alias = "finufft")]
pub struct Nufft<const N: usize> {
    sorted: SortedPoints,
    placement: Placement,
    tolerance: f64,
    options: NufftOptions,
    /// That of [`Self::normal`], from its first call on.
    spectrum: Arc<OnceLock<DispatchTensor>>,
}

impl<const N: usize> Nufft<N> {
    /// Plans for `points` of the shape `[N, m]`, in radians, and for this many `modes` along each axis.
    ///
    /// The points are periodic, so any finite one is valid. Their precision, `f32` or `f64`, is the plan's.
    /// It waits for the device.
    ///
    /// # Panics
    ///
    /// If the points or the weights have the wrong shape, and on the errors of [`Self::try_new`].
    #[track_caller]
    pub fn new(points: Tensor<2>, modes: [usize; N], options: NufftOptions) -> Self {
        Self::planned(points, modes, options).verify_or_panic()
    }

    /// [`Self::new`] that returns an error for a point that is not finite, a tolerance that the precision
    /// cannot meet, or a grid that is too large. The grid has at least twice the modes along each axis.
    #[track_caller]
    pub fn try_new(
        points: Tensor<2>,
        modes: [usize; N],
        options: NufftOptions,
    ) -> Result<Self, Error> {
        Self::planned(points, modes, options).verify()
    }

    /// The async twin of [`Self::try_new`].
    #[track_caller]
    pub fn try_new_async(
        points: Tensor<2>,
        modes: [usize; N],
        options: NufftOptions,
    ) -> impl Future<Output = Result<Self, Error>> + Send {
        Self::planned(points, modes, options).verify_async()
    }

    #[track_caller]
    fn planned(
        points: Tensor<2>,
        modes: [usize; N],
        options: NufftOptions,
    ) -> Result<Unverified<Self>, Error> {
        const OP: &str = "Nufft::new";
        assert!((1..=3).contains(&N), "{OP}: the modes {modes:?} must have one, two or three axes");
        let (shape @ [rows, count], most) = (points.dims(), Gridding::MAX_POINTS);
        assert!(
            rows == N,
            "{OP}: the points {shape:?} must have a row for each axis of the modes {modes:?}"
        );
        assert!(count <= most, "{OP}: {count} points are past the limit of {most}");
        let placement = Placement::new(OP, points.device(), points.dtype())?;
        if let Some(weights) = &options.weights {
            placement.joined(OP, &Placement::new(OP, weights.device(), weights.dtype())?);
            let [len] = weights.dims();
            assert!(len == count, "{OP}: there are {len} weights for {count} points");
        }
        let tolerance = options.checked_tolerance(OP, points.dtype())?;
        let width = Width::for_tolerance(tolerance, N);
        let sorted = SortedPoints::new(OP, points, (&modes, width), options.deterministic)?;
        Ok(sorted.map(|sorted| Self {
            sorted,
            placement,
            tolerance,
            options,
            spectrum: Arc::default(),
        }))
    }

    /// The transform of type 2, from `[batch, modes..]` to `[batch, m]`: at each point `x`, the sum of
    /// `image[k] exp(-i k x)`.
    #[track_caller]
    #[doc(alias = "type2")]
    pub fn forward<const D: usize>(&self, image: ComplexTensor<D>) -> ComplexTensor<2>
    where
        Rank<N>: OneLess<D>,
    {
        self.check("Nufft::forward", &image, self.modes(), &[self.count()]);
        self.sorted.transform(image, false)
    }

    /// The transform of type 1, which is the adjoint of [`Self::forward`]: for each mode `k`, the sum of
    /// `samples[x] exp(i k x)`. Neither is scaled.
    #[track_caller]
    #[doc(alias = "type1")]
    pub fn adjoint<const D: usize>(&self, samples: ComplexTensor<2>) -> ComplexTensor<D>
    where
        Rank<N>: OneLess<D>,
    {
        self.check("Nufft::adjoint", &samples, &[self.count()], self.modes());
        self.sorted.transform(samples, true)
    }

    /// `adjoint(weights * forward(image))`, with the [weights](NufftOptions::weights) of the options if it
    /// has any.
    ///
    /// It is a convolution, so it takes two FFTs however many points there are. The first call finds its
    /// filter, by `2^(N + 1)` transforms, and waits for the device. Where the points or the weights need
    /// gradients, it computes the formula as written instead.
    #[track_caller]
    #[doc(alias = "toeplitz")]
    pub fn normal<const D: usize>(&self, image: ComplexTensor<D>) -> ComplexTensor<D>
    where
        Rank<N>: OneLess<D>,
    {
        const OP: &str = "Nufft::normal";
        self.check(OP, &image, self.modes(), self.modes());
        let weights = || {
            self.options
                .weights
                .clone()
                .map(|weights| ComplexTensor::from_real(weights).unsqueeze::<2>())
        };
        let is_learned =
            self.sorted.points.is_tracked() || self.options.weights.iter().any(Tensor::is_tracked);
        if is_learned || image.dims().contains(&0) {
            let samples = self.forward(image);
            return self.adjoint(weights().into_iter().fold(samples, ComplexTensor::mul_real));
        }
        // No lock is held meanwhile, since a thread that waits for Flex runs other jobs.
        let spectrum = self.spectrum.get().cloned().unwrap_or_else(|| {
            // A column of the matrix has the errors of two transforms, at the edge of their band.
            let finer = self.replanned(OP, self.tolerance / 8.0);
            let found =
                toeplitz::spectrum::<D>(&finer, weights().map(ComplexTensor::without_autodiff));
            self.spectrum.get_or_init(|| found.into_dispatch()).clone()
        });
        toeplitz::apply(Tensor::from_dispatch(spectrum), image)
    }

    /// Weights that compensate for the density of the points, by this many of Pipe and Menon's `iterations`.
    ///
    /// Each is about the share of the whole period that its point stands for. So where the points are dense
    /// enough, `adjoint(weights * forward(image))` is near `image`. They have no gradient. It waits for the device.
    #[track_caller]
    #[doc(alias = "dcf")]
    pub fn density(&self, iterations: usize) -> Tensor<1> {
        // One window serves every tolerance, since its width sets how far the weights are smoothed.
        let plan = self.replanned("Nufft::density", 1e-5);
        let ones = ComplexTensor::<2>::ones(
            [1, self.count()],
            (&plan.points.device(), plan.points.dtype()),
        );
        let step =
            |weights: ComplexTensor<2>, _| (weights.clone() / plan.smoothed(weights).abs()).eval();
        let cells = plan.spec.gridding.gridding.cells() as f64;
        ((0..iterations).fold(ones, step) / cells).squeeze_dim::<1>(0).real()
    }

    fn modes(&self) -> &[usize] {
        &self.sorted.spec.modes
    }

    fn count(&self) -> usize {
        self.sorted.spec.gridding.gridding.points
    }

    /// The same points without autodiff, sorted for the kernel of another `tolerance`.
    #[track_caller]
    fn replanned(&self, op: &'static str, tolerance: f64) -> SortedPoints {
        let (points, width) =
            (self.sorted.points.clone().without_autodiff(), Width::for_tolerance(tolerance, N));
        SortedPoints::new(op, points, (self.modes(), width), self.options.deterministic)
            .verify_or_panic()
    }

    /// `values` must be a batch of the shape `input`, and the device must hold one of `output`.
    #[track_caller]
    fn check<const D: usize>(
        &self,
        op: &'static str,
        values: &ComplexTensor<D>,
        input: &[usize],
        output: &[usize],
    ) {
        let dims = values.dims();
        assert!(dims[1..] == *input, "{op}: the shape {dims:?} is not a batch of {input:?}");
        self.placement.joined(op, values.pending.placement());
        let result = [&dims[..1], output].concat();
        check::limits(op, &result);
        or_panic(self.placement.holds(op, &result, Kind::Complex));
    }
}
