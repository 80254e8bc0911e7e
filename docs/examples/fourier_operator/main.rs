//! Learns Burgers' equation with a Fourier neural operator, saves and reloads it, and plots what it predicts.

mod burgers;
#[path = "../canvas.rs"]
mod canvas;
#[path = "../devices.rs"]
mod devices;
mod model;
mod plot;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use burn::module::Module;
use burn_argand::io;
use clap::{Parser, value_parser};
use indicatif::{ProgressBar, ProgressStyle};

use burgers::Flows;
use devices::Runtime;
use model::Operator;

/// Learns Burgers' equation.
#[derive(Parser)]
struct Args {
    /// The folder for burgers.bpk and burgers.png
    #[arg(long, short, default_value = ".")]
    output: PathBuf,
    /// Steps of training
    #[arg(long, default_value_t = 400)]
    steps: u64,
    /// Points of the grid in training. The test has twice as many
    #[arg(long, default_value_t = 64, value_parser = value_parser!(u32).range(32..=1 << 14))]
    points: u32,
    /// Seeds the weights and the flows
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Where to run [default: a real GPU if there is one, else the CPU]
    #[arg(long)]
    device: Option<Runtime>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (runtime, device) = Runtime::open_all(args.device.as_slice())?.remove(0);
    let (weights, picture) = (args.output.join("burgers.bpk"), args.output.join("burgers.png"));
    fs::create_dir_all(&args.output)
        .with_context(|| format!("cannot make the folder {}", args.output.display()))?;
    device.seed(args.seed);

    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} steps, {eta} left, {msg}")?;
    let (progress, points) = (ProgressBar::new(args.steps).with_style(style), args.points as usize);
    let trained = Operator::fit(args.steps, points, &device, &progress);
    progress.finish_and_clear();
    println!(
        "{} steps on {points} points in {:.1} s, on {runtime}",
        args.steps,
        progress.elapsed().as_secs_f32()
    );

    trained.save_file(&weights)?;
    let model = io::load_record(Operator::new(&device), &weights)?;
    let flows = Flows::random(64, 2 * points, &device);
    let error = model.relative_error(flows.clone()).into_scalar::<f32>();
    println!("relative error {error:.3} on 64 new flows of {} points, after reloading", 2 * points);
    plot::save(flows.clone(), model.forward(flows.start), &picture)?;
    println!("wrote {} and {}", weights.display(), picture.display());
    Ok(())
}
