//! Products of matrices.

use burn::tensor::Device;
use burn_argand::{ComplexTensor, MatmulOptions};

use super::work::{Call, Setting, Work, random, work};

type Matrix = ComplexTensor<2>;

pub const MATMUL: &[Work] = work! {
    "matmul_512", |s| 3 * side(s, 512).pow(2) => square(512, Matrix::matmul);
    "matmul_1024", |s| 3 * side(s, 1024).pow(2) => square(1024, Matrix::matmul);
    "matmul_4096", |s| 3 * side(s, 4096).pow(2) => square(4096, Matrix::matmul);
    "matmul_adjoint", |s| 3 * side(s, 4096).pow(2) => square(4096, |a, b| a.adjoint().matmul(b));
    "matmul_tf32", |s| 3 * side(s, 4096).pow(2) => square(4096, |a, b| a.matmul_with(b, MatmulOptions::new().tf32()));
    "matmul_real", |s| 5 * side(s, 4096).pow(2) / 2 => by_real();
    "matmul_long", |s| s.elements / 2 => long(32);
    "matmul_vector", |s| s.elements => by_vector();
    "matmul_batch16", |s| 3 * s.elements / 4 => batch(16);
    "matmul_batch4", |s| 3 * s.elements / 4 => batch(4);
    "matmul_spectral", |s| 128 * 64 * modes(s).pow(2) => spectral();
};

macro_rules! gates {
    ($($bit:literal)*) => {
        work! { $(concat!("matmul_gate", $bit), |s| 2 * s.elements => gate($bit);)* }
    };
}

/// One for each qubit of a GPU's 2^26 elements.
pub const GATES: &[Work] =
    gates!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25);

/// At most 512 for a CPU's 2^22 elements.
pub fn side(setting: Setting, most: usize) -> usize {
    (setting.elements >> 13).clamp(8, most)
}

fn modes(setting: Setting) -> usize {
    (setting.elements >> 19).clamp(1, 32)
}

fn square(
    device: &Device,
    setting: Setting,
    most: usize,
    op: fn(Matrix, Matrix) -> Matrix,
) -> Call {
    let [a, b] = [(); 2].map(|()| random(device, setting, [side(setting, most); 2]));
    Box::new(move || Box::new(op(a.clone(), b.clone())))
}

fn by_real(device: &Device, setting: Setting) -> Call {
    let [a, b] = [(); 2].map(|()| random(device, setting, [side(setting, 4096); 2]));
    let b = b.real();
    Box::new(move || Box::new(a.clone().matmul(b.clone())))
}

fn product<const D: usize>(device: &Device, setting: Setting, shapes: [[usize; D]; 2]) -> Call {
    let [a, b] = shapes.map(|shape| random(device, setting, shape));
    Box::new(move || Box::new(a.clone().matmul(b.clone())))
}

fn long(device: &Device, setting: Setting, side: usize) -> Call {
    let inner = (setting.elements / 4 / side).max(1);
    product(device, setting, [[side, inner], [inner, side]])
}

fn by_vector(device: &Device, setting: Setting) -> Call {
    let columns = 1 << (setting.elements.ilog2() / 2);
    product(device, setting, [[setting.elements / columns, columns], [columns, 1]])
}

fn batch(device: &Device, setting: Setting, side: usize) -> Call {
    product(device, setting, [[(setting.elements / 4 / side / side).max(1), side, side]; 2])
}

/// A gate on the qubit whose two amplitudes lie `2^bit` apart.
fn gate(device: &Device, setting: Setting, bit: usize) -> Call {
    let right = (1 << bit).min(setting.elements / 2);
    product(device, setting, [[1, 2, 2], [setting.elements / 2 / right, 2, right]])
}

fn spectral(device: &Device, setting: Setting) -> Call {
    let modes = modes(setting);
    let [x, weights] = [32, 64].map(|len| random(device, setting, [len, 64, modes, modes]));
    Box::new(move || {
        Box::new(ComplexTensor::<4>::einsum("bixy,ioxy->boxy", [(&x).into(), (&weights).into()]))
    })
}
