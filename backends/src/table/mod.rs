//! Which strategy a device uses for each primitive, precision and size.

mod display;
mod fft;
mod matmul;
mod profile;
mod rules;

use std::sync::{PoisonError, RwLock};

use argand_ops::kernels::index::{LINK, MAX_SORTED};
use burn_core::backend::DispatchDevice;
use burn_core::tensor::{DType, Device, FloatDType};
use cubecl::client::Client;
use serde::{Deserialize, Serialize};

use crate::{Choice, Error, Update, wide};
use profile::Runtime;
use rules::{LOAD, ROOM, Rule, Size, hot_load, is_crowded, rules};

pub(crate) use profile::Profile;

/// The most tensors that one fused expression reads, on any device.
pub(crate) const MAX_INPUTS: usize = 8;

/// The most that an expression reads if it is evaluated in stages.
pub const MAX_STAGED_INPUTS: usize = 28;

/// The most axes of a tensor, which is CubeCL's limit.
pub const MAX_RANK: usize = 8;

/// A way to run a primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Strategy {
    /// One short vector for each unit of a GPU.
    Vectors,
    /// [`Self::Vectors`], and the units of a cube join or exchange their results in shared memory.
    Teams,
    /// [`Self::Teams`], and in a long scan each cube waits for the totals of those before it.
    LookBack,
    /// One contiguous chunk for each core of a CPU.
    Chunks,
    /// A loop on the host.
    HostLoop,
    /// A native float atomic add on each part.
    AtomicParts,
    /// A compare-and-swap loop, or an exchange, on the word that holds both parts.
    AtomicWord,
    /// Atomics on as many copies of the slots as keep collisions rare, which are then reduced.
    AtomicCopies,
    /// An atomic exchange links the updates of each slot into a list, which one unit then folds.
    LinkedLists,
    /// Each core of a CPU updates a copy of the slots of its own, and the copies are then reduced.
    CoreCopies,
    /// A stable sort by slot on the device, after which each slot's updates are adjacent.
    SortedSegments,
    /// Each unit reads the terms of a few results of a product, and adds them up in its registers.
    Registers,
    /// The units of a cube share the terms of a tile of results, in shared memory.
    Tiles,
    /// NVIDIA's tensor cores multiply scaled `f16` halves of the factors. [`Self::Tiles`] repeats
    /// the results for which those may have had too little range.
    TensorCores,
    /// Each core of a CPU packs panels of the factors for its vectors.
    Panels,
}

impl Strategy {
    /// Whether it gives the same bits on every run on one machine.
    pub fn is_deterministic(self) -> bool {
        !matches!(
            self,
            Self::AtomicParts | Self::AtomicWord | Self::AtomicCopies | Self::LinkedLists
        )
    }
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

/// What a row is for. A fold is a reduction or a scan, and each of the last four is a scatter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    Map,
    Gather,
    Fold,
    Fft,
    Matmul,
    Solve,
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
    size: Size,
    strategy: Strategy,
}

/// How one device runs each primitive.
pub struct Table {
    profile: Profile,
    rows: Vec<Row>,
    /// Of a local CubeCL device.
    client: Option<Client>,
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

    /// The strategies of the rows for a scatter, in order.
    pub fn strategies(&self, update: Update, precision: FloatDType) -> Vec<Strategy> {
        self.rows_for(update.into(), precision).map(|row| row.strategy).collect()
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
        self.client.as_ref().is_some_and(Client::is_capturing)
    }

    /// Whether its ops run on rayon's threads before they return, and not in a queue.
    pub fn runs_on_host(&self) -> bool {
        self.profile.runtime == Runtime::Flex
    }

    /// The size of the planes whose units may work together.
    #[cfg(feature = "cube")]
    pub(crate) fn plane(&self) -> Option<u32> {
        self.profile.plane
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
        let table = Self::new(Profile::of(device)?);
        let client = match device {
            #[cfg(feature = "cube")]
            DispatchDevice::Cube(device) => Some(device.client()),
            _ => None,
        };
        let table = Box::leak(Box::new(Self { client, ..table }));
        TABLES.write().unwrap_or_else(PoisonError::into_inner).push((device.clone(), table));
        Ok(table)
    }

    /// The preferred strategy of a primitive.
    pub(crate) fn strategy(&self, primitive: Primitive, precision: FloatDType) -> Strategy {
        let mut rows = self.rows_for(primitive, precision);
        rows.next().expect("the caller checked the precision").strategy
    }

    fn new(profile: Profile) -> Self {
        let can = |strategy, primitive, precision: FloatDType| {
            // Half precision accumulates in `f32`.
            let widened = profile.atomics(wide(precision.into()).into());
            profile.precisions.contains(&precision)
                && match strategy {
                    Strategy::Teams | Strategy::Tiles => profile.has_teams(),
                    Strategy::TensorCores => profile.has_tensor_cores,
                    Strategy::LookBack => profile.looks_back(),
                    Strategy::AtomicParts => profile.atomics(precision).add_parts,
                    Strategy::AtomicWord
                        if matches!(primitive, Primitive::Add | Primitive::Mul) =>
                    {
                        widened.word
                    }
                    Strategy::AtomicWord => profile.atomics(precision).word,
                    Strategy::AtomicCopies if primitive == Primitive::Add => widened.add_parts,
                    Strategy::AtomicCopies => widened.word,
                    Strategy::LinkedLists => profile.has_atomics(),
                    _ => true,
                }
        };
        let mut rows = Vec::new();
        for &Rule { primitives, precisions, size, strategy } in rules(profile.runtime) {
            rows.extend(primitives.iter().map(|&primitive| {
                let mut precisions = precisions.to_vec();
                precisions.retain(|&precision| can(strategy, primitive, precision));
                Row { primitive, precisions, size, strategy }
            }));
        }
        rows.retain(|row| !row.precisions.is_empty());
        rows.sort_by_key(|row| row.primitive as u8);
        Self { profile, rows, client: None }
    }

    fn lacks(&self, op: &'static str, strategy: Strategy, precision: FloatDType) -> Error {
        let device = self.profile.name.clone();
        Error::UnsupportedStrategy { op, strategy, precision: precision.into(), device }
    }

    fn rows_for(&self, primitive: Primitive, precision: FloatDType) -> impl Iterator<Item = &Row> {
        self.rows
            .iter()
            .filter(move |row| row.primitive == primitive && row.precisions.contains(&precision))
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

    /// Refuses a tensor that the device cannot hold, of which an element takes so many `bytes`.
    pub fn check_size(&self, op: &'static str, shape: &[usize], bytes: usize) -> Result<(), Error> {
        let size = shape.iter().fold(bytes, |size, &len| size.saturating_mul(len));
        if size <= self.max_bytes() {
            return Ok(());
        }
        let device = self.profile.name.clone();
        Err(Error::BufferTooSmall { op, shape: shape.to_vec(), device, limit: self.max_bytes() })
    }

    /// The most tensors that an expression may read, so that its backward kernel fits the device.
    /// That binds them, their gradients, the output's gradient, and for a fold two more.
    pub fn max_inputs(&self, is_folded: bool) -> usize {
        ((self.profile.bindings - 1) / 2).clamp(3, MAX_INPUTS) - usize::from(is_folded)
    }

    /// Whether a scatter that must be deterministic sorts its indices.
    pub fn sorts(&self) -> bool {
        let mut rows = self.rows_for(Primitive::Add, FloatDType::F32).map(|row| row.strategy);
        rows.find(|strategy| strategy.is_deterministic()) == Some(Strategy::SortedSegments)
    }

    /// Whether the fastest scatter links lists, which only a check of the indices can show to be short.
    pub fn links(&self, op: (Update, FloatDType), sizes: (usize, usize)) -> bool {
        self.scatter_strategy("scatter", op, sizes, Choice::Fastest) == Ok(Strategy::LinkedLists)
    }

    /// How many updates may share a slot before sorting them is quicker: with a typical update, or
    /// with any if the scatter [links](Self::links) them.
    pub fn collision_limit(&self, op: (Update, FloatDType), sizes: (usize, usize)) -> f64 {
        let [fastest, steady] = [Choice::Fastest, Choice::Deterministic]
            .map(|choice| self.scatter_strategy("scatter", op, sizes, choice));
        match (fastest, steady) {
            (Ok(atomic), Ok(sorted)) if atomic != sorted => {
                let copies = self.copies(atomic, op.0, sizes);
                (hot_load(atomic, op.0.into(), sizes.0) * copies) as f64
            }
            _ => f64::INFINITY,
        }
    }

    /// How many copies of the slots `strategy` spreads the updates over.
    pub(crate) fn copies(
        &self,
        strategy: Strategy,
        update: Update,
        sizes: (usize, usize),
    ) -> usize {
        let (updates, slots) = (sizes.0, sizes.1.max(1));
        let wanted = match (strategy, update) {
            (Strategy::AtomicCopies | Strategy::LinkedLists, _) => ROOM / slots,
            // Spare copies keep two cores from sharing a cache line.
            (Strategy::CoreCopies, Update::Add | Update::Mul) => {
                self.profile.max_units * 16usize.div_ceil(slots)
            }
            _ => 1,
        };
        wanted.min(updates / slots / LOAD).max(1)
    }

    /// The strategy for `updates` into `slots`.
    pub fn scatter_strategy(
        &self,
        op: &'static str,
        (update, precision): (Update, FloatDType),
        (updates, slots): (usize, usize),
        choice: Choice,
    ) -> Result<Strategy, Error> {
        let link = LINK * wide(precision.into()).size();
        let most_links = MAX_SORTED.min(self.max_bytes() / link);
        let fits = |row: &&Row| match choice {
            Choice::Fastest if row.strategy == Strategy::LinkedLists => {
                updates.max(slots) <= most_links
            }
            Choice::Fastest => !(row.size == Size::Uncrowded && is_crowded(updates, slots)),
            Choice::Deterministic => row.strategy.is_deterministic(),
            Choice::Forced(strategy) => row.strategy == strategy,
        };
        let Some(row) = self.rows_for(update.into(), precision).find(fits) else {
            let Choice::Forced(strategy) = choice else {
                unreachable!("every update has a deterministic row for any size");
            };
            return Err(self.lacks(op, strategy, precision));
        };
        // A sort's entry takes eight bytes, and so does a slot in which half precision accumulates.
        let limit = match row.strategy {
            Strategy::SortedSegments => MAX_SORTED.min(self.max_bytes() / 8),
            Strategy::AtomicCopies | Strategy::CoreCopies => self.max_bytes() / 8,
            Strategy::AtomicWord if matches!(update, Update::Add | Update::Mul) => {
                self.max_bytes() / 8
            }
            Strategy::LinkedLists => most_links,
            _ => usize::MAX,
        };
        let size = updates.max(slots);
        if size > limit {
            return Err(Error::TooLarge { op, strategy: row.strategy, size, limit });
        }
        Ok(row.strategy)
    }
}

#[cfg(test)]
mod tests;
