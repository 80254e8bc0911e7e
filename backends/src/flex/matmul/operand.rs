//! Reading blocks of a factor as real matrices: where they lie if they are evenly spaced, or else packed.

use core::ops::Range;

use argand_ops::expr::Kind;
use argand_ops::layout::{Run, Walk};
use argand_ops::{Real, vectorised};

use crate::flex::storage::{Float, Labelled, Numbers, Part, with_part};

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

impl<'a, F: Float> Operand<'a, F> {
    pub(super) fn new(factor: &'a Labelled) -> Self {
        let numbers = (factor.dtype() == F::dtype()).then(|| factor.numbers());
        Self { factor, numbers, lines: Span::default(), terms: Span::default(), packed: Vec::new() }
    }

    /// The elements of its lines and terms, in the product at the offset `start`. Those of a row lie side by
    /// side if `is_dense`.
    #[inline]
    pub(super) fn block(&mut self, start: isize, rows: Rows, is_dense: bool) -> Strided<'_, F> {
        let (kind, parts) = (self.factor.kind, self.factor.kind.parts());
        let (outer, inner) = if rows == Rows::Lines {
            (&self.lines, &self.terms)
        } else {
            (&self.terms, &self.lines)
        };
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
        let out = resized(&mut self.packed, outer.len() * inner.len() * parts);
        with_part!(self.factor.dtype(), |P| match kind {
            Kind::Real => pack::<P, F, 1>(self.factor.numbers(), start, [outer, inner], out),
            Kind::Complex => pack::<P, F, 2>(self.factor.numbers(), start, [outer, inner], out),
        });
        Strided { numbers: out, steps: [inner.len() * parts, parts] }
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
    out: &mut [F],
) {
    vectorised(
        #[inline(always)]
        || {
            for (row, mut out) in outer.offsets().zip(out.chunks_exact_mut(inner.len() * PARTS)) {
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
