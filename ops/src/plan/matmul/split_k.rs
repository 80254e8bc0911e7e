//! Split-K: cutting the inner axis of a product into parts, whose results a reduction adds up.

use super::MatmulSizes;

/// A longer sum is split for its accuracy, if there is memory. That also keeps a unit's loops far
/// below the 65,535 iterations after which Mesa ends them.
pub const MAX_TERMS: usize = 4096;

/// A shorter sum is not split, since the reduction would cost more than it saves.
const MIN_TERMS: usize = 1024;

/// A part has a multiple of this many terms, and so of any number that a kernel takes at once.
const ALIGNMENT: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SplitK {
    pub(crate) parts: usize,
    /// The most terms of a part.
    pub(crate) span: usize,
    /// Whether the parts alternate term by term, so that loads coalesce.
    pub(crate) is_interleaved: bool,
}

impl SplitK {
    pub(crate) fn whole(inner: usize) -> Self {
        Self { parts: 1, span: inner, is_interleaved: false }
    }

    /// Aims for `wanted` parts, in a scratch buffer of no more than `capacity` results.
    pub(crate) fn new(
        sizes: MatmulSizes,
        wanted: usize,
        capacity: usize,
        is_interleaved: bool,
    ) -> Self {
        let MatmulSizes { batch, rows, columns, inner } = sizes;
        let is_worth_it = is_interleaved || inner >= MIN_TERMS;
        let wanted = if is_worth_it { wanted.min(inner / ALIGNMENT) } else { 1 };
        match wanted.max(inner.div_ceil(MAX_TERMS)).min(capacity / (batch * rows * columns)) {
            0 | 1 => Self::whole(inner),
            parts => {
                let span = inner.div_ceil(parts).next_multiple_of(ALIGNMENT);
                Self { parts: inner.div_ceil(span), span, is_interleaved }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_cover_the_terms_and_fit_their_room() {
        for inner in [1, 63, 1024, 4096, 4097, 70_000, 1 << 30] {
            for (wanted, capacity) in [(1, usize::MAX), (1000, usize::MAX), (1000, 100), (7, 0)] {
                let sizes = MatmulSizes { batch: 2, rows: 3, columns: 5, inner };
                let SplitK { parts, span, .. } = SplitK::new(sizes, wanted, capacity, false);
                assert!((parts - 1) * span < inner && inner <= parts * span);
                assert!(parts == 1 || 30 * parts <= capacity);
                assert!(capacity < usize::MAX || span <= MAX_TERMS);
            }
        }
    }
}
