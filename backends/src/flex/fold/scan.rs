//! Scans. Each line takes its elements in order, and strided lines go side by side.

use core::ops::Range;

use argand_ops::expr::{BLOCK, Kind};
use argand_ops::plan::Scan;
use argand_ops::{Complex, Fold, Real, ScanState};
use burn_core::tensor::DType;
use burn_flex::{Flex, FlexTensor};

use super::{BAND, Extents, Lanes, RUN};
use crate::call::ScanSpec;
use crate::extension::Execute;
use crate::flex::map::owned;
use crate::flex::memory::Buffer;
use crate::flex::parallel::{SharedSlice, TASK, for_each, ranges};
use crate::flex::source::{Reader, Source};
use crate::flex::specialized;
use crate::flex::storage::{Float, tensor};
use crate::stored_shape;

/// Bands are a multiple of this wide, so that two threads share no cache line.
const MIN_BAND: usize = 16;

impl Execute<Flex> for ScanSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let wide = match self.map.dtype {
            DType::F64 => scan::<f64>(inputs, &self),
            _ => scan::<f32>(inputs, &self),
        };
        vec![owned(wide, Kind::Complex, self.map.dtype)]
    }
}

fn scan<F: Float>(inputs: Vec<FlexTensor>, spec: &ScanSpec) -> FlexTensor {
    use Fold::*;

    let (source, shape, scan) = (Source::new(inputs, &spec.map), &spec.map.shape, spec.scan);
    let [outer, inner] =
        [&shape[..scan.axis], &shape[scan.axis + 1..]].map(|lens| lens.iter().product());
    let extents = Extents { outer, len: shape[scan.axis], inner };
    let mut results = Buffer::<Complex<F>>::new(source.walk.count());

    let wanted = (source.walk.count() / TASK).clamp(1, rayon::current_num_threads());
    let width =
        inner.div_ceil(wanted.div_ceil(outer)).next_multiple_of(MIN_BAND).min(BAND).min(inner);
    let (bands, out) = (inner.div_ceil(width), SharedSlice::new(&mut results));
    let scratch = || (Scanner { reader: source.reader(), extents, scan, out }, Vec::new());
    let tasks = ranges(outer * bands, TASK.div_ceil(extents.len * width));
    for_each(tasks, scratch, |(scanner, states), groups| {
        if inner == 1 {
            return specialized!(
                scan.fold,
                |fold| scanner.along(fold, groups),
                Sum,
                Product,
                Affine
            );
        }
        states.resize(width.div_ceil(BLOCK), bytemuck::Zeroable::zeroed());
        for group in groups {
            let (outer, band) =
                (group / bands, group % bands * width..inner.min((group % bands + 1) * width));
            specialized!(
                scan.fold,
                |fold| scanner.across(fold, outer, band, states),
                Sum,
                Product,
                Affine
            );
        }
    });
    tensor(results, stored_shape(shape, Kind::Complex), F::dtype())
}

struct Scanner<'a, F: Real> {
    reader: Reader<'a, F>,
    extents: Extents,
    scan: Scan,
    /// No other thread has the lines that this one is given.
    out: SharedSlice<'a, Complex<F>>,
}

impl<F: Real> Scanner<'_, F> {
    /// The `z` and the `a` of these elements, and the room for their results.
    #[inline(always)]
    fn block(
        &mut self,
        fold: Fold,
        start: usize,
        len: usize,
    ) -> ([&[Complex<F>]; 2], &mut [Complex<F>]) {
        let results = self.reader.evaluate(start..start + len);
        let last = usize::from(fold == Fold::Affine);
        // SAFETY: they lie in this thread's lines.
        ([&results.output(0)[..len], &results.output(last)[..len]], unsafe {
            self.out.piece(start, len)
        })
    }

    /// Scans dense `lines`, with the state in registers.
    #[inline(always)]
    fn along(&mut self, fold: Fold, lines: Range<usize>) {
        let (Scan { reverse, exclusive, .. }, len) = (self.scan, self.extents.len);
        let (first, count) = (lines.start * len, lines.len() * len);
        let (mut state, mut step) = (ScanState::start(fold), 0);
        for block in ranges(count, BLOCK) {
            let start = first + if reverse { count - block.end } else { block.start };
            let ([z, a], out) = self.block(fold, start, block.len());
            let mut done = 0;
            while done < block.len() {
                let run = (RUN - step % RUN).min(len - step).min(block.len() - done);
                let from = if reverse { block.len() - done - run } else { done };
                let (z, a, out) = (&z[from..], &a[from..], &mut out[from..]);
                match (reverse, exclusive) {
                    // A known length unrolls the usual case.
                    (false, false) if run == RUN => {
                        advance(&mut state, ([z, a], out), 0..RUN, fold, false)
                    }
                    (false, _) => advance(&mut state, ([z, a], out), 0..run, fold, exclusive),
                    (true, _) => {
                        advance(&mut state, ([z, a], out), (0..run).rev(), fold, exclusive)
                    }
                }
                (done, step) = (done + run, step + run);
                if step == len {
                    (state, step) = (ScanState::start(fold), 0);
                } else if step % RUN == 0 {
                    state = state.flushed(fold);
                }
            }
        }
    }

    /// Scans a `band` of strided lines, with a block of `states` for each block of it.
    #[inline(always)]
    fn across(&mut self, fold: Fold, outer: usize, band: Range<usize>, states: &mut [Lanes<F>]) {
        let (Scan { reverse, exclusive, .. }, extents) = (self.scan, self.extents);
        let fields = if fold == Fold::Sum { 3 } else { 1 };
        for (states, part) in states.iter_mut().zip(ranges(band.len(), BLOCK)) {
            for lane in 0..part.len() {
                states.set(lane, ScanState::start(fold), fields);
            }
        }
        for steps in ranges(extents.len, extents.steps_per_block(band.len())) {
            let first = if reverse { extents.len - steps.end } else { steps.start };
            for (states, part) in states.iter_mut().zip(ranges(band.len(), BLOCK)) {
                let (start, width) =
                    (extents.element(outer, first, band.start + part.start), part.len().min(BLOCK));
                let ([z, a], out) = self.block(fold, start, steps.len() * width);
                for step in steps.clone() {
                    let from =
                        width * if reverse { steps.end - 1 - step } else { step - steps.start };
                    let (z, a, out) =
                        (&z[from..][..width], &a[from..][..width], &mut out[from..][..width]);
                    step_lanes(states, [z, a], out, fold, exclusive);
                    if fold == Fold::Sum && (step + 1) % RUN == 0 {
                        for lane in 0..width {
                            states.set(
                                lane,
                                states.get::<ScanState<F>>(lane).flushed(fold),
                                fields,
                            );
                        }
                    }
                }
            }
        }
    }
}

/// Takes the first elements of one line, in the `order` of their positions.
#[inline(always)]
fn advance<F: Real>(
    state: &mut ScanState<F>,
    ([z, a], out): ([&[Complex<F>]; 2], &mut [Complex<F>]),
    order: impl ExactSizeIterator<Item = usize>,
    fold: Fold,
    exclusive: bool,
) {
    let (z, a, out) = (&z[..order.len()], &a[..order.len()], &mut out[..order.len()]);
    for at in order {
        let next = state.step(z[at], a[at], fold);
        out[at] = if exclusive { state.value(fold) } else { next.value(fold) };
        *state = next;
    }
}

/// Takes one element in each lane.
#[inline(always)]
fn step_lanes<F: Real>(
    states: &mut Lanes<F>,
    [z, a]: [&[Complex<F>]; 2],
    out: &mut [Complex<F>],
    fold: Fold,
    exclusive: bool,
) {
    let len = out.len().min(BLOCK);
    let (z, a) = (&z[..len], &a[..len]);
    for lane in 0..len {
        let state: ScanState<F> = states.get(lane);
        let next = state.step(z[lane], a[lane], fold);
        out[lane] = if exclusive { state.value(fold) } else { next.value(fold) };
        states.set(lane, next, 1);
    }
}
