//! A tile of a product, as real products of `faer`.
//!
//! Its complex products are no faster, and turn an infinity into NaNs.

use core::ops::Range;

use argand_ops::expr::Kind;
use argand_ops::layout::Run;
use argand_ops::plan::matmul::{MatmulAxes, RUN};
use argand_ops::{even_and_odd_sums, vectorised};
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use super::operand::{Operand, Rows, Span, Strided, resized};
use super::small::by_loop;
use crate::flex::parallel::{SharedSlice, ranges};
use crate::flex::storage::{Float, Labelled};

/// The real terms that one accumulator takes.
const DEPTH: usize = 4 * RUN;

/// How many such sums are added up in the compute precision. Theirs are added up in `f64`.
const SUMS: usize = 8;

/// The accumulators of one dot product with a vector.
const LANES: usize = 32;

/// How a complex product is made of real ones.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    /// The real parts of the left factor times the right one, and then its imaginary parts. The lanes run
    /// along the columns.
    Parts,
    /// Van Zee's 1m method: the parts of the left factor count as terms, and meet one column for each part
    /// of a result. It reads the right factor along its terms.
    Dots,
    /// In registers, which with so few terms is done before `faer` has started.
    Loop,
}

/// A thread's scratch buffers.
pub(super) struct MatmulTile<'a, F> {
    operands: [Operand<'a, F>; 2],
    groups: &'a MatmulAxes,
    kind: Kind,
    method: Method,
    /// The rows and the columns of the result.
    places: [Span; 2],
    columns: Vec<F>,
    /// Row by row. [`Method::Parts`] has all rows once for each part of the left factor.
    sums: Vec<F>,
    totals: Vec<f64>,
}

impl<'a, F: Float> MatmulTile<'a, F> {
    /// For results of this `kind`.
    pub(super) fn new(
        factors: &'a [Labelled; 2],
        groups: &'a MatmulAxes,
        kind: Kind,
        method: Method,
    ) -> Self {
        let (places, columns, sums, totals) = Default::default();
        Self {
            operands: factors.each_ref().map(Operand::new),
            groups,
            kind,
            method,
            places,
            columns,
            sums,
            totals,
        }
    }

    /// Makes these rows and columns its own.
    pub(super) fn choose(&mut self, lines: [Range<usize>; 2]) {
        for (side, lines) in lines.into_iter().enumerate() {
            let walk = self.groups.of(side)[1];
            self.operands[side].lines.set(walk, side, lines.clone());
            self.places[side].set(walk, 2, lines);
        }
    }

    fn choose_terms(&mut self, terms: Range<usize>) {
        for (side, operand) in self.operands.iter_mut().enumerate() {
            operand.terms.set(&self.groups.inner, side, terms.clone());
        }
    }

    /// Writes the sums of these `terms` of one `product` to a result, which begins at `start`.
    ///
    /// # Safety
    ///
    /// No other thread may use those elements of `out`.
    pub(super) unsafe fn multiply(
        &mut self,
        product: usize,
        terms: Range<usize>,
        (out, start): (SharedSlice<F>, usize),
    ) {
        let [left, right, own] = [0, 1, 2].map(|array| self.groups.batch.offset(array, product));
        let count = self.places[0].len() * self.places[1].len() * self.kind.parts();
        let (depth, layers) = match self.method {
            Method::Parts => (DEPTH, self.operands[0].factor.kind.parts()),
            Method::Dots if self.has_vector() => (DEPTH * LANES / 8, 1),
            _ => (DEPTH / 2, 1),
        };
        let (start, parts) = (start as isize + own, self.kind.parts());
        if self.method == Method::Loop
            && let Some(first) = dense_offset(&self.places, parts)
        {
            self.choose_terms(terms);
            // SAFETY: the caller vouches for it.
            let out = unsafe { out.piece((start + first) as usize, count) };
            return by_loop(&mut self.operands, [left, right], out);
        }
        resized(&mut self.sums, layers * count);
        self.totals.clear();
        for (at, chunk) in ranges(terms.len(), depth).enumerate() {
            self.choose_terms(terms.start + chunk.start..terms.start + chunk.end);
            match self.method {
                Method::Parts => self.by_parts([left, right], at % SUMS > 0),
                Method::Dots => self.by_dots([left, right], at % SUMS > 0),
                Method::Loop => by_loop(&mut self.operands, [left, right], &mut self.sums[..count]),
            }
            if terms.len() > SUMS * depth && ((at + 1) % SUMS == 0 || chunk.end == terms.len()) {
                accumulate(
                    resized(&mut self.totals, layers * count),
                    &mut self.sums,
                    chunk.end == terms.len(),
                );
            }
        }
        if self.method == Method::Parts {
            combine(
                &mut self.sums[..layers * count],
                count,
                self.operands.each_ref().map(|own| own.factor.sign()),
            );
        }
        let sums = &self.sums[..count];
        // SAFETY: the caller vouches for it.
        unsafe {
            match self.kind {
                Kind::Real => scatter::<F, 1>(sums, &self.places, out, start),
                Kind::Complex => scatter::<F, 2>(sums, &self.places, out, start),
            }
        }
    }

    /// Whether the right factor is one complex vector, where `faer` would use few of its lanes.
    fn has_vector(&self) -> bool {
        self.places[1].len() * self.kind.parts() == 2
    }

    fn by_parts(&mut self, starts: [isize; 2], adds: bool) {
        let [left, right] = &mut self.operands;
        let (sizes, parts) =
            ([left.lines.len(), 2 * right.lines.len(), left.terms.len()], left.factor.kind.parts());
        let (a, b) = (left.reused_block(starts[0]), right.block(starts[1], Rows::Terms, true));
        for (part, sums) in self.sums.chunks_exact_mut(sizes[0] * sizes[1]).take(parts).enumerate()
        {
            gemm(
                sums,
                Strided { numbers: &a.numbers[part..], ..a },
                Strided { steps: [b.steps[0], 1], ..b },
                sizes,
                adds,
            );
        }
    }

    fn by_dots(&mut self, starts: [isize; 2], adds: bool) {
        let (has_vector, parts, [left, right]) =
            (self.has_vector(), self.kind.parts(), &mut self.operands);
        let sizes @ [rows, width, len] =
            [left.lines.len(), parts * right.lines.len(), 2 * left.terms.len()];
        let (own, theirs, columns) = (
            left.factor.sign::<F>(),
            right.factor.sign::<F>(),
            resized(&mut self.columns, width * len),
        );
        let (a, b) =
            (left.block(starts[0], Rows::Lines, true), right.block(starts[1], Rows::Lines, true));
        vectorised(
            #[inline(always)]
            || {
                for (line, both) in columns.chunks_exact_mut(parts * len).enumerate() {
                    let (terms, (real, imaginary)) = (
                        b.numbers[line * b.steps[0]..][..len].as_chunks().0,
                        both.split_at_mut(len),
                    );
                    for (out, &[re, im]) in real.as_chunks_mut().0.iter_mut().zip(terms) {
                        *out = [re, -own * theirs * im];
                    }
                    for (out, &[re, im]) in imaginary.as_chunks_mut().0.iter_mut().zip(terms) {
                        *out = [theirs * im, own * re];
                    }
                }
            },
        );
        let (a, sums) = (Strided { steps: [a.steps[0], 1], ..a }, &mut self.sums[..rows * width]);
        if has_vector {
            return gemv(sums, a, columns.split_at(len).into(), adds);
        }
        gemm(sums, a, Strided { numbers: columns, steps: [1, len] }, sizes, adds);
    }
}

/// Sets the dense `sums` to `a` times `b`, or `adds` that. The sizes are the rows, the columns and the terms.
fn gemm<F: Float>(
    sums: &mut [F],
    a: Strided<F>,
    b: Strided<F>,
    [rows, columns, len]: [usize; 3],
    adds: bool,
) {
    let holds = |own: Strided<F>, rows: usize, columns: usize| {
        (rows - 1) * own.steps[0] + (columns - 1) * own.steps[1] < own.numbers.len()
    };
    assert!(holds(a, rows, len) && holds(b, len, columns));
    // SAFETY: each slice holds its matrix, as just checked, and outlives the view.
    let [a, b] = [(a, rows, len), (b, len, columns)].map(
        |(Strided { numbers, steps }, rows, columns)| unsafe {
            MatRef::from_raw_parts(
                numbers.as_ptr(),
                rows,
                columns,
                steps[0] as isize,
                steps[1] as isize,
            )
        },
    );
    let (sums, accum) = (
        MatMut::from_row_major_slice_mut(sums, rows, columns),
        if adds { Accum::Add } else { Accum::Replace },
    );
    matmul(sums, accum, a, b, F::host_from(1), Par::Seq);
}

/// [`gemm`] for dense rows and two `columns`.
fn gemv<F: Float>(sums: &mut [F], a: Strided<F>, columns: [&[F]; 2], adds: bool) {
    let (zero, len) = (F::host_from(0), columns[0].len());
    let [(first, first_rest), (second, second_rest)] = columns.map(<[F]>::as_chunks::<LANES>);
    vectorised(
        #[inline(always)]
        || {
            for (row, sums) in sums.as_chunks_mut::<2>().0.iter_mut().enumerate() {
                let (terms, rest) = a.numbers[row * a.steps[0]..][..len].as_chunks::<LANES>();
                let (mut re, mut im) = ([zero; LANES], [zero; LANES]);
                for ((terms, first), second) in terms.iter().zip(first).zip(second) {
                    for lane in 0..LANES {
                        re[lane] = terms[lane].host_fma(first[lane], re[lane]);
                        im[lane] = terms[lane].host_fma(second[lane], im[lane]);
                    }
                }
                let mut found = [re, im].map(even_and_odd_sums).map(|[even, odd]| even + odd);
                for ((&term, &first), &second) in rest.iter().zip(first_rest).zip(second_rest) {
                    found = [term.host_fma(first, found[0]), term.host_fma(second, found[1])];
                }
                *sums = if adds { [sums[0] + found[0], sums[1] + found[1]] } else { found };
            }
        },
    );
}

/// Adds the `sums` to the `totals`, which replace them if they are the last.
fn accumulate<F: Float>(totals: &mut [f64], sums: &mut [F], is_last: bool) {
    vectorised(
        #[inline(always)]
        || {
            for (total, sum) in totals.iter_mut().zip(sums) {
                *total += sum.round_f64();
                if is_last {
                    *sum = F::host_from(*total);
                }
            }
        },
    );
}

/// Makes the first `count` of the `sums` of [`Method::Parts`] the results, given the signs of the factors.
fn combine<F: Float>(sums: &mut [F], count: usize, [own, theirs]: [F; 2]) {
    let (real, imaginary) = sums.split_at_mut(count);
    let (real, imaginary) = (real.as_chunks_mut::<2>().0, imaginary.as_chunks::<2>().0);
    vectorised(
        #[inline(always)]
        || {
            if !imaginary.is_empty() {
                for (z, w) in real.iter_mut().zip(imaginary) {
                    *z = [z[0] - own * theirs * w[1], theirs * z[1] + own * w[0]];
                }
            } else if theirs != F::host_from(1) {
                for z in real {
                    z[1] = -z[1];
                }
            }
        },
    );
}

/// Moves dense `sums` to their `places`.
///
/// # Safety
///
/// No other thread may use those elements of `out`.
#[inline]
unsafe fn scatter<F: Float, const PARTS: usize>(
    mut sums: &[F],
    places: &[Span; 2],
    out: SharedSlice<F>,
    start: isize,
) {
    // SAFETY: they are among the caller's elements.
    let piece = |offset: isize, len: usize| unsafe { out.piece((start + offset) as usize, len) };
    if let Some(first) = dense_offset(places, PARTS) {
        return piece(first, sums.len()).copy_from_slice(sums);
    }
    let [rows, columns] = places;
    for row in rows.offsets() {
        for &Run { offset, step, len } in &columns.runs {
            let own = sums.split_off(..len * PARTS).expect("there is a sum for each place");
            if step == PARTS as isize && len >= 8 {
                piece(row + offset, len * PARTS).copy_from_slice(own);
            } else {
                for (at, sum) in (0..).zip(own.as_chunks::<PARTS>().0) {
                    piece(row + offset + at * step, PARTS).as_chunks_mut().0[0] = *sum;
                }
            }
        }
    }
}

/// Where the first of these rows and columns lies, if the others follow it row by row.
#[inline]
fn dense_offset([rows, columns]: &[Span; 2], parts: usize) -> Option<isize> {
    let width = columns.len() * parts;
    let ((first, down), (skipped, along)) = (rows.even(width)?, columns.even(parts)?);
    ([down, along] == [width, parts]).then_some(first + skipped)
}
