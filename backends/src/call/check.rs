//! What the checks of several primitives have in common.

use argand_ops::expr::Kind;
use argand_ops::{Window, require};
use burn_core::tensor::{DType, FloatDType, Shape};

use crate::table::Table;
use crate::{Error, MAX_ELEMENTS, element_shape, is_countable};

/// The stored shape and the element type of a tensor.
pub(crate) type Layout = (Shape, DType);

/// What was found, or else the cause of the refusal.
pub(crate) type Checked<T = ()> = Result<T, String>;

/// What errors call the op.
pub(crate) const OP: &str = "the call";

pub(super) fn exactly<const N: usize>(inputs: &[Layout]) -> Checked<&[Layout; N]> {
    inputs.try_into().map_err(|_| miscounted(inputs))
}

pub(super) fn miscounted(inputs: &[Layout]) -> String {
    format!("it cannot take {} tensors", inputs.len())
}

/// The one precision of some tensors.
pub(super) fn precision<const N: usize>(table: &Table, dtypes: [DType; N]) -> Checked<FloatDType> {
    require!(dtypes.iter().all(|&one| one == dtypes[0]), "the precisions {dtypes:?} differ");
    table.precision(OP, dtypes[0]).map_err(text)
}

pub(super) fn text(error: Error) -> String {
    error.to_string()
}

pub(super) fn countable(shape: &[usize]) -> Checked {
    require!(
        !shape.is_empty() && is_countable(shape.iter().map(|&len| len as u64)),
        "the shape {shape:?} has no axis, or is past the limit of {MAX_ELEMENTS} elements"
    );
    Ok(())
}

pub(super) fn axis(axis: usize, shape: &[usize]) -> Checked {
    require!(axis < shape.len(), "{shape:?} has no axis {axis}");
    Ok(())
}

pub(super) fn integers(dtype: DType) -> Checked {
    require!(dtype.is_int() || dtype.is_uint(), "indices cannot be {}", dtype.name());
    Ok(())
}

pub(super) fn broadcasts(own: &[usize], shape: &[usize]) -> bool {
    own.len() == shape.len() && own.iter().zip(shape).all(|(own, len)| own == len || *own == 1)
}

/// The element shape of a tensor, or of what `window` shows of it.
pub(super) fn shown(
    (stored, _): &Layout,
    kind: Kind,
    window: Option<&Window>,
) -> Checked<Vec<usize>> {
    let is_whole = stored.last().is_some_and(|len| len.is_multiple_of(kind.parts()));
    require!(is_whole, "{stored} cannot hold {kind:?} elements");
    let own = element_shape(stored, kind);
    let Some(window) = window else { return Ok(own) };
    window.check(&own)?;
    countable(window.shape())?;
    Ok(window.shape().to_vec())
}

pub(super) fn elements(tensor: &Layout) -> Checked<Vec<usize>> {
    shown(tensor, Kind::Complex, None)
}

/// The shape of what `indices` choose from `shape`. Kernels trust only the size of the `sorted` ones.
pub(super) fn chosen(
    shape: &[usize],
    indices: &Layout,
    sorted: &[Layout],
    dim: usize,
) -> Checked<Vec<usize>> {
    let (indices, dtype) = indices;
    integers(*dtype)?;
    axis(dim, shape).and(axis(dim, indices))?;
    let mut chosen = shape.to_vec();
    chosen[dim] = indices[dim];
    require!(broadcasts(indices, &chosen), "the indices {indices} do not fit {shape:?}");
    let expected = [([2 * indices.num_elements()].into(), DType::U32)];
    require!(sorted.is_empty() || sorted == expected, "{sorted:?} are not the sorted indices");
    countable(&chosen)?;
    Ok(chosen)
}
