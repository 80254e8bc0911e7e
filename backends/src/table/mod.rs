//! Which strategy a device uses for each primitive, precision and size.

mod display;
#[cfg(feature = "flex")]
pub(crate) mod host_memory;
#[cfg(feature = "cube")]
mod linalg;
mod matmul;
mod profile;
#[cfg(feature = "remote")]
mod remote;
pub(crate) mod rules;
mod scatter;

pub use profile::Atomics;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{PoisonError, RwLock};

use argand_ops::plan::FftStrategy;
use argand_ops::plan::fft::LineMemory;
use burn_core::backend::DispatchDevice;
use burn_core::tensor::{DType, Device, FloatDType};
use cubecl::client::Client;

use self::profile::{Profile, Runtime};
use self::rules::{FFT, Rule, Rules};
use crate::{Error, Strategy, wide};

/// The most tensors that one fused expression reads, on any device.
const MAX_INPUTS: usize = 8;

/// The most axes of a tensor, which is CubeCL's limit.
pub const MAX_RANK: usize = 8;

/// How one device runs each primitive.
pub struct Table {
    profile: Profile,

    /// Of a local CubeCL device.
    client: Option<Client>,
    has_captured: AtomicBool,
}

impl Table {
    /// The table of `device`, which is made once.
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

    /// Which atomics lose no update.
    pub fn atomics(&self, precision: FloatDType) -> Atomics {
        self.profile.atomics(precision)
    }

    /// The size of the device's largest buffer.
    pub fn max_bytes(&self) -> usize {
        self.profile.max_bytes
    }

    /// Whether this thread is inside Burn's `capture` on the device, which records launches to replay.
    pub fn is_capturing(&self) -> bool {
        let is_capturing = self.client.as_ref().is_some_and(Client::is_capturing);
        if is_capturing {
            self.has_captured.store(true, Ordering::Relaxed);
        }
        is_capturing
    }

    /// Whether [`Self::is_capturing`] has ever held, so that a graph may write over tensors that others hold.
    pub fn has_captured(&self) -> bool {
        self.is_capturing() || self.has_captured.load(Ordering::Relaxed)
    }

    /// Whether its ops run on rayon's threads before they return, and not in a queue.
    pub fn runs_on_host(&self) -> bool {
        self.profile.runtime == Runtime::Flex
    }

    /// Whether a thread may block until the device is done. In a browser, the GPU answers only once the
    /// program has returned to the event loop.
    pub fn can_wait(&self) -> bool {
        !cfg!(target_family = "wasm") || self.runs_on_host()
    }

    /// The size of the planes whose units may work together.
    #[cfg(feature = "cube")]
    pub(crate) fn plane(&self) -> Option<u32> {
        self.profile.plane
    }

    /// Whether it gets the kernels that a browser does. Native drivers get them too, so that the tests run
    /// them, except NVIDIA's, which no browser shows.
    #[cfg(feature = "cube")]
    pub(crate) fn may_be_browser(&self) -> bool {
        self.profile.runtime == Runtime::Wgsl && !self.profile.is_nvidia
    }

    #[cfg(feature = "remote")]
    pub(crate) fn profile(&self) -> &Profile {
        &self.profile
    }

    pub(crate) fn of_dispatch(device: &DispatchDevice) -> Result<&'static Self, Error> {
        static TABLES: RwLock<Vec<(DispatchDevice, &Table)>> = RwLock::new(Vec::new());

        let tables = TABLES.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, table)) = tables.iter().find(|(known, _)| known == device) {
            return Ok(table);
        }
        // Opening a device waits for its thread, which may itself want a table.
        drop(tables);
        let profile = Profile::of(device)?;
        let client = match device {
            #[cfg(feature = "cube")]
            DispatchDevice::Cube(device) => Some(device.client()),
            _ => None,
        };
        let table =
            Box::leak(Box::new(Self { profile, client, has_captured: AtomicBool::new(false) }));
        TABLES.write().unwrap_or_else(PoisonError::into_inner).push((device.clone(), table));
        Ok(table)
    }

    /// The first of the `rules` that the device has, or `None` on Flex.
    pub(crate) fn preferred<S: Copy>(&self, rules: &Rules<S>, precision: FloatDType) -> Option<S> {
        self.rows(rules, precision).next().map(|row| row.strategy)
    }

    /// Where the device's FFT kernels hold a line. Flex has none.
    pub(crate) fn memory(&self, dtype: DType) -> Option<LineMemory> {
        self.preferred(&FFT, dtype.into()).map(|strategy| match strategy {
            FftStrategy::SharedMemory => {
                LineMemory::shared(self.profile.shared_bytes, 2 * wide(dtype).size())
            }
            FftStrategy::Registers => LineMemory::Registers,
            FftStrategy::Chunks => LineMemory::Cache,
        })
    }

    /// How a non-uniform FFT spreads its points.
    #[cfg(feature = "cube")]
    pub(crate) fn spread_strategy(
        &self,
        dtype: DType,
        is_deterministic: bool,
    ) -> argand_ops::plan::SpreadStrategy {
        let mut rows = self.rows(&rules::SPREAD, dtype.into()).map(|row| row.strategy);
        rows.find(|&strategy| !is_deterministic || Strategy::from(strategy).is_deterministic())
            .expect("the last row needs nothing")
    }

    /// The shared memory of a cube, or zero if its units cannot cooperate.
    #[cfg(feature = "cube")]
    pub(crate) fn shared_bytes(&self) -> usize {
        if self.profile.has(profile::Feature::Cooperation, FloatDType::F32) {
            self.profile.shared_bytes
        } else {
            0
        }
    }

    /// Refuses a `forced` strategy that has no row.
    fn check_forced<S: Copy + Into<Strategy>>(
        &self,
        op: &'static str,
        rules: &Rules<S>,
        precision: FloatDType,
        forced: Option<Strategy>,
    ) -> Result<(), Error> {
        let missing = forced.filter(|forced| !self.strategies(rules, precision).contains(forced));
        let Some(strategy) = missing else { return Ok(()) };
        let device = self.profile.name.clone();
        Err(Error::UnsupportedStrategy { op, strategy, precision: precision.into(), device })
    }

    fn rules<S>(&self, rules: &Rules<S>) -> &'static [Rule<S>] {
        match self.profile.runtime {
            Runtime::Cuda | Runtime::Spirv | Runtime::Wgsl | Runtime::OtherGpu => rules.gpu,
            Runtime::Cpu => rules.cpu,
            Runtime::Flex => &[],
        }
    }

    fn allows<S>(&self, rule: &Rule<S>, precision: FloatDType) -> bool {
        self.supports(precision)
            && rule.precisions.contains(&precision)
            && self.profile.has(rule.needs, precision)
    }

    /// Those of the `rules` that the device can follow safely in this precision.
    fn rows<S>(
        &self,
        rules: &Rules<S>,
        precision: FloatDType,
    ) -> impl Iterator<Item = &'static Rule<S>> {
        self.rules(rules).iter().filter(move |rule| self.allows(rule, precision))
    }

    /// The distinct strategies of those rows, in order.
    fn strategies<S: Copy + Into<Strategy>>(
        &self,
        rules: &Rules<S>,
        precision: FloatDType,
    ) -> Vec<Strategy> {
        let mut strategies = Vec::from_iter(self.runs_on_host().then_some(Strategy::HostLoop));
        for strategy in self.rows(rules, precision).map(|row| row.strategy.into()) {
            if !strategies.contains(&strategy) {
                strategies.push(strategy);
            }
        }
        strategies
    }
}

/// What `burn-argand` asks before it launches.
impl Table {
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

    /// Refuses a tensor that the device cannot hold, of which an element takes this many `bytes`.
    pub fn check_size(&self, op: &'static str, shape: &[usize], bytes: usize) -> Result<(), Error> {
        let size = shape.iter().fold(bytes, |size, &len| size.saturating_mul(len));
        if size <= self.max_bytes() {
            return Ok(());
        }
        let device = self.profile.name.clone();
        Err(Error::BufferTooSmall { op, shape: shape.to_vec(), device, limit: self.max_bytes() })
    }

    /// The most rows of a matrix whose general eigenvalues are wanted. One step on a larger one would
    /// outlast Mesa's loops.
    pub fn max_eig_side(&self) -> usize {
        if self.profile.cuts_loops { 1024 } else { usize::MAX }
    }

    /// The most tensors that an expression may read, so that its backward kernel fits the device.
    /// That binds them, their gradients, the output's gradient, and for a fold two more.
    pub fn max_inputs(&self, is_folded: bool) -> usize {
        ((self.profile.bindings - 1) / 2).clamp(3, MAX_INPUTS) - usize::from(is_folded)
    }
}

#[cfg(test)]
mod tests;
