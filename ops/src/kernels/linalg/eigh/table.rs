//! The rows of a table with a column for each row of a matrix, through which the launches communicate.

/// The diagonal of the tridiagonal matrix, and the modulus of the element below.
pub(super) const BAND: usize = 0;
/// The phase of that element.
pub(super) const PHASE: usize = 1;
/// The eigenvalues of the blocks so far, ascending in each.
pub(super) const VALUE: usize = 2;
/// Those of two blocks in one order, each with its weight in the secular equation.
pub(super) const POLE: usize = 3;
/// The place of each value among the poles.
pub(super) const RANK: usize = 4;
/// The rank-one update in the basis of the two blocks' eigenvectors: first its phases alone, and then
/// the update for which the computed roots are exact.
pub(super) const UPDATE: usize = 5;
/// The distance of each root from the nearest pole, and that pole's place.
pub(super) const ROOT: usize = 6;
pub(super) const FIELDS: usize = 7;
