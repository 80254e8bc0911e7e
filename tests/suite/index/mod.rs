//! Gather and scatter.

mod axes;
mod bulk;
mod scatter;
pub mod updates;

use crate::Tests;

pub fn add(tests: &mut Tests) {
    axes::add(tests);
    bulk::add(tests);
    scatter::add(tests);
}
