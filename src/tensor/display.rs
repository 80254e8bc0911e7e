//! Printing.

use core::fmt::{self, Debug, Display, Formatter};

use burn_core::tensor::{DType, Tensor, TensorData};
use num_complex::Complex64;

use super::ComplexTensor;
use crate::GatherOptions;

/// A tensor with more elements shows only the ends of each axis. Both numbers are Burn's defaults.
const THRESHOLD: usize = 1000;
const EDGE: usize = 3;

/// Shows the shape, device and precision, without evaluating anything.
impl<const D: usize> Debug for ComplexTensor<D> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("ComplexTensor")
            .field("shape", &self.dims())
            .field("device", &self.device())
            .field("dtype", &self.dtype())
            .finish()
    }
}

/// Shows the values too, except on WebGPU in a browser. A precision, as in `{:.3}`, applies to each part.
impl<const D: usize> Display for ComplexTensor<D> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "ComplexTensor {{\n  data:")?;
        if self.pending.placement().table.can_wait() {
            self.write_values(f)?;
        } else {
            f.write_str("<on the GPU; print those of `to_data_async`>")?;
        }
        writeln!(f, ",\n  shape:  {:?},", self.dims())?;
        writeln!(f, "  device:  {:?},", self.device())?;
        write!(f, "  dtype:  {:?},\n}}", self.dtype().name())
    }
}

impl<const D: usize> ComplexTensor<D> {
    fn write_values(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let dims = self.dims();
        let is_large = self.shape().num_elements() > THRESHOLD;
        let elided = dims.map(|len| is_large && len > 2 * EDGE);

        let mut shown = self.clone().without_autodiff();
        for axis in (0..D).filter(|&axis| elided[axis]) {
            let ends: Vec<i64> =
                (0..EDGE).chain(dims[axis] - EDGE..dims[axis]).map(|at| at as i64).collect();
            let ends = Tensor::from_data(TensorData::new(ends, [2 * EDGE]), &shown.device());
            shown = shown.select_with(axis, ends, GatherOptions::new().unchecked());
        }
        let rows = Rows { dims: &shown.dims(), elided: &elided, dtype: self.dtype() };
        rows.write(f, &shown.into_data().to_vec(), 0)
    }
}

struct Rows<'a> {
    dims: &'a [usize],
    elided: &'a [bool],
    dtype: DType,
}

impl Rows<'_> {
    fn write(&self, f: &mut Formatter<'_>, values: &[Complex64], axis: usize) -> fmt::Result {
        let Some(&len) = self.dims.get(axis) else {
            let z = values[0];
            self.write_part(f, z.re)?;
            f.write_str(if z.im.is_sign_negative() && !z.im.is_nan() { "-" } else { "+" })?;
            self.write_part(f, z.im.abs())?;
            return f.write_str("i");
        };
        let is_last = axis + 1 == self.dims.len();
        let separator = if is_last { ", ".into() } else { format!(",\n{}", " ".repeat(axis + 1)) };
        f.write_str("[")?;
        for (at, row) in values.chunks((values.len() / len.max(1)).max(1)).enumerate() {
            if at > 0 {
                f.write_str(&separator)?;
            }
            if at == EDGE && self.elided[axis] {
                write!(f, "...{separator}")?;
            }
            self.write(f, row, axis + 1)?;
        }
        f.write_str("]")
    }

    fn write_part(&self, f: &mut Formatter<'_>, part: f64) -> fmt::Result {
        match (f.precision(), self.dtype) {
            (Some(digits), _) => write!(f, "{part:.digits$}"),
            (None, DType::F64) => write!(f, "{part:?}"),
            (None, _) => write!(f, "{:?}", part as f32),
        }
    }
}
