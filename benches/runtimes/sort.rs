//! Sorting as many values as a scatter has updates.

use burn::tensor::Device;
use burn_argand::ComplexTensor;
use burn_argand::Order::{Lexicographic, Magnitude};

use super::work::{Call, Setting, Work, random, work};

pub const SORT: &[Work] = work! {
    "sort", |setting| 2 * setting.updates => rows(usize::MAX, |z| z.sort(1, Lexicographic));
    "sort_magnitude", |setting| 2 * setting.updates => rows(usize::MAX, |z| z.sort(1, Magnitude));
    "sort_4096", |setting| 2 * setting.updates => rows(4096, |z| z.sort(1, Lexicographic));
    "sort_magnitude_4096", |setting| 2 * setting.updates => rows(4096, |z| z.sort(1, Magnitude));
    "sort_64", |setting| 2 * setting.updates => rows(64, |z| z.sort(1, Lexicographic));
};

fn rows(
    device: &Device,
    setting: Setting,
    len: usize,
    op: fn(ComplexTensor<2>) -> ComplexTensor<2>,
) -> Call {
    let len = len.min(setting.updates);
    let z = random(device, setting, [setting.updates / len, len]).eval();
    Box::new(move || Box::new(op(z.clone())))
}
