//! Reading blocks of a factor as real matrices: where they lie if they are evenly spaced, or else packed.

use core::ops::Range;
use core::slice::ChunksExactMut;

use argand_ops::expr::Kind;
use argand_ops::layout::{Run, Walk};
use argand_ops::{Real, vectorised};

use crate::flex::memory::CACHE_LINE;
use crate::flex::storage::{Float, Labelled, Numbers, Part, with_part};

/// This many terms, so far apart, no longer stay in the second-level cache.
const FAR_TERMS: usize = 64;
const FAR_BYTES: usize = 2048;

/// Where one array holds some elements of a walk.
#[derive(Default)]
pub(super) struct Span {
    elements: Range<usize>,
    pub(super) runs: smallvec::SmallVec<[Run; 1]>,
}

impl Span {
    /// Every call must name the same walk and array.
    #[inline]
    pub(super) fn set(&mut self, walk: &Walk, array: usize, elements: Range<usize>) {
        if self.elements != elements {
            self.runs.clear();
            self.runs.extend(walk.runs(array, elements.clone()));
            self.elements = elements;
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.elements.len()
    }

    #[inline]
    pub(super) fn offsets(&self) -> impl Iterator<Item = isize> {
        self.runs
            .iter()
            .flat_map(|run| (0..run.len as isize).map(move |at| run.offset + at * run.step))
    }

    /// The first offset and the step, if the elements are evenly spaced and go forward. A single one
    /// counts as `adjacent` to the next.
    #[inline]
    pub(super) fn even(&self, adjacent: usize) -> Option<(isize, usize)> {
        match self.runs[..] {
            [Run { offset, len: 1, .. }] => Some((offset, adjacent)),
            [Run { offset, step: step @ 0.., .. }] => Some((offset, step as usize)),
            _ => None,
        }
    }
}

/// Numbers with the strides of their rows and of their columns.
#[derive(Clone, Copy)]
pub(super) struct Strided<'a, F> {
    pub(super) numbers: &'a [F],
    pub(super) steps: [usize; 2],
}

/// A factor, and a thread's room to pack it.
pub(super) struct Operand<'a, F> {
    pub(super) factor: &'a Labelled,
    /// Unless they are of half precision.
    numbers: Option<Numbers<'a, F>>,
    pub(super) lines: Span,
    pub(super) terms: Span,
    packed: Vec<F>,
}

/// Which of a factor's axes its rows follow.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rows {
    Lines,
    Terms,
}

impl Rows {
    /// The outer span and the inner one.
    #[inline]
    fn order<'a>(self, lines: &'a Span, terms: &'a Span) -> [&'a Span; 2] {
        if self == Self::Lines { [lines, terms] } else { [terms, lines] }
    }
}

impl<'a, F: Float> Operand<'a, F> {
    pub(super) fn new(factor: &'a Labelled) -> Self {
        let numbers = (factor.dtype() == F::dtype()).then(|| factor.numbers());
        Self { factor, numbers, lines: Span::default(), terms: Span::default(), packed: Vec::new() }
    }

    /// The elements of its lines and terms, in the product at the offset `start`. Those of a row lie side by
    /// side if `is_dense`.
    #[inline]
    pub(super) fn block(&mut self, start: isize, rows: Rows, is_dense: bool) -> Strided<'_, F> {
        let (parts, [outer, inner]) =
            (self.factor.kind.parts(), rows.order(&self.lines, &self.terms));
        if let (Some(numbers), Some((first, down)), Some((skipped, along))) =
            (self.numbers, outer.even(0), inner.even(parts))
            && (along == parts || !is_dense)
        {
            let len = (outer.len() - 1) * down + (inner.len() - 1) * along + parts;
            return Strided {
                numbers: numbers.run(start + first + skipped, len),
                steps: [down, along],
            };
        }
        self.pack(start, rows, 0)
    }

    /// [`Self::block`] with a row for each line, for a product that reads it many times. Terms that lie far
    /// apart may share a few sets of the cache, so those are packed.
    #[inline]
    pub(super) fn reused_block(&mut self, start: isize) -> Strided<'_, F> {
        let parts = self.factor.kind.parts();
        let is_spread = self.terms.len() >= FAR_TERMS
            && self.lines.even(0).is_some_and(|(_, step)| step == parts)
            && self.terms.even(0).is_some_and(|(_, step)| step * size_of::<F>() >= FAR_BYTES);
        if !is_spread {
            return self.block(start, Rows::Lines, false);
        }
        let Strided { numbers, steps: [down, along] } =
            self.pack(start, Rows::Terms, CACHE_LINE / size_of::<F>());
        Strided { numbers, steps: [along, down] }
    }

    /// Copies the block into dense rows, with a `gap` of numbers after each.
    fn pack(&mut self, start: isize, rows: Rows, gap: usize) -> Strided<'_, F> {
        let (kind, spans) = (self.factor.kind, rows.order(&self.lines, &self.terms));
        let pitch = spans[1].len() * kind.parts() + gap;
        let out = resized(&mut self.packed, spans[0].len() * pitch);
        let rows = out.chunks_exact_mut(pitch);
        with_part!(self.factor.dtype(), |P| match kind {
            Kind::Real => pack::<P, F, 1>(self.factor.numbers(), start, spans, rows),
            Kind::Complex => pack::<P, F, 2>(self.factor.numbers(), start, spans, rows),
        });
        Strided { numbers: out, steps: [pitch, kind.parts()] }
    }
}

/// The first `len` items of some scratch, which grows to hold them.
#[inline]
pub(super) fn resized<T: Clone + Default>(scratch: &mut Vec<T>, len: usize) -> &mut [T] {
    if scratch.len() < len {
        scratch.resize(len, T::default());
    }
    &mut scratch[..len]
}

fn pack<P: Part, F: Real, const PARTS: usize>(
    numbers: Numbers<P>,
    start: isize,
    [outer, inner]: [&Span; 2],
    rows: ChunksExactMut<F>,
) {
    vectorised(
        #[inline(always)]
        || {
            for (row, mut out) in outer.offsets().zip(rows) {
                for &Run { offset, step, len } in &inner.runs {
                    let (first, out) = (
                        start + row + offset,
                        out.split_off_mut(..len * PARTS).expect("the runs fill the row"),
                    );
                    if step == PARTS as isize && len >= 8 {
                        widen(numbers.run(first, len * PARTS), out);
                    } else {
                        for (at, out) in (0..).zip(out.as_chunks_mut::<PARTS>().0) {
                            widen(numbers.run(first + at * step, PARTS), out);
                        }
                    }
                }
            }
        },
    );
}

#[inline(always)]
fn widen<P: Part, F: Real>(numbers: &[P], out: &mut [F]) {
    for (out, number) in out.iter_mut().zip(numbers) {
        *out = F::host_from(number.load());
    }
}
