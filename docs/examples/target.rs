//! The options that choose where an example runs, and in which precision.

use anyhow::{Result, ensure};
use burn::tensor::{DType, Device};
use burn_argand::DispatchTable;

use crate::devices::Runtime;

#[derive(clap::Args)]
pub struct Target {
    /// Compute in f64
    #[arg(long)]
    double: bool,
    /// Where to run [default: a real GPU if there is one, else the CPU]
    #[arg(long)]
    device: Option<Runtime>,
}

impl Target {
    pub fn open(&self) -> Result<(Runtime, Device, DType)> {
        let (runtime, device) = Runtime::open_all(self.device.as_slice())?.remove(0);
        let dtype = if self.double { DType::F64 } else { DType::F32 };
        ensure!(DispatchTable::of(&device)?.supports(dtype.into()), "{runtime} has no f64 here");
        Ok((runtime, device, dtype))
    }
}
