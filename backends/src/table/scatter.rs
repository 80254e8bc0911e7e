//! Choosing the strategy of a scatter.

use argand_ops::kernels::index::{BUCKETED_SLOTS, CollisionSample, LINK, MAX_SORTED};
use argand_ops::plan::ScatterStrategy::{self, *};
use burn_core::tensor::FloatDType;

use super::Table;
use super::rules::{ADD, ASSIGN, MAX_MIN, MUL, Rule, Rules};
use crate::{Error, ScatterChoice, Strategy, Update, wide};

/// Copies of the slots are made until they have this many in all. That is more than a GPU has units
/// at work, and fits its cache.
const TOTAL_SLOTS: usize = 1 << 19;

/// A copy is made only for this many updates a slot, so copies take less memory than the values.
const UPDATES_PER_COPY: usize = 4;

/// Atomics on one slot run one after another. This many of them take as long as sorting all the
/// `updates`, or as launching a sort. A contended product tries several times, and each link of a
/// list waits for memory.
fn max_collisions(strategy: ScatterStrategy, update: Update, updates: usize) -> usize {
    match (strategy, update) {
        (LinkedLists, _) => (updates / 4096).max(1 << 10),
        (_, Update::Mul) => (updates / 1024).max(1 << 13),
        _ => (updates / 128).max(1 << 13),
    }
}

fn rules_of(update: Update) -> &'static Rules<ScatterStrategy> {
    match update {
        Update::Assign => &ASSIGN,
        Update::Add => &ADD,
        Update::Mul => &MUL,
        Update::Max(_) | Update::Min(_) => &MAX_MIN,
    }
}

impl Table {
    /// The strategies of the rows for a scatter, in order.
    pub fn scatter_strategies(&self, update: Update, precision: FloatDType) -> Vec<Strategy> {
        self.strategies(rules_of(update), precision)
    }

    /// Whether one atomic adds to both parts of a slot of this type.
    #[cfg(feature = "cube")]
    pub(crate) fn has_vector_add(&self, dtype: burn_core::tensor::DType) -> bool {
        self.rows(&ADD, dtype.into()).any(|row| row.strategy == AtomicVector)
    }

    /// Whether a scatter that must be deterministic sorts its indices.
    pub fn sorts(&self) -> bool {
        let mut rows = self.rows(&ADD, FloatDType::F32).map(|row| row.strategy);
        rows.find(|&strategy| Strategy::from(strategy).is_deterministic()) == Some(SortedSegments)
    }

    /// Whether the fastest scatter links lists, which only a check of the indices can show to be short.
    pub fn uses_lists(&self, op: (Update, FloatDType), sizes: (usize, usize)) -> bool {
        self.scatter_strategy("scatter", op, sizes, ScatterChoice::Fastest) == Ok(Some(LinkedLists))
    }

    /// What tells whether `indices` of this shape are better sorted, unless they are too few along `dim` for that.
    pub fn collision_sample(
        &self,
        op: (Update, FloatDType),
        sizes: (usize, usize),
        (indices, dim): (&[usize], usize),
    ) -> Option<CollisionSample> {
        let limit = self.collision_limit(op, sizes);
        // A slot can get no more than one line of the indices.
        (indices[dim] as f64 > limit)
            .then(|| CollisionSample::new(dim, self.uses_lists(op, sizes), indices, limit))
    }

    /// How many updates may share a slot before sorting them is quicker: with a typical update, or
    /// with any if the scatter [uses lists](Self::uses_lists).
    pub(super) fn collision_limit(&self, op: (Update, FloatDType), sizes: (usize, usize)) -> f64 {
        let [fastest, steady] = [ScatterChoice::Fastest, ScatterChoice::Deterministic]
            .map(|choice| self.scatter_strategy("scatter", op, sizes, choice));
        match (fastest, steady) {
            (Ok(Some(atomic)), Ok(Some(sorted))) if atomic != sorted => {
                let copies = self.copies(atomic, op.0, sizes);
                (max_collisions(atomic, op.0, sizes.0) * copies) as f64
            }
            _ => f64::INFINITY,
        }
    }

    /// How many copies of the slots `strategy` spreads the updates over.
    pub(crate) fn copies(
        &self,
        strategy: ScatterStrategy,
        update: Update,
        sizes: (usize, usize),
    ) -> usize {
        let (updates, slots) = (sizes.0, sizes.1.max(1));
        let wanted = match (strategy, update) {
            (AtomicCopies | LinkedLists, _) => TOTAL_SLOTS / slots,
            // Spare copies keep two cores from sharing a cache line.
            (CoreCopies, Update::Add | Update::Mul) => {
                self.profile.max_units * 16usize.div_ceil(slots)
            }
            _ => 1,
        };
        wanted.min(updates / slots / UPDATES_PER_COPY).max(1)
    }

    /// The strategy for `updates` into `slots`, or `None` for the host loop of Flex.
    pub fn scatter_strategy(
        &self,
        op: &'static str,
        (update, precision): (Update, FloatDType),
        (updates, slots): (usize, usize),
        choice: ScatterChoice,
    ) -> Result<Option<ScatterStrategy>, Error> {
        let link = LINK * wide(precision.into()).size();
        let most_links = MAX_SORTED.min(self.max_bytes() / link);
        let fits = |row: &&Rule<ScatterStrategy>| match choice {
            ScatterChoice::Fastest if row.strategy == LinkedLists => {
                updates.max(slots) <= most_links
            }
            ScatterChoice::Fastest => row.size.takes_scatter(updates, slots),
            ScatterChoice::Deterministic => Strategy::from(row.strategy).is_deterministic(),
            ScatterChoice::Forced(strategy) => strategy == row.strategy.into(),
        };
        let Some(row) = self.rows(rules_of(update), precision).find(fits) else {
            let forced =
                if let ScatterChoice::Forced(strategy) = choice { Some(strategy) } else { None };
            return self.check_forced(op, rules_of(update), precision, forced).map(|()| None);
        };
        // A sort's entry takes eight bytes, and so does a slot in which half precision accumulates.
        let limit = match row.strategy {
            SortedSegments => MAX_SORTED.min(self.max_bytes() / 8),
            AtomicCopies | CoreCopies => self.max_bytes() / 8,
            AtomicWord if matches!(update, Update::Add | Update::Mul) => self.max_bytes() / 8,
            LinkedLists => most_links,
            Buckets => (MAX_SORTED / 2).min(self.max_bytes() / 24),
            _ => usize::MAX,
        };
        let (size, limit) = match row.strategy {
            Buckets if slots > BUCKETED_SLOTS[1] => (slots, BUCKETED_SLOTS[1]),
            _ => (updates.max(slots), limit),
        };
        if size > limit {
            return Err(Error::TooLarge { op, strategy: row.strategy.into(), size, limit });
        }
        Ok(Some(row.strategy))
    }
}
