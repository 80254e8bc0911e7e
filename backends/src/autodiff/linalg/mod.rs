//! The gradients of factorisations, and of what is computed from them. None repeats its forward pass.

mod determinant;
mod eig;
mod expm;
mod factors;
mod matrix;
mod spectrum;
mod substitute;
mod svd;
