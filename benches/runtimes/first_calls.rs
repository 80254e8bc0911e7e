//! Timing first calls, each in a process of its own, without and with the caches on disk.

use std::env::current_exe;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::work::Work;

/// Where CubeCL, outside a Cargo project, and the drivers keep what they have compiled.
const CACHES: [&str; 3] = ["XDG_CACHE_HOME", "CUDA_CACHE_PATH", "__GL_SHADER_DISK_CACHE_PATH"];

/// Prints a row for each work. The `arguments` choose the runtime and the sizes.
pub fn print(wanted: &[&Work], arguments: &[String]) -> Result<()> {
    println!("{:<26}{:>12}{:>12}", "first call, ms", "first run", "second run");
    for work in wanted {
        let folder = tempfile::tempdir()?;
        let run = || -> Result<f64> {
            let mut command = Command::new(current_exe()?);
            command.args(["--once", work.name]).args(arguments).current_dir(&folder);
            let output = command
                .envs(CACHES.map(|name| (name, folder.path())))
                .stderr(Stdio::inherit())
                .output()?;
            ensure!(output.status.success(), "{} failed", work.name);
            String::from_utf8(output.stdout)?.trim().parse().context("the time is no number")
        };
        println!("{:<26}{:>12.0}{:>12.0}", work.name, run()?, run()?);
    }
    Ok(())
}
