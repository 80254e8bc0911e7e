//! The kernels of the primitives, and the host code that launches them.
//!
//! Launches skip CubeCL's bounds checks. Each kernel stays inside the elements of its
//! [`View`]s, whose constructor is where the caller vouches for them.

#![expect(clippy::needless_range_loop, reason = "kernels have no iterator adaptors")]

mod blocks;
mod column;
mod fft;
mod gather;
mod grid;
mod history;
mod ledger;
mod lists;
mod local;
mod look_back;
mod lookup;
mod map;
mod matrices;
mod operand;
mod overlap;
mod plane;
mod prefix_sum;
mod product;
mod reduce;
mod scan;
mod scatter;
mod solve;
mod sort;
mod sorted;
mod source;
mod sums;
mod survey;
mod team;
mod tile_sort;
mod view;

pub use fft::{Prepared, fft, prepare_fft};
pub use gather::gather;
pub(crate) use grid::SHARED_BYTES;
pub use grid::{Grid, TEAM_CUBE, Traversal};
pub use history::scatter_history;
pub use lists::{LINK, scatter_lists};
pub use lookup::Indexing;
pub use map::{Target, map};
pub use matrices::Labelled;
pub use overlap::overlap_add;
pub use product::{Multiplier, Product, packed_bytes};
pub use reduce::{Reduction, reduce};
pub use scan::{Scan, scan};
pub use scatter::{Scatter, scatter_add_parts, scatter_by_cores, scatter_words};
pub use solve::solve;
pub use sorted::{MAX_SORTED, scatter_sorted, sort_slices};
pub use source::Expression;
pub use survey::{BUCKETS, Sample, count_collisions, find_bad_index, find_hottest};
pub use view::View;
