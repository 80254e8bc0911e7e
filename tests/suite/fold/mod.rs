//! Reductions and scans.

mod edges;
mod extremes;
mod lengths;
mod statistics;

use crate::Tests;

pub fn add(tests: &mut Tests) {
    edges::add(tests);
    extremes::add(tests);
    lengths::add(tests);
    statistics::add(tests);
}
