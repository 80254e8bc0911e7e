//! Fourier transforms as plain data: what is asked for, the passes that compute it, and their tables.

pub(crate) mod cube_layout;
mod passes;
pub(crate) mod roots;
mod transform;

pub(crate) use passes::{CORE_RADICES, Pass};
pub use passes::{Chip, Plan, Problem, is_smooth, quick_len};
pub use transform::{Form, MAX_LEN, Transform};
