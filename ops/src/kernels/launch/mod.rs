//! What every kernel shares: buffers, grids, views and elementwise sources.

mod buffer;
mod grid;
mod local;
mod mailbox;
mod matrices;
pub(crate) mod ptx;
mod source;
mod strided;
mod view;

pub(super) use self::{buffer::*, local::*, mailbox::*, strided::*};
pub use self::{grid::*, matrices::*, source::*, view::*};
