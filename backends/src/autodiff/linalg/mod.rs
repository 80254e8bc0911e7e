//! The gradients of factorisations, and of what is computed from them. None factorises again.

mod determinant;
mod expm;
mod factors;
mod matrix;
mod substitute;
