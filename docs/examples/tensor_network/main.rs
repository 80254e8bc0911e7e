//! Finds the ground state of an Ising chain as a tensor network, changes its field at a stroke, and plots
//! how the entanglement grows.

#[path = "../canvas.rs"]
mod canvas;
#[path = "../devices.rs"]
mod devices;
mod ising;
mod mps;
mod plot;
#[path = "../target.rs"]
mod target;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use indicatif::{ProgressBar, ProgressStyle};
use num_complex::Complex64;

use ising::{COOLING, Chain};
use target::Target;

/// The step of real time.
const STEP: f64 = 0.05;

/// Time-evolving block decimation for the Ising chain in a transverse field.
#[derive(Parser)]
struct Args {
    /// The spins of the chain
    #[arg(long, default_value_t = 64, value_parser = value_parser!(u16).range(3..=1024))]
    sites: u16,
    /// The Schmidt values that a bond keeps
    #[arg(long, default_value_t = 64, value_parser = value_parser!(u16).range(1..=1024))]
    bond: u16,
    /// The field of the ground state, against a coupling of 1
    #[arg(long, default_value_t = 1.5)]
    field: f64,
    /// The field after the quench
    #[arg(long, default_value_t = 0.5)]
    quench: f64,
    /// Steps of real time, each of 0.05
    #[arg(long, default_value_t = 80, value_parser = value_parser!(u16).range(1..))]
    steps: u16,
    /// Cool this many times as long, which a field near 1 needs
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = value_parser!(u8).range(1..))]
    linger: u8,
    /// The PNG file to write
    #[arg(long, short, default_value = "entanglement.png")]
    output: PathBuf,
    #[command(flatten)]
    target: Target,
}

fn main() -> Result<()> {
    let args = Args::parse();
    for (name, field) in [("field", args.field), ("quench", args.quench)] {
        ensure!((0.0..=10.0).contains(&field), "--{name} must lie from 0 to 10, not {field}");
    }
    let (runtime, device, dtype) = args.target.open()?;
    let options = (&device, dtype);
    let [before, after] =
        [args.field, args.quench].map(|field| Chain { sites: args.sites.into(), field });
    println!("{} sites with bonds of {}, on {runtime}", args.sites, args.bond);

    let cooling: usize = COOLING.iter().map(|(_, steps)| steps * usize::from(args.linger)).sum();
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} steps, {eta} left, {msg}")?;
    let progress = ProgressBar::new(cooling as u64 + u64::from(args.steps)).with_style(style);
    progress.set_message("cooling");
    let mut state =
        before.ground_state(args.bond.into(), args.linger.into(), options, || progress.inc(1));
    let (found, exact, start) =
        (before.energy(&state), before.exact_energy(), after.energy(&state));

    progress.set_message("after the quench");
    let gates = after.gates(Complex64::I * STEP, options);
    let mut entropies: Vec<Vec<f64>> = vec![state.entropies().into_data().iter().collect()];
    let mut times = Vec::new();
    for _ in 0..args.steps {
        let clock = Instant::now();
        state = state.step(&gates);
        entropies.push(state.entropies().into_data().iter().collect());
        times.push(clock.elapsed());
        progress.inc(1);
    }
    progress.finish_and_clear();
    times.sort();

    println!(
        "ground energy {found:.5}, exact {exact:.5}, relative error {:.1e}",
        (found / exact - 1.0).abs()
    );
    println!("energy after the quench {start:.5}, and at the end {:.5}", after.energy(&state));
    println!(
        "the entropy in the middle ends at {:.4}",
        entropies[times.len()][(before.sites - 1) / 2]
    );
    println!("a step of three layers takes {:.1?}", times[times.len() / 2]);
    let title = format!(
        "Ising chain of {} sites, quenched from a field of {} to {}",
        args.sites, args.field, args.quench
    );
    plot::save(&entropies, STEP, &title, &args.output)?;
    println!("wrote {}", args.output.display());
    Ok(())
}
