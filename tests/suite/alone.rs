//! Tests that need a process to themselves, and what they measure or limit there.

use std::env;
use std::process::Command;

use crate::Tests;
use crate::site::Site;

const IS_ALONE: &str = "ARGAND_IS_ALONE";

impl Tests {
    /// The test starts the suite again, with only itself to run.
    pub fn add_alone(&mut self, name: &'static str, test: fn(&Site)) {
        self.add(name, move |site| {
            if env::var_os(IS_ALONE).is_some() {
                return test(site);
            }
            let mut command = Command::new(env::current_exe().unwrap());
            command.env(IS_ALONE, "1").env("ARGAND_DEVICES", site.runtime.to_string());
            let name = format!("{}::{}::{name}", site.runtime, site.dtype.name());
            let output = command.args(["--exact", &name]).output().unwrap();
            let [report, errors] =
                [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
            assert!(output.status.success() && report.contains("1 passed"), "{report}{errors}");
        });
    }
}

/// A size from the kernel's account of this process, such as `VmHWM`, its peak of resident memory.
#[cfg(target_os = "linux")]
pub fn process_bytes(field: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    1024 * line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap()
}

/// Runs `work` with room for this many more `bytes`, as under `ulimit -v`.
#[cfg(target_os = "linux")]
pub fn with_room<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    let (_, hard) = rlimit::Resource::AS.get().unwrap();
    rlimit::Resource::AS.set((process_bytes("VmSize") + bytes) as u64, hard).unwrap();
    let result = work();
    rlimit::Resource::AS.set(hard, hard).unwrap();
    result
}
