//! Flex's tensors, as the host loops see them.

use argand_ops::expr::Kind;
use argand_ops::layout::{Strides, dense_strides, element_strides};
use argand_ops::plan::matmul::label_strides;
use argand_ops::{Complex, Real, Window};
use burn_core::tensor::{DType, Element, Shape};
use burn_flex::{FlexTensor, Layout};
use bytemuck::Pod;
use half::{bf16, f16};

use super::memory::Buffer;
use crate::call::Factor;
use crate::element_shape;

/// A type that parts are stored in.
pub(super) trait Part: Element + Pod {
    /// The type that they are computed in.
    type Wide: Float;

    fn load(self) -> Self::Wide;
    fn store(wide: Self::Wide) -> Self;
}

/// A type that parts are computed in, and also stored in.
pub(super) trait Float: Real + Part<Wide = Self> + faer::traits::RealField {}
impl Float for f32 {}
impl Float for f64 {}

macro_rules! part {
    ($($type:ty => $wide:ty: $store:expr),*) => {$(
        impl Part for $type {
            type Wide = $wide;

            #[inline]
            fn load(self) -> $wide {
                self.into()
            }

            #[inline]
            fn store(wide: $wide) -> Self {
                $store(wide)
            }
        }
    )*};
}
part!(f16 => f32: f16::from_f32, bf16 => f32: bf16::from_f32, f32 => f32: f32::from, f64 => f64: f64::from);

/// Evaluates `$body` with `$part` as the type of parts of `$dtype`.
macro_rules! with_part {
    ($dtype:expr, |$part:ident| $body:expr) => {
        with_part!($dtype, $part, $body, F16: half::f16, BF16: half::bf16, F32: f32, F64: f64)
    };
    ($dtype:expr, $part:ident, $body:expr, $($variant:ident: $type:ty),*) => {
        match $dtype {
            $(burn_core::tensor::DType::$variant => {
                type $part = $type;
                $body
            })*
            other => unreachable!("the dispatch table has no row for {other:?}"),
        }
    };
}
pub(super) use with_part;

/// A tensor with the strides of its elements.
pub(super) struct Elements {
    tensor: FlexTensor,
    start: usize,
    pub(super) strides: Strides,
}

impl Elements {
    /// Copies the tensor only if the parts of its elements are not adjacent.
    pub(super) fn new(tensor: FlexTensor, kind: Kind) -> Self {
        let layout = tensor.layout();
        match element_strides(layout.shape(), layout.strides().iter().copied(), kind.parts()) {
            Some(strides) => Self { start: layout.start_offset(), tensor, strides },
            None => Self::new(tensor.to_contiguous(), kind),
        }
    }

    /// Those that `window` shows, or all.
    pub(super) fn through(self, window: Option<&Window>, kind: Kind) -> Self {
        let Some(window) = window else { return self };
        let shape = element_shape(self.tensor.layout().shape(), kind);
        let (offset, strides) = window.locate(&shape, &self.strides);
        Self { start: self.start.wrapping_add_signed(offset), strides, ..self }
    }

    pub(super) fn dtype(&self) -> DType {
        self.tensor.dtype()
    }

    pub(super) fn numbers<E: Element + Pod>(&self) -> Numbers<'_, E> {
        Numbers { all: self.tensor.storage(), start: self.start }
    }
}

/// A tensor whose axes run over labels.
pub(super) struct Labelled {
    elements: Elements,
    pub(super) kind: Kind,
    /// Along each label.
    pub(super) strides: Strides,
    pub(super) is_conjugated: bool,
}

impl Labelled {
    pub(super) fn new(tensor: FlexTensor, factor: &Factor, lens: &[usize]) -> Self {
        let &Factor { kind, ref window, ref axes, is_conjugated } = factor;
        let elements = Elements::new(tensor, kind).through(window.as_ref(), kind);
        Self {
            strides: label_strides(axes, &elements.strides, lens),
            elements,
            kind,
            is_conjugated,
        }
    }

    pub(super) fn dtype(&self) -> DType {
        self.elements.dtype()
    }

    /// The factor of its imaginary parts.
    pub(super) fn sign<F: Real>(&self) -> F {
        F::host_from(if self.is_conjugated { -1 } else { 1 })
    }

    /// As they are stored.
    pub(super) fn numbers<P: Part>(&self) -> Numbers<'_, P> {
        self.elements.numbers()
    }
}

/// A tensor's numbers, addressed from its first element. Flex's strides may be negative.
#[derive(Clone, Copy)]
pub(super) struct Numbers<'a, E> {
    all: &'a [E],
    start: usize,
}

impl<'a, E: Copy> Numbers<'a, E> {
    #[inline]
    pub(super) fn run(self, offset: isize, len: usize) -> &'a [E] {
        &self.all[self.start.wrapping_add_signed(offset)..][..len]
    }
}

/// The element that these one or two numbers store.
#[inline(always)]
pub(super) fn element<E: Copy, F: Real>(numbers: &[E], convert: impl Fn(E) -> F) -> Complex<F> {
    match *numbers {
        [re, im] => Complex::new(convert(re), convert(im)),
        _ => Complex::from_real(convert(numbers[0])),
    }
}

pub(super) fn tensor<E: Pod>(numbers: Buffer<E>, shape: Shape, dtype: DType) -> FlexTensor {
    let strides = dense_strides(&shape, 1).into_vec();
    FlexTensor::new(numbers.into_bytes(), Layout::new(shape, strides, 0), dtype)
}

/// Whether a result may be written over the tensor, and then keeps no more memory than its own.
pub(super) fn is_reusable(tensor: &FlexTensor) -> bool {
    let bytes = tensor.layout().num_elements() * tensor.dtype().size();
    tensor.is_unique() && tensor.is_contiguous() && tensor.bytes().len() == bytes
}

pub(super) fn numbers<E: Element + Pod>(dense: &FlexTensor) -> &[E] {
    &dense.storage()[dense.layout().start_offset()..]
}
