//! The layers of `nn`.

mod behaviour;
mod comparison;
mod convolutions;
mod fixture;
mod misuse;
mod pytorch;
mod steady;
mod whitening;

use crate::Tests;

pub fn add(tests: &mut Tests) {
    [behaviour::add, convolutions::add, misuse::add, pytorch::add, steady::add, whitening::add]
        .iter()
        .for_each(|add| add(tests));
}
