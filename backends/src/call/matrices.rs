//! What the factorisations have in common. They take whole complex tensors in `f32` or `f64`, whose
//! last two axes are the rows and columns of a batch of matrices.

use argand_ops::expr::Kind;
use argand_ops::require;
use burn_core::tensor::DType;

use super::check::{Checked, Layout, countable, elements, precision};
use crate::table::Table;
use crate::{element_shape, stored_shape};

/// The batch of a stored tensor, and its rows and columns.
pub(crate) fn batch_and_sides(stored: &[usize]) -> (Vec<usize>, [usize; 2]) {
    let shape = element_shape(stored, Kind::Complex);
    let (batch, &sides) = shape.split_last_chunk().expect("a matrix has two axes");
    (batch.to_vec(), sides)
}

/// Matrices of these `sides`, with the batch and the precision of others.
pub(super) fn resized((stored, dtype): &Layout, sides: [usize; 2]) -> Layout {
    (stored_shape(&[&stored[..stored.len() - 2], &sides].concat(), Kind::Complex), *dtype)
}

/// The rows and the columns, if it holds matrices.
pub(super) fn sides(input: &Layout, table: &Table) -> Checked<[usize; 2]> {
    precision(table, [input.1])?;
    require!(
        matches!(input.1, DType::F32 | DType::F64),
        "matrices cannot be factorised in {:?}",
        input.1
    );
    let shape = elements(input)?;
    countable(&shape)?;
    shape.last_chunk().copied().ok_or(format!("{shape:?} holds no matrices"))
}

/// The rows, if it holds square matrices.
pub(super) fn side(input: &Layout, table: &Table) -> Checked<usize> {
    let [rows, columns] = sides(input, table)?;
    require!(rows == columns, "a matrix of {rows} x {columns} is not square");
    Ok(rows)
}

/// Refuses a tensor that has not the layout which goes with the others.
pub(super) fn matches(input: &Layout, expected: Layout) -> Checked {
    require!(*input == expected, "{input:?} was given for {expected:?}");
    Ok(())
}
