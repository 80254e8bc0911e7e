//! Reductions. How the terms are grouped depends on the layout alone, and not on the number of threads.

use core::ops::Range;

use argand_ops::expr::BLOCK;
use argand_ops::layout::{Lines, Walk};
use argand_ops::{Complex, Fold, Order, Partial, Real, even_and_odd_sums, product_of_four};
use burn_core::backend::ops::IntTensorOps;
use burn_core::tensor::DType;
use burn_flex::{Flex, FlexTensor};

use super::{BAND, Extents, Lanes, RUN};
use crate::call::ReduceSpec;
use crate::extension::Execute;
use crate::flex::map::owned;
use crate::flex::memory::Buffer;
use crate::flex::parallel::{SharedSlice, TASK, for_each, ranges};
use crate::flex::source::{Reader, Source};
use crate::flex::specialized;
use crate::flex::storage::{Float, tensor};
use crate::stored_shape;

/// Lines are cut into chunks until there are this many tasks.
const TASKS: usize = 256;

/// The fewest steps of a chunk, so that its result is small beside its terms.
const MIN_CHUNK: usize = 256;

/// Lines up to this length are folded side by side, even if that takes strided reads.
const SHORT: usize = 24;

/// A sum takes blocks from so many places in turn, since a processor prefetches only so far for each.
const STREAMS: usize = 4;

impl Execute<Flex> for ReduceSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        match self.map.dtype {
            DType::F64 => reduce::<f64>(inputs, &self),
            _ => reduce::<f32>(inputs, &self),
        }
    }
}

fn reduce<F: Float>(inputs: Vec<FlexTensor>, spec: &ReduceSpec) -> Vec<FlexTensor> {
    let (fold, mut source) = (spec.fold, Source::new(inputs, &spec.map));
    let extents = turn(&mut source, spec);
    let (shape, outputs) = (spec.output_shape(), spec.output_types());
    let (count, (kind, dtype)) = (extents.outer * extents.inner, outputs[0]);
    let mut values = Buffer::<F>::new(count * kind.parts());
    let mut positions = fold.has_positions().then(|| Buffer::<i64>::new(count));

    let (all_values, all_positions) =
        (SharedSlice::new(&mut values), positions.as_deref_mut().map(SharedSlice::new));
    let divisor = F::host_from(spec.divisor);
    totals(&source, extents, fold, &|first, totals| {
        // SAFETY: each line has one total.
        let (values, positions) = unsafe {
            (
                all_values.piece(first * kind.parts(), totals.len() * kind.parts()),
                all_positions.map(|all| all.piece(first, totals.len())),
            )
        };
        for (out, total) in values.chunks_exact_mut(kind.parts()).zip(totals) {
            let z = total.finish(divisor, fold);
            out[kind.parts() - 1] = z.im;
            out[0] = z.re;
        }
        positions
            .into_iter()
            .flatten()
            .zip(totals)
            .for_each(|(out, total)| *out = total.position());
    });

    let values = owned(tensor(values, stored_shape(&shape, kind), F::dtype()), kind, dtype);
    let positions = positions.map(|positions| {
        Flex::int_cast(tensor(positions, shape[..].into(), DType::I64), outputs[1].1.into())
    });
    [values].into_iter().chain(positions).collect()
}

/// Makes the `source` count its elements line by line, or across neighbouring lines if that suits them.
fn turn(source: &mut Source, spec: &ReduceSpec) -> Extents {
    let lines = Lines::new(&spec.map.shape, &source.strides(), &spec.axes);
    let (row, beside) = (lines.along.row_len(), lines.kept.row_len());
    let is_across = lines.is_strided() || (row <= SHORT && row < beside);
    let Lines { kept, along } = lines;
    let split = kept.shape.len() - usize::from(is_across);
    let strides =
        kept.strides.iter().zip(&along.strides).map(|(kept, along)| inserted(kept, split, along));
    source.walk =
        Walk::new(&inserted(&kept.shape, split, &along.shape), &strides.collect::<Vec<_>>());
    let inner = if is_across { beside } else { 1 };
    Extents { outer: kept.count() / inner, len: along.count(), inner }
}

fn inserted<T: Copy>(all: &[T], at: usize, more: &[T]) -> smallvec::SmallVec<[T; 8]> {
    all[..at].iter().chain(more).chain(&all[at..]).copied().collect()
}

/// Is given the totals of some lines, with the position of the first.
type Sink<'a, F> = &'a (dyn Fn(usize, &[Partial<F>]) + Sync);

/// Gives the `sink` each line once.
fn totals<F: Float>(source: &Source, extents: Extents, fold: Fold, sink: Sink<F>) {
    let Extents { outer, len, inner } = extents;
    let (width, bands) = (inner.min(BAND), inner.div_ceil(BAND));
    let (groups, size) = (outer * bands, len * width);
    let chunks = (size / TASK).min(TASKS / groups).min(len / MIN_CHUNK).max(1);
    let scratch = || Reducer::new(source.reader(), extents, fold);
    let band = |group: usize| group % bands * BAND..inner.min((group % bands + 1) * BAND);
    let first_line = |group: usize| group / bands * inner + band(group).start;
    if chunks == 1 {
        return for_each(ranges(groups, TASK.div_ceil(size)), scratch, |reducer, groups| {
            for group in groups {
                sink(first_line(group), reducer.reduce(group / bands, 0..len, band(group)));
            }
        });
    }

    let steps = len.div_ceil(chunks).next_multiple_of(MIN_CHUNK);
    let chunks = len.div_ceil(steps);
    let mut partials = vec![Vec::new(); groups * chunks];
    for_each(partials.iter_mut().enumerate(), scratch, |reducer, (task, partial)| {
        let (group, first) = (task / chunks, task % chunks * steps);
        *partial =
            reducer.reduce(group / bands, first..len.min(first + steps), band(group)).to_vec();
    });
    for (group, partials) in partials.chunks(chunks).enumerate() {
        let mut totals = vec![Partial::identity(fold); band(group).len()];
        for partial in partials {
            totals
                .iter_mut()
                .zip(partial)
                .for_each(|(total, &own)| *total = total.extend(own, fold));
        }
        sink(first_line(group), &totals);
    }
}

/// A thread's accumulators, with a block of lanes for each block of a band.
struct Reducer<'a, F: Real> {
    reader: Reader<'a, F>,
    extents: Extents,
    fold: Fold,
    /// Of the current run, and of those before it.
    lanes: Vec<[Lanes<F>; 2]>,
    /// The step of each lane within a block.
    steps: Vec<u32>,
    results: Vec<Partial<F>>,
}

impl<'a, F: Real> Reducer<'a, F> {
    fn new(reader: Reader<'a, F>, extents: Extents, fold: Fold) -> Self {
        let lanes = bytemuck::zeroed_vec(extents.inner.min(BAND).div_ceil(BLOCK));
        let step = |lane| if fold.has_positions() { (lane / extents.inner) as u32 } else { 0 };
        Self {
            reader,
            extents,
            fold,
            lanes,
            steps: (0..BLOCK).map(step).collect(),
            results: Vec::new(),
        }
    }

    /// The fold of these `steps` of each line in a `band`.
    fn reduce(&mut self, outer: usize, steps: Range<usize>, band: Range<usize>) -> &[Partial<F>] {
        use {Fold::*, Order::*};

        specialized!(
            self.fold,
            |fold| self.reduce_as(fold, outer, steps, band),
            Sum,
            Mean,
            Product,
            Squares,
            Norm,
            Max(Magnitude),
            Max(Lexicographic),
            Min(Magnitude),
            Min(Lexicographic)
        );
        &self.results
    }

    #[inline(always)]
    fn reduce_as(&mut self, fold: Fold, outer: usize, steps: Range<usize>, band: Range<usize>) {
        let Self { reader, extents, lanes, steps: offsets, results, .. } = self;
        if fold == Fold::Sum && extents.inner == 1 {
            results.clear();
            let start = extents.element(outer, 0, 0);
            return results.push(sum_along(reader, start + steps.start..start + steps.end));
        }
        let per_block = extents.steps_per_block(band.len());
        let is_sum = matches!(fold, Fold::Sum | Fold::Mean);
        let run_len = if is_sum { RUN * per_block } else { steps.len() };
        // A sum also keeps its rounding error.
        let (fields, all_fields) = (fold.width(), fold.width() + usize::from(is_sum));
        for ([_, total], part) in lanes.iter_mut().zip(ranges(band.len(), BLOCK)) {
            for lane in 0..part.len() {
                total.set(lane, Partial::identity(fold), all_fields);
            }
        }
        let mut products = [Complex::zero(); BLOCK / 4];
        for first in steps.clone().step_by(run_len) {
            let end = steps.end.min(first + run_len);
            for step in (first..end).step_by(per_block) {
                for ([run, _], part) in lanes.iter_mut().zip(ranges(band.len(), BLOCK)) {
                    let start = extents.element(outer, step, band.start + part.start);
                    let len = part.len() * per_block.min(end - step);
                    let mut values = reader.first_output(start..start + len);
                    let is_one_line = extents.inner == 1 && step > first;
                    if fold == Fold::Product && is_one_line && by_fours(values, &mut products) {
                        values = &products;
                    }
                    absorb(run, values, (step, offsets), step == first, fold);
                }
            }
            for ([run, total], part) in lanes.iter_mut().zip(ranges(band.len(), BLOCK)) {
                let mut rows = per_block.min(end - first);
                while rows > 1 {
                    let kept = rows.div_ceil(2);
                    let (later, count) = (kept * part.len(), (rows - kept) * part.len());
                    assert!(later <= BLOCK && count <= BLOCK - later && count <= later);
                    for lane in 0..count {
                        run.set(
                            lane,
                            run.get::<Partial<F>>(lane).join(run.get(later + lane), fold),
                            fields,
                        );
                    }
                    rows = kept;
                }
                for lane in 0..part.len().min(BLOCK) {
                    total.set(
                        lane,
                        total.get::<Partial<F>>(lane).extend(run.get(lane), fold),
                        all_fields,
                    );
                }
            }
        }
        results.clear();
        results.extend(
            (0..band.len()).map(|lane| lanes[lane / BLOCK][1].get::<Partial<F>>(lane % BLOCK)),
        );
    }
}

/// Folds a value into each lane. Its position is the `step`, and the lane's offset from that.
#[inline(always)]
fn absorb<F: Real>(
    run: &mut Lanes<F>,
    values: &[Complex<F>],
    (step, offsets): (usize, &[u32]),
    is_first: bool,
    fold: Fold,
) {
    let len = values.len().min(BLOCK);
    let (values, offsets) = (&values[..len], &offsets[..len]);
    if is_first {
        for lane in 0..len {
            let own = Partial::of(fold, values[lane], values[lane], step + offsets[lane] as usize);
            run.set(lane, own, fold.width());
        }
    } else {
        for lane in 0..len {
            let own = Partial::of(fold, values[lane], values[lane], step + offsets[lane] as usize);
            run.set(lane, run.get::<Partial<F>>(lane).join(own, fold), fold.width());
        }
    }
}

/// The sum of adjacent `elements`. It treats both parts alike, so they stay interleaved in registers.
#[inline(always)]
fn sum_along<F: Real>(reader: &mut Reader<F>, elements: Range<usize>) -> Partial<F> {
    let mut total = Partial::identity(Fold::Sum);
    let blocks = elements.len().div_ceil(BLOCK);
    let share = blocks / STREAMS;
    for turn in 0..blocks {
        let block =
            if turn < STREAMS * share { turn % STREAMS * share + turn / STREAMS } else { turn };
        let start = elements.start + block * BLOCK;
        let values = reader.first_output(start..elements.end.min(start + BLOCK));
        let (chunks, rest) = bytemuck::cast_slice(values).as_chunks::<32>();
        let mut lanes = [-F::host_from(0); 32];
        for chunk in chunks {
            lanes = core::array::from_fn(|lane| lanes[lane] + chunk[lane]);
        }
        let [mut re, mut im] = even_and_odd_sums(lanes);
        for &[x, y] in rest.as_chunks().0 {
            (re, im) = (re + x, im + y);
        }
        let sum = Complex::new(re, im);
        total = total.extend(Partial::of(Fold::Sum, sum, sum, 0), Fold::Sum);
    }
    total
}

/// Multiplies a whole block four values at a time, which spares most of them their exponents. It says
/// whether that was safe.
#[inline(always)]
fn by_fours<F: Real>(values: &[Complex<F>], products: &mut [Complex<F>; BLOCK / 4]) -> bool {
    let mut all_safe = values.len() == BLOCK;
    for (out, &four) in products.iter_mut().zip(values.as_chunks().0) {
        let (product, is_safe) = product_of_four(four);
        *out = product;
        all_safe &= is_safe;
    }
    all_safe
}
