//! The regimes of factorisations. An algorithm chooses among them for each of its parts.

use argand_ops::plan::LinalgStrategy::{Chunks, Cooperative, Registers, SharedMemory};
use argand_ops::plan::linalg::{Regimes, UNIFORM_BYTES};
use burn_core::tensor::DType;

use super::Table;
use super::rules::LINALG;

/// So many iterations take a unit less than the second or two after which a driver may reset its GPU.
const WATCHDOG: usize = 1 << 21;

impl Table {
    pub(crate) fn regimes(&self, dtype: DType) -> Regimes {
        let has = |strategy| self.rows(&LINALG, dtype.into()).any(|row| row.strategy == strategy);
        let client = self.client.as_ref().filter(|_| has(Cooperative));
        let multiprocessors =
            client.and_then(|client| client.properties().hardware.num_streaming_multiprocessors);
        let checks_uniformity = self.may_be_browser();
        let shared_bytes =
            self.profile.shared_bytes - usize::from(checks_uniformity) * UNIFORM_BYTES;
        Regimes {
            multiprocessors: multiprocessors.unwrap_or(0) as usize,
            has_registers: has(Registers),
            shared_cells: has(SharedMemory).then(|| shared_bytes / (2 * dtype.size())),
            units: if has(Chunks) { 1 } else { 1 << self.profile.max_units.ilog2() },
            has_planes: self.profile.plane.is_some(),
            checks_uniformity,
            loop_limit: match (has(Chunks), self.profile.cuts_loops) {
                (true, _) => usize::MAX,
                (false, true) => u16::MAX.into(),
                (false, false) => WATCHDOG,
            },
        }
    }
}
