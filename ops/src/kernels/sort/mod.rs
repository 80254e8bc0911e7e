//! A stable, segmented sort on the device. Burn's sort uses the host.
//!
//! It is a radix sort, least significant digit first. A pass takes a histogram of each chunk's digits,
//! scans those, and scatters the chunk in order. Short segments are sorted in one launch. Lines of complex values that fit
//! shared memory take a merge sort instead, which compares their whole keys.

mod argsort;
mod chunks;
mod entries;
mod enumeration;
mod lines;
mod merge;
mod multisplit;
mod prefix_sum;
mod segmented;

pub use argsort::argsort;
pub(super) use entries::{Segments, SortEntry, entry, key, payload};
pub(super) use segmented::sort;
