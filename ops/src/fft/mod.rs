//! Fourier transforms as plain data: what is asked for, the passes that compute it, and their tables.

mod plan;
pub(crate) mod roots;
pub(crate) mod team;
mod transform;

pub(crate) use plan::{CORE_RADICES, Pass};
pub use plan::{Chip, Plan, Problem, is_smooth, quick_len};
pub use transform::{Form, MAX_LEN, Transform};
