//! Eigenvalues and singular values. benches/decompositions.py has the same for the peers.

use burn::tensor::{DType, Device};
use burn_argand::{ComplexTensor, DispatchTable, Order, linalg};

use super::linalg::{repeated, shape};
use super::work::{Call, Setting, Work, random, work};

macro_rules! named {
    ($($name:literal),*) => {
        work! { $($name, |s| 2 * dims($name, s).iter().product::<usize>() => call($name);)* }
    };
}

/// A name has the op, and the side of a batch of linalg.rs. `single` is one matrix of 256x256.
pub const DECOMPOSITIONS: &[Work] = named!(
    "eigh_4",
    "eigh_8",
    "eigh_32",
    "eigh_64",
    "eigh_256",
    "eigh_single",
    "eigh_1024",
    "eigh_4096",
    "svd_4",
    "svd_8",
    "svd_32",
    "svd_64",
    "svd_256",
    "svd_single",
    "svd_1024",
    "svd_4096",
    "svd_tall",
    "eig_4",
    "eig_8",
    "eig_32",
    "eig_64",
    "eig_256",
    "eig_single"
);

fn dims(work: &str, setting: Setting) -> [usize; 3] {
    match work.split_once('_').expect("a name has two parts").1 {
        "single" => [1, shape(setting, 256)[1], shape(setting, 256)[1]],
        "tall" => [1, (setting.elements >> 10).max(32), 32],
        side => shape(setting, side.parse().expect("it is a number")),
    }
}

fn operand(device: &Device, setting: Setting, work: &str) -> ComplexTensor<3> {
    let a = random(device, setting, dims(work, setting));
    if work.starts_with("eigh") { a.clone() + a.adjoint() } else { a }.eval()
}

fn call(device: &Device, setting: Setting, work: &str) -> Call {
    let a = operand(device, setting, work);
    match work.split('_').next() {
        Some("eigh") => repeated(a, linalg::eigh),
        Some("svd") => repeated(a, linalg::svd),
        _ => repeated(a, linalg::eig),
    }
}

/// The worst of the batch: `a v - v w` or `a - u s vh` over `a`, in the Frobenius norm.
pub fn residual(device: &Device, setting: Setting, work: &str) -> f64 {
    let has_f64 = DispatchTable::of(device).is_ok_and(|table| table.supports(DType::F64.into()));
    let wide = |z: ComplexTensor<3>| z.cast(if has_f64 { DType::F64 } else { DType::F32 });
    let given = operand(device, setting, work);
    let a = wide(given.clone());
    let of_vectors = |w, v: ComplexTensor<3>| a.clone().matmul(wide(v.clone())) - wide(v) * wide(w);
    let difference = match work.split('_').next() {
        Some("eigh") => {
            let (w, v) = linalg::eigh(given);
            of_vectors(ComplexTensor::from_real(w), v)
        }
        Some("svd") => {
            let (u, s, vh) = linalg::svd(given);
            a.clone() - (wide(u) * wide(ComplexTensor::from_real(s))).matmul(wide(vh))
        }
        _ => {
            let (w, v) = linalg::eig(given);
            of_vectors(w, v)
        }
    };
    let norm = |z| ComplexTensor::from_real(linalg::matrix_norm(z, linalg::MatrixNorm::Frobenius));
    (norm(difference) / norm(a)).max(Order::Magnitude).into_scalar::<f64>().re
}
