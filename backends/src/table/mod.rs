//! Which strategy a device uses for each primitive, precision and size.

mod display;
mod profile;
mod rules;

use std::sync::{PoisonError, RwLock};

use argand_ops::kernels::MAX_SORTED;
use burn_core::backend::DispatchDevice;
use burn_core::tensor::{DType, Device, FloatDType};
use serde::{Deserialize, Serialize};

use crate::{Error, Update};
use profile::{Profile, Runtime};

/// The most tensors that one fused expression reads, on any device.
pub const MAX_INPUTS: usize = 8;

/// A way to run a primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Strategy {
    /// One short vector for each unit of a GPU.
    Vectors,
    /// One contiguous chunk for each core of a CPU.
    Chunks,
    /// A loop on the host.
    HostLoop,
    /// A native float atomic add on each part.
    AtomicParts,
    /// A compare-and-swap loop, or an exchange, on the word that holds both parts.
    AtomicWord,
    /// A stable sort by slot on the device, then a scan of each slot's updates. It needs no
    /// atomics, and gives the same bits on every run.
    SortedSegments,
}

/// Which of the atomics in `burn_argand::kernel` lose no update, on one device in one precision.
///
/// This is narrower than what the device advertises. CubeCL's WGSL cannot tell a spurious failure
/// of a CAS from a success, and Mesa's software driver gives wrong totals through SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Atomics {
    /// `atomic_add`, `atomic_mul`, `atomic_max`, `atomic_min` and `atomic_exchange`.
    pub word: bool,
    /// `atomic_add_parts`.
    pub add_parts: bool,
}

/// What a row is for. Each of the last four is a scatter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    Map,
    Gather,
    Assign,
    Add,
    Mul,
    MaxMin,
}

impl From<Update> for Primitive {
    fn from(update: Update) -> Self {
        match update {
            Update::Assign => Self::Assign,
            Update::Add => Self::Add,
            Update::Mul => Self::Mul,
            Update::Max(_) | Update::Min(_) => Self::MaxMin,
        }
    }
}

#[derive(Clone, Debug)]
struct Row {
    primitive: Primitive,
    precisions: Vec<FloatDType>,
    max_load: Option<usize>,
    strategy: Strategy,
}

/// How one device runs each primitive. Print it to see the rows.
#[derive(Clone, Debug)]
pub struct DispatchTable {
    profile: Profile,
    rows: Vec<Row>,
}

impl DispatchTable {
    /// The table of `device`. It is an error if this build lacks the device's backend.
    pub fn of(device: &Device) -> Result<&'static Self, Error> {
        Self::of_dispatch(&device.as_dispatch().clone().inner())
    }

    /// The device and what compiles its kernels, as errors name them.
    pub fn name(&self) -> &str {
        &self.profile.name
    }

    /// Whether the device has complex tensors with parts of this precision.
    pub fn supports(&self, precision: FloatDType) -> bool {
        self.profile.precisions.contains(&precision)
    }

    /// The strategies that a scatter may use, and be told to use, the preferred one first.
    pub fn strategies(&self, update: Update, precision: FloatDType) -> Vec<Strategy> {
        self.rows_for(update.into(), precision).map(|row| row.strategy).collect()
    }

    /// Which atomics a kernel of your own may use on the device.
    pub fn atomics(&self, precision: FloatDType) -> Atomics {
        self.profile.atomics(precision)
    }

    pub(crate) fn of_dispatch(device: &DispatchDevice) -> Result<&'static Self, Error> {
        static TABLES: RwLock<Vec<(DispatchDevice, &DispatchTable)>> = RwLock::new(Vec::new());

        let tables = TABLES.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, table)) = tables.iter().find(|(known, _)| known == device) {
            return Ok(table);
        }
        // Opening a device waits for its thread, which may itself want a table.
        drop(tables);
        let profile = Profile::of(device)
            .ok_or_else(|| Error::UnsupportedBackend { device: format!("{device:?}") })?;
        let table = Box::leak(Box::new(Self::new(profile)));
        TABLES.write().unwrap_or_else(PoisonError::into_inner).push((device.clone(), table));
        Ok(table)
    }

    /// The strategy of a primitive that has one row.
    #[cfg(feature = "cube")]
    pub(crate) fn strategy(&self, primitive: Primitive, precision: FloatDType) -> Strategy {
        let mut rows = self.rows_for(primitive, precision);
        rows.next().expect("the caller checked the precision").strategy
    }

    fn new(profile: Profile) -> Self {
        let can = |strategy, precision| match strategy {
            Strategy::AtomicParts => profile.atomics(precision).add_parts,
            Strategy::AtomicWord => profile.atomics(precision).word,
            _ => profile.precisions.contains(&precision),
        };
        let mut rows = Vec::new();
        for rule in rules::rules(profile.runtime) {
            let mut precisions = rule.precisions.to_vec();
            precisions.retain(|&precision| can(rule.strategy, precision));
            rows.extend(rule.primitives.iter().map(|&primitive| Row {
                primitive,
                precisions: precisions.clone(),
                max_load: rule.max_load,
                strategy: rule.strategy,
            }));
        }
        rows.retain(|row| !row.precisions.is_empty());
        rows.sort_by_key(|row| row.primitive as u8);
        Self { profile, rows }
    }

    fn rows_for(&self, primitive: Primitive, precision: FloatDType) -> impl Iterator<Item = &Row> {
        self.rows
            .iter()
            .filter(move |row| row.primitive == primitive && row.precisions.contains(&precision))
    }
}

/// What `burn-argand` asks before it launches.
#[doc(hidden)]
impl DispatchTable {
    /// The precision of parts of `dtype`, if the device has them.
    pub fn precision(&self, op: &'static str, dtype: DType) -> Result<FloatDType, Error> {
        let found =
            self.profile.precisions.iter().find(|&&precision| DType::from(precision) == dtype);
        found.copied().ok_or_else(|| Error::UnsupportedPrecision {
            op,
            precision: dtype,
            device: self.profile.name.clone(),
            remedy: self.profile.remedy(dtype),
        })
    }

    /// The most tensors that an expression may read, so that its backward kernel, which binds
    /// them, their gradients and the output's gradient, fits the device.
    pub fn max_inputs(&self) -> usize {
        ((self.profile.bindings - 1) / 2).clamp(3, MAX_INPUTS)
    }

    /// The strategy for `updates` into `slots`, or the `forced` one if the device has that row.
    pub fn scatter_strategy(
        &self,
        op: &'static str,
        (update, precision): (Update, FloatDType),
        (updates, slots): (usize, usize),
        forced: Option<Strategy>,
    ) -> Result<Strategy, Error> {
        let fits = |row: &&Row| match forced {
            Some(strategy) => row.strategy == strategy,
            None => row.max_load.is_none_or(|load| updates <= slots.saturating_mul(load)),
        };
        let Some(row) = self.rows_for(update.into(), precision).find(fits) else {
            return Err(Error::UnsupportedStrategy {
                op,
                strategy: forced.unwrap_or(Strategy::SortedSegments),
                precision: precision.into(),
                device: self.profile.name.clone(),
            });
        };
        let size = updates.max(slots);
        if row.strategy == Strategy::SortedSegments && size > MAX_SORTED {
            return Err(Error::TooLarge { op, strategy: row.strategy, size, limit: MAX_SORTED });
        }
        Ok(row.strategy)
    }
}

#[cfg(test)]
mod tests;
