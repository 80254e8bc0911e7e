//! Non-uniform FFTs, against their defining sums.

mod accuracy;
mod case;
mod gradients;
mod misuse;
mod mri;
mod operators;

pub use mri::add_outside;

use crate::Tests;

pub fn add(tests: &mut Tests) {
    misuse::add(tests);
    if !tests.site.is_half() {
        accuracy::add(tests);
        gradients::add(tests);
        mri::add(tests);
        operators::add(tests);
    }
}
