//! The kernels of the primitives, and the host code that launches them.
//!
//! Launches skip CubeCL's bounds checks. Each kernel stays inside the elements of its
//! [`View`]s, whose constructor is where the caller vouches for them.

#![expect(clippy::needless_range_loop, reason = "kernels have no iterator adaptors")]

mod bounds;
mod column;
mod gather;
mod grid;
mod lookup;
mod map;
mod operand;
mod prefix_sum;
mod scatter;
mod segments;
mod sort;
mod view;

pub use bounds::find_bad_index;
pub use gather::gather;
pub use grid::{Grid, Traversal};
pub use lookup::Indexing;
pub use map::{Target, map};
pub use scatter::{scatter_add_parts, scatter_words};
pub use segments::{MAX_SORTED, scatter_history, scatter_sorted};
pub use view::View;
