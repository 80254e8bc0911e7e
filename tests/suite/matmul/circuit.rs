//! The quantum-circuit example.

#[path = "../../../docs/examples/quantum_circuit/ising.rs"]
mod ising;

use burn::tensor::DType;

use crate::site::Site;
use crate::{Tests, add};
use ising::Chain;

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        add!(tests, descends_to_the_ground_energy);
    }
}

fn descends_to_the_ground_energy(site: &Site) {
    // The least eigenvalue of the 16 x 16 matrix, by NumPy's `eigvalsh`.
    let (chain, least) = (Chain { spins: 4, field: 0.7 }, -4.563_856_065_203_005);
    assert!((chain.exact_energy() - least).abs() < 1e-12);
    let found = chain.descend(100, &site.device, |_, _| {});
    assert!((found - least).abs() < 1e-3, "the circuit reaches {found}");
}
