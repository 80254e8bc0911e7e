//! A tile of a product, as real products of the `gemm` crate.
//!
//! The parts of the left factor count as terms. A term `b` of the right one, which is complex, then
//! meets the real part as `b` and the imaginary part as `i b`. This is Van Zee's 1m method. It is
//! faster than the crate's complex kernels, which also turn an infinity into NaNs.

use core::ops::Range;

use argand_ops::Real;
use argand_ops::expr::Kind;
use argand_ops::layout::Walk;
use argand_ops::plan::matmul::{MatmulAxes, RUN};
use gemm::Parallelism;

use crate::flex::storage::{Labelled, Numbers, Part};

/// The terms that `gemm` adds up at a time. Their sums are added up in `f64`.
const DEPTH: usize = 2 * RUN;

/// Where one array holds some elements of a walk.
#[derive(Default)]
pub(super) struct Offsets {
    elements: Range<usize>,
    pub(super) offsets: Vec<isize>,
    /// From each to the next, if they are evenly spaced.
    pub(super) step: Option<isize>,
}

impl Offsets {
    /// Every call must name the same walk and array.
    #[inline]
    pub(super) fn list(&mut self, walk: &Walk, array: usize, elements: Range<usize>) {
        if self.elements != elements {
            self.offsets.clear();
            for run in walk.runs(array, elements.clone()) {
                self.offsets.extend((0..run.len as isize).map(|at| run.offset + at * run.step));
                self.step = (run.len == elements.len()).then_some(run.step);
            }
            self.elements = elements;
        }
    }
}

/// A thread's scratch buffers.
pub(super) struct MatmulTile<'a, P: Part> {
    factors: &'a [Labelled; 2],
    numbers: [Numbers<'a, P>; 2],
    /// Of each factor's imaginary parts.
    signs: [P::Wide; 2],
    groups: &'a MatmulAxes,
    kind: Kind,
    /// Of each factor.
    lines: [Offsets; 2],
    terms: [Offsets; 2],
    packed: [Vec<P::Wide>; 2],
    run: Vec<P::Wide>,
    totals: Vec<f64>,
}

impl<'a, P: Part> MatmulTile<'a, P> {
    /// For results of this `kind`.
    pub(super) fn new(factors: &'a [Labelled; 2], groups: &'a MatmulAxes, kind: Kind) -> Self {
        let numbers = factors.each_ref().map(Labelled::numbers);
        let signs =
            factors.each_ref().map(|own| narrowed(if own.is_conjugated { -1.0 } else { 1.0 }));
        let (lines, terms, packed, run, totals) = Default::default();
        Self { factors, numbers, signs, groups, kind, lines, terms, packed, run, totals }
    }

    /// The parts of the results in these rows and columns, row by row.
    pub(super) fn compute(&mut self, product: usize, lines: &[Range<usize>; 2]) -> &[P::Wide] {
        let (groups, inner) = (self.groups, self.groups.inner.count());
        let starts = [0, 1].map(|side| groups.batch.offset(side, product));
        self.run.resize(lines[0].len() * lines[1].len() * self.kind.parts(), Default::default());
        self.totals.clear();
        for first in (0..inner).step_by(DEPTH) {
            for (side, lines) in lines.iter().enumerate() {
                self.lines[side].list(groups.of(side)[1], side, lines.clone());
                self.terms[side].list(&groups.inner, side, first..inner.min(first + DEPTH));
            }
            // With so few terms, a plain loop is done before `gemm` has started.
            match (inner, self.factors[0].kind, self.kind) {
                (1, Kind::Complex, Kind::Complex) => self.multiply_few::<1>(starts),
                (2, Kind::Complex, Kind::Complex) => self.multiply_few::<2>(starts),
                (3, Kind::Complex, Kind::Complex) => self.multiply_few::<3>(starts),
                (4, Kind::Complex, Kind::Complex) => self.multiply_few::<4>(starts),
                _ => {
                    self.pack_right(starts[1]);
                    self.multiply(starts[0]);
                }
            }
            if inner > DEPTH {
                self.totals.resize(self.run.len(), 0.0);
                self.totals
                    .iter_mut()
                    .zip(&self.run)
                    .for_each(|(total, &sum)| *total += widened(sum));
            }
        }
        self.run.iter_mut().zip(&self.totals).for_each(|(sum, &total)| *sum = narrowed(total));
        &self.run
    }

    /// Sets the run's sums of `K` complex terms, four columns at a time so that the loops vectorise.
    fn multiply_few<const K: usize>(&mut self, starts: [isize; 2]) {
        let (signs, numbers, zero) = (self.signs, self.numbers, P::Wide::default());
        let terms = [&self.terms[0].offsets[..K], &self.terms[1].offsets[..K]];
        let read = |side: usize, line: isize, at: usize| {
            let z = numbers[side].run(starts[side] + line + terms[side][at], 2);
            [z[0].load(), signs[side] * z[1].load()]
        };
        let (rows, columns) = (&self.lines[0].offsets, &self.lines[1].offsets);
        for (block, lines) in columns.chunks(4).enumerate() {
            let mut rights = [[[[zero; 2]; 4]; 2]; K];
            for (column, &line) in lines.iter().enumerate() {
                for (at, [plain, turned]) in rights.iter_mut().enumerate() {
                    let [re, im] = read(1, line, at);
                    (plain[column], turned[column]) = ([re, im], [-im, re]);
                }
            }
            for (row, &line) in rows.iter().enumerate() {
                let mut sums = [zero; 8];
                for (at, [plain, turned]) in rights.iter().enumerate() {
                    let [re, im] = read(0, line, at);
                    for (lane, sum) in sums.iter_mut().enumerate() {
                        *sum += re * plain.as_flattened()[lane] + im * turned.as_flattened()[lane];
                    }
                }
                let out = &mut self.run[2 * row * columns.len() + 8 * block..][..2 * lines.len()];
                match out.first_chunk_mut() {
                    Some(whole) => *whole = sums,
                    None => out.copy_from_slice(&sums[..2 * lines.len()]),
                }
            }
        }
    }

    /// A row of numbers for each part of each term of the left factor. They take in both conjugates.
    fn pack_right(&mut self, start: isize) {
        let (lines, numbers) = (&self.lines[1], self.numbers[1]);
        let [left, right] = self.signs;
        let (width, parts) =
            (lines.offsets.len() * self.kind.parts(), self.factors[0].kind.parts());
        self.packed[1].resize(self.terms[1].offsets.len() * parts * width, Default::default());
        for (term, rows) in
            self.terms[1].offsets.iter().zip(self.packed[1].chunks_exact_mut(parts * width))
        {
            let (plain, turned) = rows.split_at_mut(width);
            let gathered = lines.offsets.iter().map(|line| numbers.run(start + term + line, 2));
            if self.kind == Kind::Real {
                for ((re, im), b) in plain.iter_mut().zip(turned).zip(gathered) {
                    (*re, *im) = (b[0].load(), -left * right * b[1].load());
                }
                continue;
            }
            let plain = plain.as_chunks_mut().0;
            let copy = |(out, b): (&mut [_; 2], &[P])| *out = [b[0].load(), right * b[1].load()];
            if lines.step == Some(2) {
                plain
                    .iter_mut()
                    .zip(numbers.run(start + term + lines.offsets[0], width).chunks_exact(2))
                    .for_each(copy);
            } else {
                plain.iter_mut().zip(gathered).for_each(copy);
            }
            for (out, &[re, im]) in turned.as_chunks_mut().0.iter_mut().zip(&*plain) {
                *out = [-left * im, left * re];
            }
        }
    }

    /// Sets the run's sums. The left factor is read in place if its numbers are evenly spaced.
    fn multiply(&mut self, start: isize) {
        let (lines, terms, numbers) = (&self.lines[0], &self.terms[0], self.numbers[0]);
        let (parts, [packed, right]) = (self.factors[0].kind.parts(), &mut self.packed);
        let (rows, len) = (lines.offsets.len(), terms.offsets.len() * parts);
        let steps = match (lines.step, terms.step) {
            (Some(down @ 0..), Some(along @ 0..)) if parts == 1 || along == 2 => {
                Some((down as usize, along as usize / parts))
            }
            _ => None,
        };
        let (left, (down, along)): (&[P::Wide], _) = match steps {
            Some((down, along)) if size_of::<P>() == size_of::<P::Wide>() => {
                let first = start + lines.offsets[0] + terms.offsets[0];
                (
                    bytemuck::cast_slice(
                        numbers.run(first, (rows - 1) * down + (len - 1) * along + 1),
                    ),
                    (down, along),
                )
            }
            _ => {
                packed.resize(rows * len, Default::default());
                for (line, row) in lines.offsets.iter().zip(packed.chunks_exact_mut(len)) {
                    for (term, out) in terms.offsets.iter().zip(row.chunks_exact_mut(parts)) {
                        let element = numbers.run(start + line + term, parts);
                        (out[0], out[parts - 1]) = (element[0].load(), element[parts - 1].load());
                    }
                }
                (packed, (len, 1))
            }
        };
        let (width, one) = (self.lines[1].offsets.len() * self.kind.parts(), narrowed(1.0));
        assert!(right.len() == len * width && self.run.len() == rows * width);
        let (out, stride) = (self.run.as_mut_ptr(), width as isize);
        // SAFETY: the result and the right factor are dense and have the sizes just checked, and the
        // slice of the left one was cut to end at its last number.
        unsafe {
            #[rustfmt::skip]
            gemm::gemm(
                rows, width, len,
                out, 1, stride, false,
                left.as_ptr(), along as isize, down as isize,
                right.as_ptr(), 1, stride,
                one, one, false, false, false, Parallelism::None,
            );
        }
    }
}

fn widened<F: Real>(value: F) -> f64 {
    value.round_f64()
}

fn narrowed<F: Real>(value: f64) -> F {
    F::host_from(value)
}
