//! Every test of the public API, on each device and in each precision that it has.
//!
//! The devices are all that are built in and present. `ARGAND_DEVICES`, such as `cpu,wgpu`, names
//! them instead, and one that is missing then fails the run. With `ARGAND_REMOTE` set, the tests reach
//! each device through a server on loopback. With `ARGAND_BASELINE` set, wgpu has only what a browser promises.

mod alone;
#[path = "../../docs/examples/audio/mod.rs"]
mod audio;
mod awaiting;
mod baseline;
#[path = "../../docs/examples/canvas.rs"]
mod canvas;
mod capture;
#[cfg(feature = "remote")]
mod data_parallel;
#[path = "../../docs/examples/devices.rs"]
mod devices;
mod empty;
mod fft;
mod files;
mod flex;
mod fold;
mod fourier_operator;
mod index;
mod kernel;
mod launches;
mod layers;
mod linalg;
mod link_prediction;
mod map;
mod matmul;
#[path = "../../docs/examples/accuracy/measure/mod.rs"]
mod measure;
mod memory;
mod methods;
mod misuse;
mod modules;
mod nufft;
mod random;
mod reference;
#[cfg(feature = "remote")]
mod remote;
mod shape;
mod site;
mod sort;
mod tensors;
mod threads;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use burn::tensor::DType;
use burn_argand::DispatchTable;
use clap::ValueEnum;
use libtest_mimic::{Arguments, Trial};

use devices::Runtime;
use site::Site;

/// The tests of one device in one precision.
pub struct Tests {
    site: Site,
    is_software: bool,
    trials: Vec<Trial>,
}

impl Tests {
    fn add(&mut self, name: &str, test: impl FnOnce(&Site) + Send + 'static) {
        self.add_or_ignore(false, name, test);
    }

    /// A test that mostly `repeats` others costs CubeCL's software devices too much compiling, so
    /// only Flex and real GPUs run it unasked.
    fn add_thorough(
        &mut self,
        repeats: bool,
        name: &str,
        test: impl FnOnce(&Site) + Send + 'static,
    ) {
        self.add_or_ignore(repeats && self.is_software, name, test);
    }

    /// An ignored test is counted in the report, and `--ignored` runs it.
    fn add_or_ignore(
        &mut self,
        ignore: bool,
        name: &str,
        test: impl FnOnce(&Site) + Send + 'static,
    ) {
        let site = self.site.clone();
        let name = format!("{}::{}::{name}", site.runtime, site.dtype.name());
        let trial = Trial::test(name, move || {
            test(&site);
            Ok(())
        });
        self.trials.push(trial.with_ignored_flag(ignore));
    }
}

/// Adds functions to the tests under their own names.
#[macro_export]
macro_rules! add {
    ($tests:expr, $($test:ident),+ $(,)?) => {{
        let module = module_path!().trim_start_matches("suite::");
        $($tests.add(&format!("{module}::{}", stringify!($test)), $test);)+
    }};
}

fn trials_of(site: Site, vectors: Option<&Path>) -> Vec<Trial> {
    let is_software = site.runtime != Runtime::Flex && !site.has_gpu();
    let mut tests = Tests { site, is_software, trials: Vec::new() };
    if !tests.site.table.supports(tests.site.dtype.into()) {
        misuse::add_refusal(&mut tests);
        return tests.trials;
    }
    let modules = [
        awaiting::add,
        empty::add,
        fft::add,
        files::add,
        fold::add,
        fourier_operator::add,
        index::add,
        layers::add,
        linalg::add,
        link_prediction::add,
        map::add,
        matmul::add,
        misuse::add,
        modules::add,
        nufft::add,
        random::add,
        methods::add,
        shape::add,
        sort::add,
        tensors::add,
        threads::add,
    ];
    // These launch kernels of their own, start servers, or measure this process.
    let local = [
        capture::add,
        #[cfg(feature = "remote")]
        data_parallel::add,
        #[cfg(feature = "remote")]
        remote::add,
        flex::add,
        kernel::add,
        launches::add,
        memory::add,
    ];
    modules.iter().for_each(|add| add(&mut tests));
    local.iter().filter(|_| !is_remote()).for_each(|add| add(&mut tests));
    if let Some(folder) = vectors {
        map::vectors::add(&mut tests, folder);
        linalg::add_outside(&mut tests, folder);
        nufft::add_outside(&mut tests, &folder.with_file_name("mri"));
        if (tests.site.runtime, tests.site.dtype) == (Runtime::Flex, DType::F32) {
            files::foreign::add_outside(&mut tests, &folder.with_file_name("formats"));
        }
    }
    tests.trials
}

fn is_remote() -> bool {
    env::var_os("ARGAND_REMOTE").is_some()
}

fn wanted() -> Result<Vec<Runtime>> {
    let names = env::var("ARGAND_DEVICES").unwrap_or_default();
    let parse =
        |name| Runtime::from_str(name, true).map_err(|cause| anyhow!("ARGAND_DEVICES: {cause}"));
    names.split_terminator(',').map(str::trim).map(parse).collect()
}

fn main() -> Result<ExitCode> {
    let mut arguments = Arguments::from_args();
    misuse::quieten_expected_panics();

    let vectors = map::vectors::find()?;
    let mut opened = Runtime::open_all(&wanted()?)?;
    if env::var_os("ARGAND_BASELINE").is_some() {
        let wgpu = opened.iter_mut().find(|(runtime, _)| *runtime == Runtime::Wgpu);
        wgpu.context("ARGAND_BASELINE needs wgpu among the devices")?.1 = baseline::open()?;
    }
    anyhow::ensure!(
        cfg!(feature = "remote") || !is_remote(),
        "ARGAND_REMOTE needs `--features remote`"
    );
    #[cfg(feature = "remote")]
    if is_remote() {
        opened.iter_mut().for_each(|(_, device)| *device = remote::Server::of(device).connect());
    }
    let (mut trials, mut coverage) = (Vec::new(), String::new());
    for (runtime, device) in &opened {
        let table = DispatchTable::of(device)?;
        let (mut precisions, mut own) = (Vec::new(), Vec::new());
        for dtype in [DType::F16, DType::BF16, DType::F32, DType::F64] {
            precisions.extend(table.supports(dtype.into()).then(|| dtype.name()));
            own.extend(trials_of(
                Site { runtime: *runtime, device: device.clone(), dtype, table },
                vectors.as_deref(),
            ));
        }
        trials.extend(own.into_iter().enumerate());
        coverage += &format!("covered {runtime} ({}): {}\n", table.name(), precisions.join(", "));
    }
    for runtime in Runtime::value_variants() {
        if opened.iter().all(|(opened, _)| opened != runtime) {
            let cause = runtime.open().err().map_or("not asked for".into(), |why| why.to_string());
            coverage += &format!("did not cover {runtime} ({cause})\n");
        }
    }
    coverage += match vectors {
        Some(_) => "covered the outside test vectors\n",
        None => "left out the outside test vectors (set ARGAND_VECTORS to their folder)\n",
    };

    // A device compiles its kernels on one thread, so the devices take turns to keep cores busy.
    // Each remote session leaves a thread that polls for good, so the tests with servers come last.
    let serves =
        |trial: &Trial| ["::remote::", "::data_parallel::"].map(|part| trial.name().contains(part));
    trials.sort_by_key(|(turn, trial)| (serves(trial), *turn));
    // More threads than cores would only slow the CPU runtime, whose barriers spin.
    let per_device = (std::thread::available_parallelism()?.get() / 2).clamp(1, 2);
    arguments.test_threads.get_or_insert(per_device * opened.len());
    let conclusion =
        libtest_mimic::run(&arguments, trials.into_iter().map(|(_, trial)| trial).collect());
    // A device that is still compiling would use LLVM while the process takes it down.
    opened.iter().try_for_each(|(_, device)| device.sync())?;
    if !arguments.list {
        let fusion = if cfg!(feature = "fusion") { "on" } else { "off" };
        println!("{coverage}Burn's fusion was {fusion}");
    }
    Ok(conclusion.exit_code())
}
