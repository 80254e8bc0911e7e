//! Linear systems.

use burn::tensor::Device;
use burn_argand::linalg;

use super::work::{Call, Setting, Work, random, work};

pub const LINALG: &[Work] = work! {
    "solve_8", |s| 80 * systems(s, 8) => solve(8);
    "solve_32", |s| 1088 * systems(s, 32) => solve(32);
    "solve_inverse8", |s| 128 * systems(s, 8) => inverse(8);
};

fn systems(setting: Setting, unknowns: usize) -> usize {
    (setting.elements / 16 / unknowns.pow(2)).max(1)
}

fn solve(device: &Device, setting: Setting, unknowns: usize) -> Call {
    let [a, b] = [unknowns, 1]
        .map(|len| random(device, setting, [systems(setting, unknowns), unknowns, len]));
    Box::new(move || Box::new(linalg::solve(a.clone(), b.clone())))
}

fn inverse(device: &Device, setting: Setting, unknowns: usize) -> Call {
    let a = random(device, setting, [systems(setting, unknowns), unknowns, unknowns]);
    Box::new(move || Box::new(linalg::inverse(a.clone())))
}
