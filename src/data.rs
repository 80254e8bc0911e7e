//! Complex values on the host.

use argand_backends::{element_shape, stored_shape};
use argand_ops::expr::Kind;
use burn_core::tensor::{DType, Element, Shape, TensorData};
use num_complex::Complex;

/// Complex values on the host, with a shape: what `TensorData` is to a real tensor.
///
/// It converts from a `Vec`, a slice, and arrays nested up to three deep.
#[derive(Clone, Debug, PartialEq)]
pub struct ComplexData {
    pub(crate) interleaved: TensorData,
}

impl ComplexData {
    /// Gives `values`, in row-major order, a shape.
    ///
    /// # Panics
    ///
    /// If the shape has no axis, or another number of elements.
    #[track_caller]
    pub fn new<T: Element>(values: Vec<Complex<T>>, shape: impl Into<Shape>) -> Self {
        let shape = shape.into();
        assert!(
            !shape.is_empty() && shape.num_elements() == values.len(),
            "ComplexData::new: {} values do not fill the shape {:?}",
            values.len(),
            shape.as_slice(),
        );
        let parts: Vec<T> = values.into_iter().flat_map(|z| [z.re, z.im]).collect();
        Self { interleaved: TensorData::new(parts, stored_shape(&shape, Kind::Complex)) }
    }

    /// The shape, in complex elements.
    pub fn shape(&self) -> Shape {
        element_shape(self.interleaved.shape(), Kind::Complex).into()
    }

    /// The type of the parts.
    pub fn dtype(&self) -> DType {
        self.interleaved.dtype()
    }

    /// The values in row-major order, with their parts converted to `T`.
    pub fn to_vec<T: Element>(&self) -> Vec<Complex<T>> {
        if self.interleaved.num_elements() == 0 {
            return Vec::new();
        }
        let mut parts = self.interleaved.iter::<T>();
        core::iter::from_fn(|| Some(Complex::new(parts.next()?, parts.next()?))).collect()
    }
}

impl<T: Element> From<Vec<Complex<T>>> for ComplexData {
    fn from(values: Vec<Complex<T>>) -> Self {
        let len = values.len();
        Self::new(values, [len])
    }
}

impl<T: Element> From<&[Complex<T>]> for ComplexData {
    fn from(values: &[Complex<T>]) -> Self {
        values.to_vec().into()
    }
}

impl<T: Element, const A: usize> From<[Complex<T>; A]> for ComplexData {
    fn from(values: [Complex<T>; A]) -> Self {
        values.to_vec().into()
    }
}

impl<T: Element, const A: usize, const B: usize> From<[[Complex<T>; B]; A]> for ComplexData {
    fn from(values: [[Complex<T>; B]; A]) -> Self {
        Self::new(values.concat(), [A, B])
    }
}

impl<T: Element, const A: usize, const B: usize, const C: usize> From<[[[Complex<T>; C]; B]; A]>
    for ComplexData
{
    fn from(values: [[[Complex<T>; C]; B]; A]) -> Self {
        Self::new(values.concat().concat(), [A, B, C])
    }
}
