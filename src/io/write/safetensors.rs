//! Writing named real and complex tensors into a safetensors file.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::Path;

use burn_core::tensor::TensorData;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

use crate::io::convert::as_floats;
use crate::io::file::replace;
use crate::io::safetensors::{PAIRS, REALS};
use crate::io::{IoResult, in_file};
use crate::{ComplexData, Error};

/// A tensor to write.
pub(super) enum NamedData {
    Real(TensorData),
    Complex(ComplexData),
}

/// Writes named tensors: as `C64` if their parts are `f32`, and else as real `[.., 2]`, for PyTorch's
/// `view_as_complex`. [`SafetensorsFile`](crate::io::SafetensorsFile) reads both back as they were.
pub fn write_safetensors<'a>(
    path: impl AsRef<Path>,
    tensors: impl IntoIterator<Item = (impl AsRef<str>, &'a ComplexData)>,
) -> Result<(), Error> {
    let entry = |(name, data): (_, &ComplexData)| {
        let interleaved = as_floats(data.interleaved.clone())?;
        Ok((
            AsRef::<str>::as_ref(&name).to_owned(),
            NamedData::Complex(ComplexData { interleaved }),
        ))
    };
    let entries =
        in_file(path.as_ref(), || tensors.into_iter().map(entry).collect::<IoResult<Vec<_>>>())?;
    write(path.as_ref(), &entries)
}

pub(super) fn write(path: &Path, entries: &[(String, NamedData)]) -> Result<(), Error> {
    replace(path, |writer| {
        let mut metadata = HashMap::from([("format".to_owned(), "pt".to_owned())]);
        let mut views = BTreeMap::new();
        for (name, entry) in entries {
            let (data, shape) = match entry {
                NamedData::Real(data) => (data, data.shape().to_vec()),
                NamedData::Complex(data) => (&data.interleaved, data.shape().to_vec()),
            };
            let real = REALS.iter().find(|(_, ours)| *ours == data.dtype());
            let &(real, _) =
                real.ok_or(format!("`{name}`: the format has no {}", data.dtype().name()))?;
            let (dtype, shape) = match (entry, real) {
                (NamedData::Real(_), _) => (real, shape),
                (NamedData::Complex(_), Dtype::F32) => (Dtype::C64, shape),
                (NamedData::Complex(_), _) => {
                    metadata.insert(format!("{}{name}", PAIRS.0), PAIRS.1.into());
                    (real, [&shape[..], &[2]].concat())
                }
            };
            let view = TensorView::new(dtype, shape, data.as_bytes())?;
            if name == "__metadata__" || views.insert(name, view).is_some() {
                return Err(format!("the name `{name}` is taken").into());
            }
        }
        Ok(writer.write_all(&safetensors::serialize(views, Some(metadata))?)?)
    })
}
