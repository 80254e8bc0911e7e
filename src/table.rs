//! What users may ask of a device's dispatch table.

use core::fmt::{self, Display, Formatter};

use argand_backends::table::Table;
use burn_core::tensor::{Device, FloatDType};

use crate::{Atomics, Error, Strategy, Update};

/// How one device runs each primitive. Print it to see the rows, which any release may change.
#[derive(Clone, Copy, Debug)]
pub struct DispatchTable(&'static Table);

impl DispatchTable {
    /// The table of `device`, which for a remote one is that of the server's. It is an error if this
    /// build lacks the device's backend, or if the server does not answer.
    pub fn of(device: &Device) -> Result<Self, Error> {
        Table::of(device).map(Self)
    }

    /// The device and what compiles its kernels, as errors name them.
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// Whether the device has complex tensors with parts of this precision.
    pub fn supports(&self, precision: FloatDType) -> bool {
        self.0.supports(precision)
    }

    /// The strategies that a scatter may use, and be told to use, the preferred one first.
    pub fn scatter_strategies(&self, update: Update, precision: FloatDType) -> Vec<Strategy> {
        self.0.scatter_strategies(update, precision)
    }

    /// The strategies that a product may use, and be told to use. Each takes any shape.
    pub fn matmul_strategies(&self, precision: FloatDType) -> Vec<Strategy> {
        self.0.matmul_strategies(precision)
    }

    /// Which atomics a kernel of your own may use on the device.
    pub fn atomics(&self, precision: FloatDType) -> Atomics {
        self.0.atomics(precision)
    }

    /// The most bytes that one tensor may take on the device.
    pub fn max_bytes(&self) -> usize {
        self.0.max_bytes()
    }
}

impl Display for DispatchTable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
