//! Reductions and scans.

mod edges;
mod lengths;
mod statistics;

use crate::Tests;

pub fn add(tests: &mut Tests) {
    edges::add(tests);
    lengths::add(tests);
    statistics::add(tests);
}
