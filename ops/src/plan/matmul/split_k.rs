//! Cutting the inner axis of a product into parts, whose results a reduction adds up.

use super::Sizes;

/// A longer sum is split for its accuracy, if there is room. That also keeps a unit's loops far
/// below the 65,535 turns after which Mesa ends them.
const LONGEST: usize = 4096;

/// A shorter sum is not split, since the reduction would cost more than it saves.
const WORTH_SPLITTING: usize = 1024;

/// A part has a multiple of this many terms, and so of any number that a kernel takes at once.
const GRAIN: usize = 64;

/// How the terms of each sum are shared out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Split {
    pub(crate) parts: usize,
    /// The most terms of a part.
    pub(crate) span: usize,
    /// Whether the parts take turns term by term, so that neighbouring units read neighbours.
    pub(crate) is_interleaved: bool,
}

impl Split {
    /// Aims for `wanted` parts, in a scratch buffer of no more than `room` results.
    pub(crate) fn new(sizes: Sizes, wanted: usize, room: usize, is_interleaved: bool) -> Self {
        let Sizes { batch, rows, columns, inner } = sizes;
        let is_worth_it = is_interleaved || inner >= WORTH_SPLITTING;
        let wanted = if is_worth_it { wanted.min(inner / GRAIN) } else { 1 };
        match wanted.max(inner.div_ceil(LONGEST)).min(room / (batch * rows * columns)) {
            0 | 1 => Self { parts: 1, span: inner, is_interleaved: false },
            parts => {
                let span = inner.div_ceil(parts).next_multiple_of(GRAIN);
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
            for (wanted, room) in [(1, usize::MAX), (1000, usize::MAX), (1000, 100), (7, 0)] {
                let sizes = Sizes { batch: 2, rows: 3, columns: 5, inner };
                let Split { parts, span, .. } = Split::new(sizes, wanted, room, false);
                assert!((parts - 1) * span < inner && inner <= parts * span);
                assert!(parts == 1 || 30 * parts <= room);
                assert!(room < usize::MAX || span <= LONGEST);
            }
        }
    }
}
