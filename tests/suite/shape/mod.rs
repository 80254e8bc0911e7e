//! Making tensors, and ops that only move their elements.

mod creation;
mod windows;

use crate::Tests;

pub fn add(tests: &mut Tests) {
    creation::add(tests);
    windows::add(tests);
}
