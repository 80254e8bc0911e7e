//! Prints the worst error of each function, in each precision and on each device, as Markdown.

#[path = "../devices.rs"]
mod devices;
mod measure;
mod peer;

use anyhow::{Result, ensure};
use burn::tensor::{DType, Device};
use burn_argand::DispatchTable;
use clap::Parser;
use num_complex::Complex64;

use devices::Runtime;
use measure::format::Format;
use measure::functions::{FUNCTIONS, Function, Measure};
use measure::inputs::Sampler;
use measure::sweep::{Sweep, flushes_subnormals, worst};
use peer::Peer;

const PRECISIONS: [DType; 4] = [DType::F32, DType::F64, DType::F16, DType::BF16];

/// Measures the functions against 128-bit arithmetic, on inputs from the whole plane.
#[derive(Parser)]
struct Args {
    /// Measure only the functions whose name contains one of these
    filter: Vec<String>,
    /// Use only these runtimes, all of which must be present
    #[arg(long, value_delimiter = ',')]
    device: Vec<Runtime>,
    /// Use only these types of parts
    #[arg(long, value_delimiter = ',', value_parser = PRECISIONS.map(|dtype| dtype.name()))]
    precision: Vec<String>,
    /// How many inputs each function gets
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    inputs: u32,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Also measure the PyTorch of this Python interpreter
    #[arg(long, value_name = "PYTHON")]
    pytorch: Option<String>,
    /// Name each of our worst inputs, on standard error
    #[arg(long)]
    verbose: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let is_wanted = |function: &&Function| {
        args.filter.is_empty() || args.filter.iter().any(|part| function.name.contains(part))
    };
    let functions: Vec<_> = FUNCTIONS.iter().filter(is_wanted).collect();
    let names: Vec<_> = FUNCTIONS.iter().map(|function| function.name).collect();
    ensure!(!functions.is_empty(), "no function matches {:?}; there are {names:?}", args.filter);

    let devices = Runtime::open_all(&args.device)?;
    let mut peer = args.pytorch.as_deref().map(Peer::start).transpose()?;
    println!("# Measured errors\n");
    println!("The accuracy example wrote this, and [Accuracy](../accuracy.md#method) explains it.");
    println!("Each function has {} inputs, from seed {}.\n", args.inputs, args.seed);
    for (runtime, device) in &devices {
        println!("- {runtime}: {}", DispatchTable::of(device)?.name());
    }
    if let Some(peer) = &peer {
        println!("- PyTorch {}", peer.version);
    }
    for dtype in PRECISIONS {
        if args.precision.is_empty() || args.precision.iter().any(|name| name == dtype.name()) {
            print_table(&args, dtype, &functions, &devices, &mut peer)?;
        }
    }
    Ok(())
}

fn print_table(
    args: &Args,
    dtype: DType,
    functions: &[&'static Function],
    devices: &[(Runtime, Device)],
    peer: &mut Option<Peer>,
) -> Result<()> {
    let mut columns = Vec::new();
    let mut header = vec!["Function".to_string(), "ULP of".to_string()];
    for (runtime, device) in devices {
        if DispatchTable::of(device)?.supports(dtype.into()) {
            let flushes = flushes_subnormals(device, dtype);
            header.push(format!("{runtime}{}", if flushes { " (flushes)" } else { "" }));
            columns.push((runtime, device, flushes));
        }
    }
    if columns.is_empty() {
        return Ok(());
    }
    // PyTorch has no complex type with bf16 parts.
    let theirs = peer.as_ref().filter(|_| dtype != DType::BF16);
    let theirs = theirs.map_or(Vec::new(), |peer| peer.devices.clone());
    header.extend(theirs.iter().map(|device| format!("PyTorch {device}")));
    println!("\n## {}\n", dtype.name());
    println!("| {} |\n| --- | --- |{}", header.join(" | "), " ---: |".repeat(header.len() - 2));

    for &function in functions {
        let mut sampler = Sampler::new(Format::of(dtype), args.seed);
        let operands = (0..args.inputs).map(|_| (function.sample)(&mut sampler)).collect();
        let sweep = Sweep::new(function, dtype, operands);
        let unit = match function.measure {
            Measure::EachPart => "each part",
            Measure::LargerPart(_) => "larger part",
        };
        let mut row = vec![format!("`{}`", function.name), unit.to_string()];
        for &(runtime, device, flushes) in &columns {
            let found = sweep.run(device);
            let (at, error) = worst(&sweep.errors(&found, flushes));
            if args.verbose {
                eprintln!(
                    "{runtime} {}: {}, found {:e}",
                    dtype.name(),
                    sweep.describe(at),
                    found[at]
                );
            }
            row.push(ulps(error));
        }
        if let Some(peer) = peer {
            for device in &theirs {
                row.push(
                    peer.run(&sweep, device)?
                        .map_or("refused".into(), |found| of_peer(&sweep, &found)),
                );
            }
        }
        println!("| {} |", row.join(" | "));
    }
    Ok(())
}

/// The worst error, and the share of the inputs that are more than 4 ULP off.
fn of_peer(sweep: &Sweep, found: &[Complex64]) -> String {
    let errors = sweep.errors(found, false);
    let share = errors.iter().filter(|&&error| error > 4.0).count() as f64 / errors.len() as f64;
    let size = ulps(worst(&errors).1);
    if share == 0.0 { size } else { format!("{size} ({:.2}%)", 100.0 * share) }
}

fn ulps(error: f64) -> String {
    if error < 100.0 { format!("{error:.2}") } else { format!("{error:.0e}") }
}
