//! Non-uniform FFTs, against their defining sums.

mod accuracy;
mod case;
mod gradients;
mod misuse;
mod operators;

use crate::Tests;

pub fn add(tests: &mut Tests) {
    misuse::add(tests);
    if !tests.site.is_half() {
        accuracy::add(tests);
        gradients::add(tests);
        operators::add(tests);
    }
}
