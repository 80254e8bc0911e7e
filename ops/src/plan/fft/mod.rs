//! Fourier transforms as plain data: what is asked for, the passes that compute it, and their tables.

pub(crate) mod cube_layout;
mod passes;
pub(crate) mod roots;
mod transform;

pub(crate) use passes::{CPU_RADICES, Pass};
pub use passes::{FftPlan, LineMemory, Problem, is_smooth, next_fast_len};
pub use roots::root;
pub use transform::{Form, MAX_LEN, Side, Transform};
