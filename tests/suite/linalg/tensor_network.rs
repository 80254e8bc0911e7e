//! The tensor-network example.

#[path = "../../../docs/examples/tensor_network/ising.rs"]
mod ising;
#[path = "../../../docs/examples/tensor_network/mps.rs"]
mod mps;

use burn::tensor::DType;
use num_complex::Complex64;

use crate::Tests;
use crate::site::{Site, Values};
use ising::Chain;

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        tests.add_thorough(
            true,
            "linalg::tensor_network::reaches_the_free_fermions",
            reaches_the_free_fermions,
        );
    }
}

/// The energies are sums of singular values, by NumPy. A host without optimisation gets a short chain.
fn reaches_the_free_fermions(site: &Site) {
    let (sites, bond, exact) = match site.has_gpu() {
        true => (64, 64, -106.819_270_501_183_61),
        false => (16, 4, -26.566_811_869_027_35),
    };
    let chain = Chain { sites, field: 1.5 };
    assert!((chain.exact_energy() - exact).abs() < 1e-11);
    let ground = chain.ground_state(bond, 1, site.options(), || {});
    let found = chain.energy(&ground);
    assert!((found / exact - 1.0).abs() < 1e-5, "TEBD reaches {found}");

    // Real time keeps the energy, up to Trotter's error, and entangles the halves.
    let after = Chain { field: 0.5, ..chain };
    let gates = after.gates(Complex64::new(0.0, 0.05), site.options());
    let later = (0..10).fold(ground.clone(), |state, _| state.step(&gates));
    assert!((after.energy(&later) / after.energy(&ground) - 1.0).abs() < 2e-3);
    let [start, end] = [ground, later].map(|state| state.entropies().values()[sites / 2].re);
    assert!(end > start + 0.1, "the entropy goes from {start} to {end}");
}
