//! Reconstructs a slice from the k-space of several coils, on a Cartesian grid or along any trajectory.

#[path = "../canvas.rs"]
mod canvas;
#[path = "../devices.rs"]
mod devices;
mod espirit;
mod files;
#[path = "../outputs.rs"]
mod outputs;
mod phantom;
mod picture;
mod sense;
#[path = "../target.rs"]
mod target;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use burn_argand::io;
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};

use sense::Scan;
use target::Target;

/// Reconstructs an MRI slice by ESPIRiT and conjugate gradients.
#[derive(Parser)]
struct Args {
    /// The k-space, with zeros where a grid was not sampled. A .npy file has the coils first, and a .cfl file
    /// has BART's order [default: a scan of a phantom]
    kspace: Option<PathBuf>,
    /// Where the samples lie, in cells of the k-space grid. A .npy file has the two coordinates last, and a
    /// .cfl file has BART's order [default: a grid, or radial spokes for the phantom]
    #[arg(long, short)]
    trajectory: Option<PathBuf>,
    /// The pixels along each side of a trajectory's image [default: as many as it resolves]
    #[arg(long, requires = "trajectory", value_parser = clap::value_parser!(u16).range(16..))]
    size: Option<u16>,
    /// The steps of conjugate gradients
    #[arg(long, default_value_t = 30)]
    iterations: u16,
    /// The weight of the image's squared norm, beside that of the misfit. More gives less noise and more blur
    #[arg(long, default_value_t = 0.01)]
    lambda: f64,
    /// The PNG file to write
    #[arg(long, short, default_value = "mri.png")]
    output: PathBuf,
    /// Also write the complex image to this .npy file
    #[arg(long, value_name = "FILE")]
    array: Option<PathBuf>,
    #[command(flatten)]
    target: Target,
}

fn main() -> Result<()> {
    let args = Args::parse();
    ensure!((0.0..1e6).contains(&args.lambda), "--lambda must be from 0 to 1e6");
    let inputs: Vec<_> =
        args.kspace.iter().chain(&args.trajectory).flat_map(|path| files::parts(path)).collect();
    outputs::ensure_apart(args.array.iter().chain([&args.output]), &inputs)?;
    let (runtime, device, dtype) = args.target.open()?;
    let options = (&device, dtype);

    let start = Instant::now();
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} steps, {elapsed}, {msg}")?;
    let bar = ProgressBar::new(args.iterations.into())
        .with_style(style)
        .with_message("estimating the coil maps");
    let size = args.size.map(usize::from);
    let trajectory =
        args.trajectory.map(|path| files::read_trajectory(&path, size, options)).transpose()?;
    let (scan, truth) = match (args.kspace, trajectory) {
        (Some(path), None) => (Scan::on_grid(files::read_grid(&path, options)?), None),
        (Some(path), Some((trajectory, shape))) => {
            let samples = files::read_samples(&path, &shape, options)?;
            (Scan::along(&trajectory, samples)?, None)
        }
        (None, trajectory) => {
            let trajectory =
                trajectory.map_or_else(|| phantom::spokes(128, 256, options), |(own, _)| own);
            let (truth, samples) = phantom::scan(&trajectory, 8)?;
            (Scan::along(&trajectory, samples)?, Some(truth))
        }
    };
    let image = scan.reconstruct(args.lambda, args.iterations.into(), |residual| {
        bar.set_message(format!("residual {residual:.1e}"));
        bar.inc(1);
    })?;
    bar.finish();

    let (before, after) = (scan.combined_coils(), image.clone().abs());
    println!("a slice of {:?} took {:.1?} on {runtime}", image.dims(), start.elapsed());
    if let Some(truth) = truth {
        let [before, after] = [&before, &after].map(|found| 100.0 * phantom::error(found, &truth));
        println!(
            "it differs from the phantom by {after:.1}%, and the coils' own images by {before:.1}%"
        );
    }
    picture::save(
        [("The coils' own images, combined", before), ("Reconstruction", after)],
        &args.output,
    )?;
    println!("wrote {}", args.output.display());
    if let Some(path) = args.array {
        io::write_npy(&path, &image.into_data())?;
        println!("wrote {}", path.display());
    }
    Ok(())
}
