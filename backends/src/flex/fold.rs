//! Reductions and scans on the host. Both turn their program so that its lines come one after another.

use core::ops::Range;

use argand_ops::expr::Kind;
use argand_ops::plan::Scan;
use argand_ops::{Complex, Fold, Partial, Real, ScanState, Window, inverse};
use burn_core::backend::TensorMetadata;
use burn_core::backend::ops::IntTensorOps;
use burn_core::tensor::{DType, ElementConversion};
use burn_flex::{Flex, FlexTensor};
use rayon::prelude::*;

use super::map::map;
use super::memory::zeros;
use super::source::{Source, TASK};
use super::storage::{Part, tensor, with_part};
use crate::call::{MapSpec, ReduceSpec, ScanSpec};
use crate::extension::Execute;
use crate::stored_shape;

/// How many elements a sum takes before it makes up for its rounding.
const RUN: usize = 16;

impl Execute<Flex> for ReduceSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        with_part!(self.map.dtype, |P| reduce::<P>(inputs, &self))
    }
}

impl Execute<Flex> for ScanSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        vec![with_part!(self.map.dtype, |P| scan::<P>(inputs, &self))]
    }
}

fn reduce<P: Part>(inputs: Vec<FlexTensor>, spec: &ReduceSpec) -> Vec<FlexTensor> {
    let (fold, order, len) = (spec.fold, spec.line_order(), spec.line_len());
    let turned = spec.map.turned(inputs.iter().map(FlexTensor::shape), |all| all.permuted(&order));
    let source = Source::new(inputs, &turned);
    let shape = spec.output_shape();
    let count: usize = shape.iter().product();
    let outputs = spec.output_types();
    let (kind, dtype) = outputs[0];
    let mut values: Vec<P> = zeros(count * kind.parts());
    let mut positions = zeros(if fold.has_positions() { count } else { 0 });

    // A task takes some whole lines, or a part of one. The parts are joined in a fixed order.
    let lines = TASK.div_ceil(len);
    let mut position_pieces = positions.chunks_mut(lines);
    let pieces = values.chunks_mut(lines * kind.parts());
    let tasks: Vec<_> = pieces.map(|piece| (piece, position_pieces.next())).collect();
    tasks.into_par_iter().enumerate().for_each(|(task, (values, mut positions))| {
        let elements = task * lines * len..count.min((task + 1) * lines) * len;
        let totals = if len <= TASK {
            fold_lines(&source, elements, len, fold)
        } else {
            let starts = elements.clone().into_par_iter().step_by(TASK);
            let part =
                |start| fold_lines(&source, start..elements.end.min(start + TASK), len, fold);
            let parts: Vec<Partial<P::Wide>> = starts.flat_map_iter(part).collect();
            vec![
                parts.into_iter().fold(Partial::identity(fold), |all, part| all.extend(part, fold)),
            ]
        };
        for (line, total) in totals.into_iter().enumerate() {
            let z = total.finish(P::Wide::from_elem(spec.divisor), fold);
            let parts = [P::store(z.re), P::store(z.im)];
            values[line * kind.parts()..][..kind.parts()].copy_from_slice(&parts[..kind.parts()]);
            if let Some(positions) = &mut positions {
                positions[line] = total.position();
            }
        }
    });

    let positions = outputs.get(1).map(|&(_, index)| {
        Flex::int_cast(tensor(positions, shape.clone().into(), DType::I64), index.into())
    });
    [tensor(values, stored_shape(&shape, kind), dtype)].into_iter().chain(positions).collect()
}

/// The fold of these `elements` for each line, of `len`, that they reach.
fn fold_lines<F: Real>(
    source: &Source,
    elements: Range<usize>,
    len: usize,
    fold: Fold,
) -> Vec<Partial<F>> {
    let mut totals = Vec::new();
    source.blocks(elements.clone(), |range, results| {
        let mut values = &results.output(0)[..range.len()];
        while !values.is_empty() {
            let at = range.end - values.len();
            let run = values.split_off(..values.len().min(len - at % len)).expect("it is in range");
            if at % len == 0 || at == elements.start {
                totals.push(Partial::identity(fold));
            }
            let total = totals.last_mut().expect("the line has begun");
            // A constant fold lets the loop of a sum compile on its own.
            *total = match fold {
                Fold::Sum => extended(*total, run, at % len, Fold::Sum),
                Fold::Mean => extended(*total, run, at % len, Fold::Mean),
                _ => extended(*total, run, at % len, fold),
            };
        }
    });
    totals
}

#[inline(always)]
fn extended<F: Real>(
    total: Partial<F>,
    run: &[Complex<F>],
    first: usize,
    fold: Fold,
) -> Partial<F> {
    run.chunks(RUN).zip((first..).step_by(RUN)).fold(total, |total, (chunk, first)| {
        let each = chunk.iter().zip(first..).map(|(&z, at)| Partial::of(fold, z, z, at));
        total.extend(each.reduce(|all, one| all.join(one, fold)).expect("a chunk has one"), fold)
    })
}

fn scan<P: Part>(inputs: Vec<FlexTensor>, spec: &ScanSpec) -> FlexTensor {
    let (Scan { axis, fold, reverse, exclusive }, dtype) = (spec.scan, spec.map.dtype);
    let shape = &spec.map.shape;
    let mut out: Vec<P> = zeros(2 * shape.iter().product::<usize>());

    let order: Vec<usize> = (0..shape.len()).filter(|&other| other != axis).chain([axis]).collect();
    let directed = |window: Window| if reverse { window.flipped(axis) } else { window };
    let stored = inputs.iter().map(FlexTensor::shape);
    let turned = spec.map.turned(stored, |all| directed(all).permuted(&order));
    let source = Source::new(inputs, &turned);

    let (len, last) = (shape[axis], spec.map.program.output_kinds().len() - 1);
    let share = TASK.next_multiple_of(len);
    out.as_chunks_mut().0.par_chunks_mut(share).enumerate().for_each(|(task, out)| {
        let (mut state, mut at) = (ScanState::start(fold), 0);
        source.blocks(task * share..task * share + out.len(), |range, results| {
            let elements = results.output(0).iter().zip(results.output(last)).take(range.len());
            for (out, (&z, &a)) in out[range.start - task * share..].iter_mut().zip(elements) {
                let next = state.step(z, a, fold);
                let h = if exclusive { state } else { next }.value(fold);
                *out = [P::store(h.re), P::store(h.im)];
                at += 1;
                state = if at % RUN == 0 { next.flushed(fold) } else { next };
                if at == len {
                    (state, at) = (ScanState::start(fold), 0);
                }
            }
        });
    });

    let out = tensor(out, stored_shape(&turned.shape, Kind::Complex), dtype);
    if axis == shape.len() - 1 && !reverse {
        return out;
    }
    let back = directed(Window::whole(&turned.shape).permuted(&inverse(&order)));
    map(vec![out], &MapSpec::through(back, Kind::Complex, dtype), dtype, P::store).remove(0)
}
