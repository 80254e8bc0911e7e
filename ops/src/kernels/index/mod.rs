//! Gather, scatter, and the check of their indices.

mod aggregate;
mod buckets;
mod check;
mod exclusive_prefix;
mod gather;
mod linked_lists;
mod lookup;
mod scatter;
mod segmented;

pub use buckets::{BUCKETED_SLOTS, BUCKETS, scatter_buckets};
pub use check::{
    COUNTERS, CollisionSample, HIDES_A_READ, count_collisions, find_bad_index, find_hottest,
};
pub use exclusive_prefix::scatter_prefix;
pub use gather::gather;
pub use linked_lists::{LINK, scatter_lists};
pub use lookup::Indexing;
pub use scatter::{Scatter, scatter_add_parts, scatter_privatized, scatter_words};
pub use segmented::{MAX_SORTED, scatter_segmented, sort_slices};
