//! Finds the ground energy of a ring of Ising spins by gradient descent on a quantum circuit.

mod devices;
#[path = "quantum_circuit/ising.rs"]
mod ising;

use anyhow::{Result, ensure};
use clap::Parser;

use devices::Runtime;
use ising::Chain;

/// A variational eigensolver for the Ising chain in a transverse field.
#[derive(Parser)]
struct Args {
    /// The spins, each of which is a qubit
    #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(u8).range(3..=12))]
    spins: u8,
    /// The strength of the field, against a coupling of 1
    #[arg(long, default_value_t = 1.0)]
    field: f64,
    /// Steps of gradient descent
    #[arg(long, default_value_t = 200)]
    steps: usize,
    /// Where to run [default: a real GPU if there is one, else the CPU]
    #[arg(long)]
    device: Option<Runtime>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    ensure!(
        (0.0..=1e6).contains(&args.field),
        "--field must lie from 0 to 1e6, not {}",
        args.field
    );
    let chain = Chain { spins: args.spins.into(), field: args.field };
    let (runtime, device) = Runtime::open_all(args.device.as_slice())?.remove(0);
    println!("{} spins in a field of {}, on {runtime}", chain.spins, chain.field);

    let found = chain.descend(args.steps, &device, |step, energy| {
        if step % 20 == 0 {
            println!("step {step:>4}  energy {energy:.6}");
        }
    });
    let exact = chain.exact_energy();
    println!(
        "circuit {found:.6}  exact {exact:.6}  relative error {:.1e}",
        (found / exact - 1.0).abs()
    );
    Ok(())
}
