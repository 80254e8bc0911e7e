//! Elementwise ops.

mod accuracy;
mod elementary;
mod extremes;
mod fusing;
mod layouts;
mod masks;
pub mod properties;
mod registry;
mod slopes;
mod special;
pub mod vectors;

use crate::Tests;

pub fn add(tests: &mut Tests) {
    accuracy::add(tests);
    elementary::add(tests);
    extremes::add(tests);
    fusing::add(tests);
    layouts::add(tests);
    masks::add(tests);
    properties::add(tests);
    slopes::add(tests);
    special::add(tests);
}
