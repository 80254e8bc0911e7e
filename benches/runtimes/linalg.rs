//! Factorisations and solves, from many small matrices to one large one.

use burn::tensor::Device;
use burn_argand::ComplexTensor;
use burn_argand::linalg::{self, Lu};

use super::work::{Call, Setting, Work, random, work};

/// Each op at each side, with the matrices that it must read and write.
macro_rules! at_sides {
    ($($side:literal),*) => {
        work! {
            $(concat!("lu_", $side), |s| 2 * elements(s, $side) => lu($side);)*
            $(concat!("solve_", $side), |s| elements(s, $side) => solve($side);)*
            $(concat!("cholesky_", $side), |s| 2 * elements(s, $side) => cholesky($side);)*
            $(concat!("qr_", $side), |s| 3 * elements(s, $side) => qr($side);)*
            $(concat!("expm_", $side), |s| 2 * elements(s, $side) => expm($side);)*
            "qr_tall", |s| s.elements / 16 => tall_qr();
            "inverse_8", |s| 2 * elements(s, 8) => inverse(8);
            "inverse_1024", |s| 2 * elements(s, 1024) => inverse(1024);
        }
    };
}

pub const LINALG: &[Work] = at_sides!(4, 8, 32, 64, 256, 1024, 4096);

pub fn shape(setting: Setting, side: usize) -> [usize; 3] {
    let share = match side {
        8 | 32 => 16,
        256 => 32,
        _ => 64,
    };
    let side = side.min((setting.elements >> 12).max(8));
    [(setting.elements / share / side.pow(2)).max(1), side, side]
}

fn elements(setting: Setting, side: usize) -> usize {
    shape(setting, side).iter().product()
}

pub fn repeated<T: 'static>(
    a: ComplexTensor<3>,
    op: impl Fn(ComplexTensor<3>) -> T + 'static,
) -> Call {
    let a = a.eval();
    Box::new(move || Box::new(op(a.clone())))
}

fn lu(device: &Device, setting: Setting, side: usize) -> Call {
    repeated(random(device, setting, shape(setting, side)), Lu::new)
}

fn solve(device: &Device, setting: Setting, side: usize) -> Call {
    let shape @ [count, side, _] = shape(setting, side);
    let b = random(device, setting, [count, side, 1]);
    repeated(random(device, setting, shape), move |a| linalg::solve(a, b.clone()))
}

fn inverse(device: &Device, setting: Setting, side: usize) -> Call {
    repeated(random(device, setting, shape(setting, side)), linalg::inverse)
}

/// Its eigenvalues fill the unit disc.
fn in_the_disc(device: &Device, setting: Setting, side: usize) -> ComplexTensor<3> {
    let shape = shape(setting, side);
    random(device, setting, shape) / (shape[1] as f64).sqrt()
}

fn cholesky(device: &Device, setting: Setting, side: usize) -> Call {
    let a = in_the_disc(device, setting, side);
    let one = ComplexTensor::eye(a.dims()[1], (device, setting.dtype)).unsqueeze::<3>();
    repeated(a.clone().matmul(a.adjoint()) + one, |a| linalg::cholesky(a, false))
}

fn qr(device: &Device, setting: Setting, side: usize) -> Call {
    repeated(random(device, setting, shape(setting, side)), |a| linalg::qr(a, true))
}

fn tall_qr(device: &Device, setting: Setting) -> Call {
    repeated(random(device, setting, [1, (setting.elements >> 10).max(32), 32]), |a| {
        linalg::qr(a, true)
    })
}

fn expm(device: &Device, setting: Setting, side: usize) -> Call {
    repeated(in_the_disc(device, setting, side), linalg::expm)
}
