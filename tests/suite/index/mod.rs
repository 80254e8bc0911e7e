//! Gather and scatter.

mod axes;
mod scatter;
pub mod updates;

use crate::Tests;

pub fn add(tests: &mut Tests) {
    axes::add(tests);
    scatter::add(tests);
}
