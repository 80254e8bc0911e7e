//! A few lines in a thread's cache: gathering them, and storing their transforms.

use core::ops::Range;

use argand_ops::expr::Kind;
use argand_ops::plan::fft::{Form, Side, Transform};
use argand_ops::vectorised;

use super::deconvolution::Deconvolution;
use super::engine::{Engine, FftFloat};
use crate::flex::memory::Buffer;
use crate::flex::parallel::{SharedSlice, ranges};
use crate::flex::source::{Reader, Source};

/// Strided lines are taken this many at a time, to use whole cache lines.
pub(super) const STRIDED_LINES: usize = 32;

/// And they are transposed this many steps at a time, for the same reason.
const STEPS: usize = 8;

/// Short rows are taken together, up to this many elements.
const ROW_ELEMENTS: usize = 1 << 10;

pub(super) struct FftTile<'a, F: FftFloat> {
    reader: Reader<'a, F>,
    /// The source's numbers, if they can be read as they are.
    dense: Option<&'a [F]>,
    /// Whether the lines are strided and lie in the output.
    is_in_place: bool,
    transform: &'a Transform,
    engine: &'a Engine<F>,
    deconvolutions: &'a [Deconvolution<F>; 2],
    /// The source's length along the axis, and its elements from one step along it to the next.
    len: usize,
    inner: usize,
    /// How many lines it holds, and the numbers of one before and after the transform.
    lines: usize,
    pitches: (usize, usize),
    inputs: Buffer<F>,
    outputs: Buffer<F>,
    scratch: Buffer<F>,
}

impl<'a, F: FftFloat> FftTile<'a, F> {
    /// For a source with this many elements before, along and after the axis.
    pub(super) fn new(
        source: &'a Source,
        transform: &'a Transform,
        (engine, deconvolutions): (&'a Engine<F>, &'a [Deconvolution<F>; 2]),
        (outer, len, inner): (usize, usize, usize),
    ) -> Self {
        let (form, (read, written)) = (transform.form, transform.form.sides(transform.len));
        let pitches = (read * form.input_kind().parts(), written * form.output_kind().parts());
        let lines = if inner == 1 {
            outer.min(ROW_ELEMENTS.div_ceil(transform.len))
        } else {
            inner.min(STRIDED_LINES)
        };
        let (dense, is_whole) = (source.dense(), |side| inner == 1 && side == Side::default());
        // Whole rows are read, and written, where they lie.
        let is_read =
            is_whole(transform.input) && dense.is_some() && form != Form::ToReal && len >= read;
        let is_written = is_whole(transform.output) && transform.output_len == written;
        Self {
            reader: source.reader(),
            dense,
            is_in_place: source.is_in_place(),
            transform,
            engine,
            deconvolutions,
            len,
            inner,
            lines: if is_read && len > read { 1 } else { lines },
            pitches,
            inputs: Buffer::new(if is_read { 0 } else { lines * pitches.0 }),
            outputs: Buffer::new(if is_written { 0 } else { lines * pitches.1 }),
            scratch: Buffer::new(engine.scratch_len(is_read)),
        }
    }

    /// Fills `out` with the transforms of these rows.
    pub(super) fn rows(&mut self, rows: Range<usize>, out: &mut [F]) {
        let &Transform { form, output_len, scale, output, len, .. } = self.transform;
        let parts = form.output_kind().parts();
        let (line, scale) = (output_len * parts, F::host_from(scale));
        for (first, out) in rows.step_by(self.lines).zip(out.chunks_mut(self.lines * line)) {
            let count = out.len() / line;
            if !self.inputs.is_empty() {
                self.read_rows(first..first + count);
            }
            let is_direct = self.outputs.is_empty();
            let results =
                if is_direct { &mut *out } else { &mut self.outputs[..count * self.pitches.1] };
            match self.dense.filter(|_| self.inputs.is_empty()) {
                Some(all) => {
                    let start = first * self.len * form.input_kind().parts();
                    let lines = &all[start..][..count * self.pitches.0];
                    self.engine.run_keeping(self.transform, (lines, results), &mut self.scratch);
                }
                None => self.engine.run(
                    self.transform,
                    (&mut self.inputs[..count * self.pitches.0], results),
                    &mut self.scratch,
                ),
            }
            if !is_direct {
                for (out, results) in out.chunks_mut(line).zip(self.outputs.chunks(self.pitches.1))
                {
                    for (elements, position) in output.runs(output_len, len) {
                        let out = &mut out[elements.start * parts..elements.end * parts];
                        out.copy_from_slice(&results[position * parts..][..out.len()]);
                        self.deconvolutions[1].along(elements, out);
                    }
                }
            }
            rescale(out, scale);
        }
    }

    /// Writes the transforms of the lines in a `band` of at most [`STRIDED_LINES`].
    ///
    /// # Safety
    ///
    /// No other thread may use their elements of `out`.
    pub(super) unsafe fn columns(&mut self, outer: usize, band: Range<usize>, out: SharedSlice<F>) {
        let &Transform { form, output_len, scale, input, output, len, .. } = self.transform;
        let (count, read, written) = (band.len(), form.input_kind(), form.output_kind());
        let mut rows = [[F::host_from(0); 2 * STRIDED_LINES]; STEPS];
        for (steps, position) in blocks(input, self.transform.input_len(self.len), len) {
            for (row, step) in rows.iter_mut().zip(steps.clone()) {
                let start = (outer * self.len + step) * self.inner + band.start;
                let row = &mut row[..count * read.parts()];
                if self.is_in_place {
                    // SAFETY: they are elements of the band.
                    row.copy_from_slice(unsafe { out.piece(2 * start, 2 * count) });
                } else {
                    fetch(self.dense, &mut self.reader, start..start + count, read, row);
                }
                self.deconvolutions[0].across(step, row);
            }
            for (line, numbers) in
                self.inputs.chunks_exact_mut(self.pitches.0).take(count).enumerate()
            {
                let numbers = &mut numbers[position * read.parts()..][..steps.len() * read.parts()];
                match read {
                    Kind::Real => from_column::<F, 1>(&rows, line, numbers),
                    Kind::Complex => from_column::<F, 2>(&rows, line, numbers),
                }
            }
        }
        self.pad(count);
        let results = &mut self.outputs[..count * self.pitches.1];
        self.engine.run(
            self.transform,
            (&mut self.inputs[..count * self.pitches.0], results),
            &mut self.scratch,
        );
        rescale(results, F::host_from(scale));
        for (steps, position) in blocks(output, output_len, len) {
            for (line, numbers) in results.chunks_exact(self.pitches.1).enumerate() {
                let numbers =
                    &numbers[position * written.parts()..][..steps.len() * written.parts()];
                match written {
                    Kind::Real => to_column::<F, 1>(numbers, &mut rows, line),
                    Kind::Complex => to_column::<F, 2>(numbers, &mut rows, line),
                }
            }
            for (row, step) in rows.iter().zip(steps) {
                let start = (outer * output_len + step) * self.inner + band.start;
                // SAFETY: they are elements of the band.
                let out = unsafe { out.piece(start * written.parts(), count * written.parts()) };
                out.copy_from_slice(&row[..out.len()]);
                self.deconvolutions[1].across(step, out);
            }
        }
    }

    /// Makes these `rows` of the source its inputs.
    fn read_rows(&mut self, rows: Range<usize>) {
        let (kind, side, len) = (self.transform.form.input_kind(), self.transform.input, self.len);
        let mut read = |start: usize, numbers: &mut [F]| {
            fetch(
                self.dense,
                &mut self.reader,
                start..start + numbers.len() / kind.parts(),
                kind,
                numbers,
            );
        };
        if len * kind.parts() == self.pitches.0 && side == Side::default() {
            return read(rows.start * len, &mut self.inputs[..rows.len() * self.pitches.0]);
        }
        for (row, line) in rows.clone().zip(self.inputs.chunks_mut(self.pitches.0)) {
            for (elements, position) in side.runs(self.transform.input_len(len), self.transform.len)
            {
                let numbers = &mut line[position * kind.parts()..][..elements.len() * kind.parts()];
                read(row * len + elements.start, numbers);
                self.deconvolutions[0].along(elements, numbers);
            }
        }
        self.pad(rows.len());
    }

    /// Fills the first `count` inputs up with zeros.
    fn pad(&mut self, count: usize) {
        let given = self.transform.input_len(self.len) * self.transform.form.input_kind().parts();
        if given < self.pitches.0 {
            let lines = self.inputs.chunks_mut(self.pitches.0).take(count);
            let wrapped = 2 * self.transform.input.origin;
            let padding = given - wrapped..self.pitches.0 - wrapped;
            lines.for_each(|line| line[padding.clone()].fill(F::host_from(0)));
        }
    }
}

/// [`Side::runs`] in pieces of at most [`STEPS`].
fn blocks(side: Side, len: usize, period: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
    side.runs(len, period).flat_map(|(run, position)| {
        let moved =
            move |Range { start, end }| (run.start + start..run.start + end, position + start);
        ranges(run.len(), STEPS).map(moved)
    })
}

/// Fills `numbers` with these elements of the source.
#[inline]
fn fetch<F: FftFloat>(
    dense: Option<&[F]>,
    reader: &mut Reader<F>,
    elements: Range<usize>,
    kind: Kind,
    numbers: &mut [F],
) {
    match dense {
        Some(all) => {
            numbers.copy_from_slice(&all[elements.start * kind.parts()..][..numbers.len()])
        }
        None => reader.write(elements, kind, numbers),
    }
}

/// Some steps of strided lines, as they lie in memory.
type Rows<F> = [[F; 2 * STRIDED_LINES]; STEPS];

#[inline(always)]
fn from_column<F: Copy, const PARTS: usize>(rows: &Rows<F>, column: usize, numbers: &mut [F]) {
    for (element, row) in numbers.as_chunks_mut::<PARTS>().0.iter_mut().zip(rows) {
        *element = row.as_chunks().0[column];
    }
}

#[inline(always)]
fn to_column<F: Copy, const PARTS: usize>(numbers: &[F], rows: &mut Rows<F>, column: usize) {
    for (element, row) in numbers.as_chunks::<PARTS>().0.iter().zip(rows) {
        row.as_chunks_mut().0[column] = *element;
    }
}

fn rescale<F: FftFloat>(numbers: &mut [F], scale: F) {
    if scale != F::host_from(1) {
        vectorised(
            #[inline(always)]
            || {
                for number in numbers {
                    *number *= scale;
                }
            },
        );
    }
}
