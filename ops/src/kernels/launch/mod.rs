//! What every kernel shares: buffers, grids, views and elementwise sources.

pub(super) mod buffer;
pub(super) mod grid;
pub(super) mod local;
pub(super) mod matrices;
pub(super) mod source;
pub(super) mod strided;
pub(super) mod view;

pub use grid::Grid;
pub use matrices::Labelled;
pub use source::Expression;
pub use view::View;
