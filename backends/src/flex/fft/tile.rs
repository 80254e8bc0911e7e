//! A few lines in a thread's cache: gathering them, and storing their transforms.

use core::mem::MaybeUninit;
use core::ops::Range;

use argand_ops::expr::Kind;
use argand_ops::plan::fft::Transform;
use bytemuck::zeroed_vec;
use num_complex::Complex;

use super::engine::{Engine, FftFloat};
use crate::flex::source::{Reader, Source};
use crate::flex::storage::Part;

/// Strided lines are taken this many at a time, to use whole cache lines.
pub(super) const STRIDED_LINES: usize = 16;

/// Short rows are taken together, up to this many elements.
const ROW_ELEMENTS: usize = 1 << 14;

pub(super) struct FftTile<'a, F: FftFloat> {
    reader: Reader<'a, F>,
    /// The source's numbers, if they can be read as they are.
    dense: Option<&'a [F]>,
    transform: &'a Transform,
    engine: &'a Engine<F>,
    /// The source's length along the axis, and its elements from one step along it to the next.
    len: usize,
    inner: usize,
    /// How many lines it holds, and the numbers of one before and after the transform.
    lines: usize,
    pitches: (usize, usize),
    inputs: Vec<F>,
    outputs: Vec<F>,
    scratch: Vec<Complex<F>>,
}

impl<'a, F: FftFloat> FftTile<'a, F> {
    /// For a source with this many elements before, along and after the axis.
    pub(super) fn new(
        source: &'a Source,
        transform: &'a Transform,
        engine: &'a Engine<F>,
        (outer, len, inner): (usize, usize, usize),
    ) -> Self {
        let (form, (read, written)) = (transform.form, transform.form.sides(transform.len));
        let pitches = (read * form.input_kind().parts(), written * form.output_kind().parts());
        let lines = if inner == 1 {
            outer.min(ROW_ELEMENTS.div_ceil(transform.len))
        } else {
            inner.min(STRIDED_LINES)
        };
        Self {
            reader: source.reader(),
            dense: source.dense(),
            transform,
            engine,
            len,
            inner,
            lines,
            pitches,
            inputs: zeroed_vec(lines * pitches.0),
            outputs: zeroed_vec(lines * pitches.1),
            scratch: engine.scratch(),
        }
    }

    /// Fills `out` with the transforms of these rows.
    pub(super) fn rows<P: Part<Wide = F>>(
        &mut self,
        rows: Range<usize>,
        out: &mut [MaybeUninit<P>],
    ) {
        let &Transform { form, output_len, scale, .. } = self.transform;
        let (input_len, output_len) =
            (self.transform.input_len(self.len), output_len * form.output_kind().parts());
        assert_eq!(out.len(), rows.len() * output_len);
        for (first, out) in rows.step_by(self.lines).zip(out.chunks_mut(self.lines * output_len)) {
            let count = out.len() / output_len;
            if self.len * form.input_kind().parts() == self.pitches.0 {
                self.read(first * self.len..(first + count) * self.len, 0);
            } else {
                for line in 0..count {
                    let start = (first + line) * self.len;
                    self.read(start..start + input_len, line * self.pitches.0);
                }
            }
            self.transform(count);
            let run = if output_len == self.pitches.1 { out.len() } else { output_len };
            for (line, out) in out.chunks_mut(run).enumerate() {
                store(out, &self.outputs[line * self.pitches.1..][..run], F::host_from(scale));
            }
        }
    }

    /// Fills `pieces`, one for each step along the axis, with the transforms of the lines in `band`.
    pub(super) fn columns<P: Part<Wide = F>>(
        &mut self,
        outer: usize,
        band: Range<usize>,
        pieces: &mut [&mut [MaybeUninit<P>]],
    ) {
        let (form, scale) = (self.transform.form, F::host_from(self.transform.scale));
        let (read, written) = (form.input_kind().parts(), form.output_kind().parts());
        assert!(pieces.iter().all(|piece| piece.len() == band.len() * written));
        let mut evaluated = [F::host_from(0); 2 * STRIDED_LINES];
        for first in band.clone().step_by(self.lines) {
            let count = self.lines.min(band.end - first);
            for step in 0..self.transform.input_len(self.len) {
                let start = (outer * self.len + step) * self.inner + first;
                let numbers = match self.dense {
                    Some(all) => &all[start * read..],
                    None => {
                        evaluate(
                            &mut self.reader,
                            start..start + count,
                            form.input_kind(),
                            &mut evaluated,
                        );
                        &evaluated
                    }
                };
                let column = &mut self.inputs[step * read..];
                for (line, element) in numbers[..count * read].chunks_exact(read).enumerate() {
                    column[line * self.pitches.0] = element[0];
                    column[line * self.pitches.0 + read - 1] = element[read - 1];
                }
            }
            self.transform(count);
            for (step, piece) in pieces.iter_mut().enumerate() {
                let row = &mut piece[(first - band.start) * written..][..count * written];
                let column = &self.outputs[step * written..];
                for (line, out) in row.chunks_exact_mut(written).enumerate() {
                    out[0].write(P::store(column[line * self.pitches.1] * scale));
                    out[written - 1]
                        .write(P::store(column[line * self.pitches.1 + written - 1] * scale));
                }
            }
        }
    }

    /// Puts these elements of the source into the inputs, from the number `at` on.
    fn read(&mut self, elements: Range<usize>, at: usize) {
        let kind = self.transform.form.input_kind();
        let numbers = &mut self.inputs[at..][..elements.len() * kind.parts()];
        match self.dense {
            Some(all) => {
                numbers.copy_from_slice(&all[elements.start * kind.parts()..][..numbers.len()])
            }
            None => evaluate(&mut self.reader, elements, kind, numbers),
        }
    }

    /// Pads the first `count` lines, and transforms them.
    fn transform(&mut self, count: usize) {
        let input_len =
            self.transform.input_len(self.len) * self.transform.form.input_kind().parts();
        let inputs = &mut self.inputs[..count * self.pitches.0];
        if input_len < self.pitches.0 {
            inputs
                .chunks_mut(self.pitches.0)
                .for_each(|line| line[input_len..].fill(F::host_from(0)));
        }
        let outputs = &mut self.outputs[..count * self.pitches.1];
        self.engine.run(self.transform, (inputs, outputs), &mut self.scratch);
    }
}

/// Writes the numbers of these elements to the start of `numbers`.
fn evaluate<F: FftFloat>(
    reader: &mut Reader<F>,
    elements: Range<usize>,
    kind: Kind,
    numbers: &mut [F],
) {
    reader.blocks(elements.clone(), |range, results| {
        let values = &results.output(0)[..range.len()];
        let numbers = &mut numbers[(range.start - elements.start) * kind.parts()..];
        match kind {
            Kind::Real => numbers.iter_mut().zip(values).for_each(|(out, z)| *out = z.re),
            Kind::Complex => {
                let pairs = numbers.as_chunks_mut().0.iter_mut();
                pairs.zip(values).for_each(|(out, z)| *out = [z.re, z.im]);
            }
        }
    });
}

fn store<P: Part>(out: &mut [MaybeUninit<P>], numbers: &[P::Wide], scale: P::Wide) {
    for (out, &number) in out.iter_mut().zip(numbers) {
        out.write(P::store(number * scale));
    }
}
