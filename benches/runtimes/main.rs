//! Times each kind of work on every runtime that is present, and prints one table.

mod bandwidth;
mod decompositions;
#[path = "../../docs/examples/devices.rs"]
mod devices;
mod fft;
mod first_calls;
mod fold;
mod index;
mod launches;
mod linalg;
mod loops;
mod map;
mod matmul;
mod nufft;
mod pairs;
mod programs;
mod shape;
mod sort;
mod threads;
mod timing;
mod training;
mod work;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use burn::tensor::{DType, Device};
use burn_argand::DispatchTable;
use clap::{Parser, ValueEnum};
use serde::Serialize;

use decompositions::DECOMPOSITIONS;
use devices::Runtime;
use fft::FFT;
use fold::FOLD;
use index::INDEX;
use linalg::LINALG;
use loops::LOOPS;
use map::FUNCTIONS;
use matmul::{GATES, MATMUL};
use nufft::NUFFT;
use programs::PROGRAMS;
use shape::SHAPE;
use sort::SORT;
use threads::THREADED;
use training::TRAINING;
use work::{CHAIN_BACKWARD, CHAINS, Setting, Work};

/// Compares the runtimes. benches/pytorch.py reads the JSON and times the same work.
#[derive(Parser)]
struct Args {
    /// Time only the work whose name contains one of these
    filter: Vec<String>,
    /// Use only these runtimes, all of which must be present
    #[arg(long, value_delimiter = ',')]
    device: Vec<Runtime>,
    /// The type of the parts
    #[arg(long, default_value = "f32")]
    precision: Precision,
    /// Use 2^N elements [default: 26 on a GPU, else 22]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(6..=32))]
    size: Option<u32>,
    /// Use K times as many elements, to see how the time grows
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    times: u8,
    /// Take samples of each work for so long
    #[arg(long, value_name = "MS", default_value_t = 500)]
    budget: u64,
    /// Time pairs of Burn's real tensors, for the work that has such a form
    #[arg(long)]
    pairs: bool,
    /// Also write the results to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also print the launches of one call of each work, kernel by kernel
    #[arg(long)]
    kernels: bool,
    /// Time only first calls, each in a new process: once with empty caches, and once more
    #[arg(long, conflicts_with_all = ["pairs", "json", "kernels", "size", "times"])]
    first_calls: bool,
    /// Print the time of the first call of the work with exactly this name
    #[arg(long, hide = true)]
    once: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Precision {
    F16,
    Bf16,
    F32,
    F64,
}

/// The results of one runtime.
#[derive(Serialize)]
struct Column {
    runtime: String,
    device: String,
    has_fusion: bool,
    precision: &'static str,
    #[serde(flatten)]
    setting: Setting,
    calls_per_sync: usize,
    budget_ms: u64,
    copy_gb_per_s: f64,
    results: Vec<Measurement>,
}

#[derive(Serialize)]
struct Measurement {
    work: &'static str,
    is_function: bool,
    ms: f64,
    /// The first call, which compiles the kernels.
    first_ms: f64,
    /// With the inputs, and the weights and moments of a model.
    peak_bytes: Option<u64>,
    /// The time to copy the bytes that the work must move, over the time that it took.
    share_of_copy: f64,
    /// The relative backward error of a decomposition.
    residual: Option<f64>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let is_wanted = |work: &&Work| {
        let matches =
            |part: &String| if args.once { work.name == part } else { work.name.contains(part) };
        args.filter.is_empty() || args.filter.iter().any(matches)
    };
    let kinds: &[&[Work]] = match args.pairs {
        true => &[pairs::PAIRS],
        false => &[
            FUNCTIONS,
            CHAINS,
            LOOPS,
            FOLD,
            INDEX,
            SORT,
            FFT,
            NUFFT,
            SHAPE,
            MATMUL,
            GATES,
            LINALG,
            DECOMPOSITIONS,
            PROGRAMS,
            TRAINING,
            THREADED,
        ],
    };
    let all = kinds.iter().copied().flatten();
    let mut wanted: Vec<&Work> = all.clone().filter(is_wanted).collect();
    // Ops no longer fuse on a device that has recorded a graph.
    wanted.sort_by_key(|work| work.name.ends_with("_captured"));
    ensure!(
        !wanted.is_empty(),
        "no work matches {:?}; there is {:?}",
        args.filter,
        all.map(|work| work.name).collect::<Vec<_>>()
    );
    let dtype = match args.precision {
        Precision::F16 => DType::F16,
        Precision::Bf16 => DType::BF16,
        Precision::F32 => DType::F32,
        Precision::F64 => DType::F64,
    };

    let mut columns = Vec::new();
    for (runtime, device) in Runtime::open_all(&args.device)? {
        if !DispatchTable::of(&device)?.supports(dtype.into()) {
            let lack = format!("{runtime} has no {} parts", dtype.name());
            ensure!(args.device.is_empty(), lack);
            eprintln!("{lack}: left out");
            continue;
        }
        let setting = Setting::new(args.size, args.times, runtime.has_gpu(), dtype);
        if args.once {
            println!("{}", timing::first_ms(&device, (wanted[0].prepare)(&device, setting)));
        } else if args.first_calls {
            println!("{runtime}");
            first_calls::print(
                &wanted,
                &[format!("--device={runtime}"), format!("--precision={}", dtype.name())],
            )?;
        } else {
            columns.push(measure(runtime, &device, setting, &wanted, &args));
        }
    }
    if args.once || args.first_calls {
        return Ok(());
    }
    print_table(&columns, &wanted);
    if let Some(path) = args.json {
        let json = serde_json::to_string_pretty(&columns)?;
        fs::write(&path, json).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn measure(
    runtime: Runtime,
    device: &Device,
    setting: Setting,
    wanted: &[&Work],
    args: &Args,
) -> Column {
    let (is_gpu, budget) = (runtime.has_gpu(), Duration::from_millis(args.budget));
    let bytes_per_ms = bandwidth::bytes_per_ms(device, is_gpu, setting.numbers(2), budget);
    let measure = |work: &&Work| {
        let before = launches::bytes_in_use(device);
        let mut call = (work.prepare)(device, setting);
        if args.pairs || work.name.starts_with("small_real") {
            call = timing::flushing(device, call);
        }
        let (first_ms, ms) = timing::on_device(device, budget, &mut call);
        eprintln!("{runtime} {}: {ms:.3} ms", work.name);
        if args.kernels {
            launches::print_kernels(device, &mut call);
        }
        let has_gradients = work.name == CHAIN_BACKWARD || work.name.starts_with("train");
        let is_among = |all: &[Work]| all.iter().any(|own| own.name == work.name);
        let has_scratch = [LINALG, DECOMPOSITIONS, NUFFT].into_iter().any(is_among);
        let peak = (has_gradients || has_scratch)
            .then(|| launches::peak_bytes(device, &mut call))
            .flatten();
        let floor = (work.bytes)(setting) as f64 / bytes_per_ms;
        Measurement {
            work: work.name,
            is_function: is_among(FUNCTIONS),
            ms,
            first_ms,
            peak_bytes: peak.zip(before).map(|(peak, before)| peak.saturating_sub(before)),
            share_of_copy: floor / ms,
            residual: is_among(DECOMPOSITIONS)
                .then(|| decompositions::residual(device, setting, work.name)),
        }
    };
    Column {
        runtime: if args.pairs { format!("{runtime} pairs") } else { runtime.to_string() },
        device: DispatchTable::of(device).expect("it has just run").name().into(),
        has_fusion: cfg!(feature = "fusion"),
        precision: setting.dtype.name(),
        setting,
        calls_per_sync: timing::CALLS_PER_SYNC,
        budget_ms: args.budget,
        copy_gb_per_s: bytes_per_ms / 1e6,
        results: wanted.iter().map(measure).collect(),
    }
}

fn print_table(columns: &[Column], wanted: &[&Work]) {
    let row = |name: &str, cell: &dyn Fn(&Column) -> String| {
        let cells: String = columns.iter().map(|column| format!("{:>28}", cell(column))).collect();
        println!("{name:<26}{cells}");
    };
    row("ms (copy) first call", &|column| format!("{} {}", column.runtime, column.precision));
    row("elements", &|column| column.setting.elements.to_string());
    row("updates into slots", &|column| {
        format!("{} into {}", column.setting.updates, column.setting.slots)
    });
    row("copy", &|column| format!("{:.0} GB/s", column.copy_gb_per_s));
    for (at, work) in wanted.iter().enumerate() {
        row(work.name, &|column| {
            let Measurement { ms, first_ms, share_of_copy, .. } = column.results[at];
            format!("{ms:.3} ({:>3.0}%) {first_ms:>5.0}", 100.0 * share_of_copy)
        });
    }
}
