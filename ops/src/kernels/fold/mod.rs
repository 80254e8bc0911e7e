//! Reductions and scans.

mod cpu_blocks;
mod cpu_sums;
mod extremes;
mod items;
mod look_back;
mod partition;
mod reduce;
mod scan;
mod scan_chunk;
mod sink;
mod tile_state;

pub use reduce::{Reduction, reduce};
pub use scan::scan;
