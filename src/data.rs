//! Complex values on the host.

use argand_backends::{Error, element_shape, raise, stored_shape};
use argand_ops::expr::Kind;
use burn_core::tensor::{Bytes, DType, Element, Shape, TensorData};
use num_complex::Complex;
use serde::{Deserialize, Serialize};

use crate::check;

/// Its numbers as `T`. Burn cannot look at the bytes of an empty tensor as numbers.
pub(crate) fn numbers<T: Element>(data: &TensorData) -> impl Iterator<Item = T> {
    (data.num_elements() > 0).then(|| data.iter::<T>()).into_iter().flatten()
}

/// Complex values on the host, with a shape: what `TensorData` is to a real tensor.
///
/// It converts from a `Vec`, a slice, and arrays nested up to three deep. Through `serde` it keeps every
/// bit, as the name of the parts' type, the shape, and the parts' little-endian bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Serialized", try_from = "Serialized")]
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
        self.values().collect()
    }

    pub(crate) fn values<T: Element>(&self) -> impl Iterator<Item = Complex<T>> {
        let mut parts = numbers::<T>(&self.interleaved);
        core::iter::from_fn(move || Some(Complex::new(parts.next()?, parts.next()?)))
    }

    pub(crate) fn converted<T: Element>(&self) -> Self {
        Self::new(self.to_vec::<T>(), self.shape())
    }

    /// Takes interleaved parts from outside, and says what is wrong with them.
    pub(crate) fn from_bytes(bytes: Bytes, shape: &[usize], dtype: DType) -> Result<Self, String> {
        if shape.is_empty() || !check::is_countable(shape.iter().map(|&len| len as u64)) {
            return Err(format!("the shape {shape:?} has no axis, or too many elements"));
        }
        let interleaved =
            TensorData::try_from_bytes(bytes, stored_shape(shape, Kind::Complex), dtype);
        Ok(Self { interleaved: interleaved.map_err(|cause| cause.to_string())? })
    }
}

/// A stored format. It holds none of Burn's enums, whose variants may be numbered anew.
#[derive(Serialize, Deserialize)]
#[serde(rename = "ComplexData")]
struct Serialized {
    parts: String,
    shape: Vec<usize>,
    bytes: Bytes,
}

impl From<ComplexData> for Serialized {
    fn from(data: ComplexData) -> Self {
        let (parts, shape) = (data.dtype().name().into(), data.shape().to_vec());
        Self { parts, shape, bytes: data.interleaved.into_bytes() }
    }
}

impl TryFrom<Serialized> for ComplexData {
    type Error = String;

    fn try_from(Serialized { parts, shape, bytes }: Serialized) -> Result<Self, String> {
        use DType::*;
        let numbers = [F64, F32, F16, BF16, I64, I32, I16, I8, U64, U32, U16, U8];
        let dtype = numbers.into_iter().find(|dtype| dtype.name() == parts);
        Self::from_bytes(bytes, &shape, dtype.ok_or(format!("`{parts}` is no type of parts"))?)
    }
}

/// Keeps every bit, and so refuses parts of another type than `T`.
impl<T: Element> TryFrom<ComplexData> for Vec<Complex<T>> {
    type Error = Error;

    fn try_from(data: ComplexData) -> Result<Self, Error> {
        if data.dtype() != T::dtype() {
            return Err(raise::other_precision(data.dtype(), T::dtype()));
        }
        Ok(data.to_vec())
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
