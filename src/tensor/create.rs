//! Making complex tensors.

use core::f64::consts::FRAC_1_SQRT_2;

use argand_backends::Error;
use argand_ops::expr::{Kind, Op};
use burn_core::tensor::{Distribution, Shape, Tensor, TensorCreationOptions};

use super::ComplexTensor;
use crate::check::{self, Placement, or_panic};
use crate::pending::Pending;
use crate::storage::Storage;
use crate::{ComplexData, Scalar, random};

impl<const D: usize> ComplexTensor<D> {
    /// `re + im i`. The two broadcast.
    #[doc(alias = "complex")]
    #[track_caller]
    pub fn from_parts(re: Tensor<D>, im: Tensor<D>) -> Self {
        Self::binary("from_parts", Op::Parts, re, im)
    }

    /// `re + 0i`.
    #[track_caller]
    pub fn from_real(re: Tensor<D>) -> Self {
        Self::binary("from_real", Op::Parts, re, 0)
    }

    /// `0 + im i`.
    #[track_caller]
    pub fn from_imag(im: Tensor<D>) -> Self {
        Self::binary("from_imag", Op::Parts, 0, im)
    }

    /// `modulus * exp(angle i)`, in which a zero factor gives zero even beside an infinite one. The
    /// two broadcast.
    #[doc(alias = "polar")]
    #[track_caller]
    pub fn from_polar(modulus: Tensor<D>, angle: Tensor<D>) -> Self {
        Self::binary("from_polar", Op::Polar, modulus, angle)
    }

    /// `exp(angle i)`.
    #[doc(alias = "cis")]
    #[track_caller]
    pub fn from_phase(angle: Tensor<D>) -> Self {
        Self::binary("from_phase", Op::Polar, 1, angle)
    }

    /// Takes a tensor of shape `[.., 2n]`, holding `re, im, re, im, ..`, as complex `[.., n]`.
    ///
    /// This is the storage of a complex tensor, so nothing is copied. If the two parts are not
    /// adjacent in memory, as after a transpose, the ops that read it copy it first.
    #[track_caller]
    pub fn from_interleaved(tensor: Tensor<D>) -> Self {
        let dims = tensor.dims();
        assert!(
            dims[D - 1].is_multiple_of(2),
            "from_interleaved: the last axis of {dims:?} must have an even length"
        );
        Self::new(Pending::stored("from_interleaved", tensor, Kind::Complex))
    }

    /// Takes a tensor of shape `[.., n, 2]`, whose last axis holds the two parts, as complex
    /// `[.., n]`.
    #[track_caller]
    pub fn view_as_complex<const D2: usize>(tensor: Tensor<D2>) -> Self {
        let dims = tensor.dims();
        let Some((2, shape)) = dims.split_last() else {
            panic!("view_as_complex: the last axis of {dims:?} must have a length of 2");
        };
        check::rank("view_as_complex", shape, D);
        let storage = Storage::real("view_as_complex", tensor);
        Self::from_storage("view_as_complex", storage.reinterpret(shape, Kind::Complex))
    }

    /// Uploads values. As in Burn, `&device` converts them to the device's default precision, and
    /// `(&device, dtype)` to `dtype`.
    #[track_caller]
    pub fn from_data(
        data: impl Into<ComplexData>,
        options: impl Into<TensorCreationOptions>,
    ) -> Self {
        or_panic(Self::try_from_data(data, options))
    }

    /// [`Self::from_data`], with an error if the device lacks the precision or the room.
    #[track_caller]
    pub fn try_from_data(
        data: impl Into<ComplexData>,
        options: impl Into<TensorCreationOptions>,
    ) -> Result<Self, Error> {
        let data = data.into();
        let placement = Self::plan("from_data", &data.shape(), options.into())?;
        let options = (&placement.device, placement.dtype());
        Ok(Self::from_interleaved(Tensor::from_data(data.interleaved, options)))
    }

    /// The async twin of [`Self::try_from_data`]. An upload never waits, so it is ready at once.
    #[track_caller]
    pub fn try_from_data_async(
        data: impl Into<ComplexData>,
        options: impl Into<TensorCreationOptions>,
    ) -> core::future::Ready<Result<Self, Error>> {
        core::future::ready(Self::try_from_data(data, options))
    }

    /// Zeros.
    #[track_caller]
    pub fn zeros(shape: impl Into<Shape>, options: impl Into<TensorCreationOptions>) -> Self {
        Self::filled("zeros", shape.into(), 0, options.into())
    }

    /// Ones: `1 + 0i`.
    #[track_caller]
    pub fn ones(shape: impl Into<Shape>, options: impl Into<TensorCreationOptions>) -> Self {
        Self::filled("ones", shape.into(), 1, options.into())
    }

    /// `value` everywhere.
    #[track_caller]
    pub fn full(
        shape: impl Into<Shape>,
        value: impl Scalar,
        options: impl Into<TensorCreationOptions>,
    ) -> Self {
        Self::filled("full", shape.into(), value, options.into())
    }

    /// A tensor to be overwritten, under Burn's name. It holds zeros.
    #[track_caller]
    pub fn empty(shape: impl Into<Shape>, options: impl Into<TensorCreationOptions>) -> Self {
        Self::filled("empty", shape.into(), 0, options.into())
    }

    /// [`Self::empty`] with the shape, device and precision of `self`.
    pub fn empty_like(&self) -> Self {
        self.zeros_like()
    }

    /// Zeros with the shape, device and precision of `self`.
    pub fn zeros_like(&self) -> Self {
        self.filled_like("zeros_like", self.pending.shape(), 0)
    }

    /// Ones with the shape, device and precision of `self`.
    pub fn ones_like(&self) -> Self {
        self.filled_like("ones_like", self.pending.shape(), 1)
    }

    /// `value` with the shape, device and precision of `self`.
    pub fn full_like(&self, value: impl Scalar) -> Self {
        self.filled_like("full_like", self.pending.shape(), value)
    }

    /// Draws each part on its own from `distribution`, with the device's generator.
    ///
    /// A draw has as many random bits as the precision holds, and a uniform one is below its upper bound.
    #[track_caller]
    pub fn random(
        shape: impl Into<Shape>,
        distribution: Distribution,
        options: impl Into<TensorCreationOptions>,
    ) -> Self {
        let shape = shape.into();
        let placement = or_panic(Self::plan("random", &shape, options.into()));
        Self::from_storage("random", random::draw::<D>(&shape, distribution, &placement))
    }

    /// [`Self::random`] with the shape, device and precision of `self`.
    #[track_caller]
    pub fn random_like(&self, distribution: Distribution) -> Self {
        Self::random(self.shape(), distribution, (&self.device(), self.dtype()))
    }

    /// The standard complex normal, as PyTorch's `randn`: the mean of `|z|^2` is 1.
    #[doc(alias = "randn")]
    #[track_caller]
    pub fn random_normal(
        shape: impl Into<Shape>,
        options: impl Into<TensorCreationOptions>,
    ) -> Self {
        Self::random(shape, Distribution::Normal(0.0, FRAC_1_SQRT_2), options)
    }

    #[track_caller]
    pub(super) fn filled(
        name: &'static str,
        shape: Shape,
        value: impl Scalar,
        options: TensorCreationOptions,
    ) -> Self {
        let placement = or_panic(Self::plan(name, &shape, options));
        let element = (Kind::Complex, placement.dtype());
        Self::from_storage(
            name,
            Storage::filled(&shape, value.to_complex(), element, &placement.device),
        )
    }

    /// `value` in this shape, with the device and precision of `self`.
    #[track_caller]
    pub(crate) fn filled_like(
        &self,
        name: &'static str,
        shape: &[usize],
        value: impl Scalar,
    ) -> Self {
        Self::filled(name, shape.to_vec().into(), value, (&self.device(), self.dtype()).into())
    }

    /// The placement of a new tensor, checked before anything is launched.
    #[track_caller]
    fn plan(
        name: &'static str,
        shape: &Shape,
        options: TensorCreationOptions,
    ) -> Result<Placement, Error> {
        assert!(
            shape.len() == D,
            "{name}: the shape {:?} does not have rank {D}",
            shape.as_slice()
        );
        let dtype = options.dtype_or(options.device.settings().float_dtype.into());
        let placement = Placement::new(name, options.device, dtype)?;
        placement.holds(name, shape, Kind::Complex)?;
        check::limits(name, shape);
        Ok(placement)
    }
}
