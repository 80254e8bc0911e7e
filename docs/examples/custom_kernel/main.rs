//! Grids unevenly spaced samples with a kernel of its own, in each way that is safe on the device.

#[path = "../devices.rs"]
mod devices;
mod gridding;
mod spectrum;

use anyhow::{Context, Result};
use clap::{Parser, value_parser};

use devices::Runtime;
use gridding::Adding;
use spectrum::{Samples, TONE};

/// Finds a tone in unevenly spaced samples.
#[derive(Parser)]
struct Args {
    /// How many samples there are
    // Mesa's software driver ends a loop after 65,535 iterations.
    #[arg(long, default_value_t = 10_000, value_parser = value_parser!(u32).range(16..=20_000))]
    samples: u32,
    /// Where to run; not flex [default: a real GPU if there is one, else the CPU]
    #[arg(long)]
    device: Option<Runtime>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut opened = Runtime::open_all(args.device.as_slice())?.into_iter();
    let (runtime, device) = opened
        .find(|(runtime, _)| *runtime != Runtime::Flex)
        .context("Flex runs no CubeCL kernels: this example needs cuda, wgpu or cpu")?;

    println!("{} samples of the frequency {TONE}, on {runtime}", args.samples);
    let samples = Samples::new(args.samples as usize);
    for adding in Adding::safe_on(&device)? {
        let (peak, error) = samples.analyse(adding, &device);
        println!(
            "{:<7} peak at {peak}, relative error {error:.1e} against the direct sums",
            format!("{adding:?}:")
        );
    }
    Ok(())
}
