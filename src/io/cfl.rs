//! BART's arrays: a `.hdr` of text with the shape, and a `.cfl` of `f32` parts in column-major order.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use argand_ops::expr::Kind;
use burn_core::tensor::{DType, TensorCreationOptions};

use super::array::Array;
use super::file::{Staged, open, pair, text};
use super::write::columns::write_columns;
use super::{IoResult, in_file, values};
use crate::{ComplexData, ComplexTensor, Error};

const EXTENSIONS: [&str; 2] = ["hdr", "cfl"];

/// BART's own limit.
const MAX_AXES: usize = 16;

/// Reads an array of BART's. `path` is either of its files, or their name without an extension.
///
/// As in BART's Python module, the axes are in BART's order, without the last ones of length one.
pub fn read_cfl(path: impl AsRef<Path>) -> Result<ComplexData, Error> {
    with_shape(path.as_ref(), |shape, _, file| values::read(&array(shape)?, file))
}

/// [`read_cfl`] into a tensor. With `&device` it has `f32` parts, and with `(&device, dtype)` those.
///
/// A higher rank than the array's adds axes of length one at the end. A lower one drops all that it has.
pub fn load_cfl<const D: usize>(
    path: impl AsRef<Path>,
    options: impl Into<TensorCreationOptions>,
) -> Result<ComplexTensor<D>, Error> {
    with_shape(path.as_ref(), |shape, _, file| {
        let mut array = array(shape)?;
        if array.shape.len() <= D {
            array.shape.resize(D, 1);
        } else if shape.iter().filter(|&&len| len != 1).count() == D {
            array.shape.retain(|&len| len != 1);
        }
        values::load(&array, file, options.into())
    })
}

/// Reads each array of a file that holds several, as BART's `readmulticfl` does. [`read_cfl`] gives them as
/// one vector.
pub fn read_multi_cfl(path: impl AsRef<Path>) -> Result<Vec<ComplexData>, Error> {
    with_shape(path.as_ref(), |shape, header, file| {
        let Some(ranks) = section(header, "SizesDimensions")? else {
            return Ok(vec![values::read(&array(shape)?, file)?]);
        };
        let lens = section(header, "MultiDimensions")?.unwrap_or_default();
        let mut rest = lens.as_slice();
        let shapes: Option<Vec<_>> = ranks.iter().map(|&rank| rest.split_off(..rank)).collect();
        let arrays =
            shapes.iter().flatten().map(|shape| array(shape)).collect::<IoResult<Vec<_>>>()?;
        let held = arrays.iter().map(Array::bytes).fold(0, u64::saturating_add);
        if shapes.is_none() || !rest.is_empty() || held != array(shape)?.bytes() {
            return Err(
                format!("the arrays that its header lists do not add up to {shape:?}").into()
            );
        }
        arrays.iter().map(|array| values::read(array, file)).collect()
    })
}

/// Writes both files of an array, whose parts are rounded to `f32`. `path` is as in [`read_cfl`].
pub fn write_cfl(path: impl AsRef<Path>, data: &ComplexData) -> Result<(), Error> {
    let ([hdr, cfl], shape) = (pair(path.as_ref(), EXTENSIONS), data.shape().to_vec());
    let header = Staged::new(&hdr, |writer| {
        if shape.len() > MAX_AXES || shape.contains(&0) {
            return Err(format!(
                "BART takes up to {MAX_AXES} axes and no empty one, not {shape:?}"
            )
            .into());
        }
        let lens: Vec<_> = shape.iter().map(usize::to_string).collect();
        Ok(writeln!(writer, "# Dimensions\n{}", lens.join(" "))?)
    })?;
    Staged::new(&cfl, |writer| write_columns(writer, data))?.commit()?;
    header.commit()
}

/// Gives `read` the shape, the header, and the values, which have the length of that shape.
fn with_shape<T>(
    path: &Path,
    read: impl FnOnce(&[usize], &str, &File) -> IoResult<T>,
) -> Result<T, Error> {
    let [hdr, cfl] = pair(path, EXTENSIONS);
    let (header, array) = in_file(&hdr, || {
        let header = open(&hdr).and_then(|(file, len)| text(file, len))?;
        let shape = section(&header, "Dimensions")?
            .ok_or("it is truncated, or no header of BART's: it lacks `# Dimensions`")?;
        Ok((header, array(&shape)?))
    })?;
    in_file(&cfl, || {
        let ((file, held), shape, needed) = (open(&cfl)?, &array.shape, array.bytes());
        if held != needed {
            let fault = if held < needed { "truncated" } else { "too long" };
            return Err(format!("it is {fault}: the header's shape {shape:?} takes {needed} bytes, and there are {held}").into());
        }
        read(shape, &header, &file)
    })
}

/// The numbers under the line `# name`, if there is such a line.
fn section(header: &str, name: &str) -> IoResult<Option<Vec<usize>>> {
    let mut lines = header.lines().map(str::trim);
    if !lines.any(|line| line.strip_prefix('#').is_some_and(|title| title.trim() == name)) {
        return Ok(None);
    }
    let words = lines.take_while(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
    let number = |word: &str| {
        word.parse().map_err(|_| format!("`{word:.40}` under `# {name}` is no length"))
    };
    match words.map(number).collect::<Result<Vec<_>, _>>()? {
        numbers if numbers.is_empty() => {
            Err(format!("it is truncated: nothing follows `# {name}`").into())
        }
        numbers => Ok(Some(numbers)),
    }
}

fn array(shape: &[usize]) -> IoResult<Array> {
    let rank = shape.iter().rposition(|&len| len != 1).map_or(0, |last| last + 1);
    if rank > MAX_AXES {
        return Err(format!("its {rank} axes are past BART's limit of {MAX_AXES}").into());
    }
    Ok(Array { is_fortran: true, ..Array::new(&shape[..rank], Kind::Complex, DType::F32)? })
}
