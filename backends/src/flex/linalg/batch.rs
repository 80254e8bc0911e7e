//! Taking a batch through an algorithm: small matrices across vector lanes, and large ones one by one.

use argand_ops::Complex;
use argand_ops::expr::Kind;
use argand_ops::layout::Walk;
use burn_flex::FlexTensor;
use faer::Par;
use rayon::prelude::*;

use super::entry::{Entry, Float, LANES, Lanes, Scalar, vectorised};
use super::matrix::Matrix;
use crate::call::{Layout, batch_and_sides};
use crate::flex::memory::zeros;
use crate::flex::source::TASK;
use crate::flex::storage::{Elements, Numbers, tensor};

/// Up to this many rows and columns, the matrices of all lanes stay in the cache.
const MAX_LANE_SIDE: usize = 32;

/// A transposing copy takes this many rows at a time.
const ROWS: usize = 8;

/// An algorithm on column-major matrices. It may change its inputs, and its outputs hold earlier results.
pub(super) trait Algorithm: Sync {
    /// For small matrices. It must be inlined.
    fn unblocked<E: Entry>(&self, inputs: &mut [Matrix<E>], outputs: &mut [Matrix<E>]);

    /// For one matrix of any size.
    fn blocked<F: Float>(
        &self,
        inputs: &mut [Matrix<Scalar<F>>],
        outputs: &mut [Matrix<Scalar<F>>],
        _: Par,
    ) {
        vectorised(
            #[inline(always)]
            || self.unblocked(inputs, outputs),
        );
    }

    /// Whether the first output starts as the first input, which the algorithm is then not given.
    const IS_IN_PLACE: bool = false;
}

struct Input {
    elements: Elements,
    batch: Walk,
    sides: [usize; 2],
    steps: [isize; 2],
}

impl Input {
    fn new(tensor: FlexTensor, batch: &[usize]) -> Self {
        let (_, sides) = batch_and_sides(tensor.layout().shape());
        let elements = Elements::new(tensor, Kind::Complex);
        let (outer, &steps) = elements.strides.split_last_chunk().expect("a matrix has two axes");
        Self { batch: Walk::new(batch, &[outer]), sides, steps, elements }
    }

    /// Lanes past the last matrix repeat it.
    #[inline(always)]
    fn load<E: Entry>(&self, first: usize, count: usize, to: &mut Matrix<E>) {
        let (numbers, [down, along]): (Numbers<E::Part>, _) = (self.elements.numbers(), self.steps);
        let [rows, _] = self.sides;
        for lane in 0..E::LANES {
            let start = self.batch.offset(0, (first + lane).min(count - 1));
            for top in (0..rows).step_by(ROWS) {
                for (column, cells) in to.columns_mut().enumerate() {
                    let mut at = start + top as isize * down + column as isize * along;
                    for cell in &mut cells[top..rows.min(top + ROWS)] {
                        let pair = numbers.run(at, 2);
                        cell.set(lane, Complex::new(pair[0], pair[1]));
                        at += down;
                    }
                }
            }
        }
    }
}

/// Writes as many lanes as `to` has room for, row by row.
#[inline(always)]
fn store<E: Entry>(from: &Matrix<E>, to: &mut [E::Part]) {
    let (rows, columns) = (from.rows, from.columns);
    for (lane, to) in
        to.as_chunks_mut().0.chunks_exact_mut(rows * columns).enumerate().take(E::LANES)
    {
        for left in (0..columns).step_by(ROWS) {
            for (row, pairs) in to.chunks_exact_mut(columns).enumerate() {
                for (column, pair) in (left..).zip(&mut pairs[left..columns.min(left + ROWS)]) {
                    let value = from[(row, column)].get(lane);
                    *pair = [value.re, value.im];
                }
            }
        }
    }
}

/// Gives the `outputs`, to whose batch the `inputs` broadcast.
pub(super) fn run<F: Float, A: Algorithm>(
    algorithm: &A,
    inputs: Vec<FlexTensor>,
    outputs: Vec<Layout>,
) -> Vec<FlexTensor> {
    let (batch, _) = batch_and_sides(&outputs[0].0);
    let inputs: Vec<_> = inputs.into_iter().map(|input| Input::new(input, &batch)).collect();
    let sides: Vec<_> = outputs.iter().map(|(stored, _)| batch_and_sides(stored).1).collect();
    let mut numbers: Vec<Vec<F>> =
        outputs.iter().map(|(stored, _)| zeros(stored.num_elements())).collect();

    let count = batch.iter().product();
    let [rows, columns] = sides[0];
    let longest = inputs[0].sides.into_iter().chain([rows, columns]).max().expect("there are four");
    let work = rows * columns * longest;
    let job = Job { inputs: &inputs, sides: &sides, count, work, is_in_place: A::IS_IN_PLACE };
    if count >= LANES / 2 && longest <= MAX_LANE_SIDE {
        job.each::<Lanes<F>>(
            &mut numbers,
            #[inline(always)]
            |inputs, outputs| algorithm.unblocked(inputs, outputs),
        );
    } else {
        let is_shared = count < rayon::current_num_threads() && work >= 1 << 21;
        let threads = if is_shared { Par::rayon(0) } else { Par::Seq };
        job.each::<Scalar<F>>(&mut numbers, |inputs, outputs| {
            algorithm.blocked(inputs, outputs, threads)
        });
    }
    numbers
        .into_iter()
        .zip(outputs)
        .map(|(numbers, (shape, dtype))| tensor(numbers, shape, dtype))
        .collect()
}

struct Job<'a> {
    inputs: &'a [Input],
    /// Those of the outputs.
    sides: &'a [[usize; 2]],
    count: usize,
    /// About the multiplications for one matrix.
    work: usize,
    is_in_place: bool,
}

impl Job<'_> {
    fn each<E: Entry>(
        &self,
        outputs: &mut [Vec<E::Part>],
        compute: impl Fn(&mut [Matrix<E>], &mut [Matrix<E>]) + Sync,
    ) {
        let per_task = (TASK / self.work + 1)
            .max(self.count / (4 * rayon::current_num_threads()))
            .next_multiple_of(E::LANES);
        let mut tasks: Vec<Vec<_>> =
            (0..self.count.div_ceil(per_task)).map(|_| Vec::new()).collect();
        for (numbers, [rows, columns]) in outputs.iter_mut().zip(self.sides) {
            let chunks = numbers.chunks_mut(2 * rows * columns * per_task);
            tasks.iter_mut().zip(chunks).for_each(|(task, chunk)| task.push(chunk));
        }
        tasks.into_par_iter().enumerate().for_each(|(task, mut chunks)| {
            let given =
                self.inputs[usize::from(self.is_in_place)..].iter().map(|input| &input.sides);
            let mut matrices: Vec<_> =
                self.sides.iter().chain(given).map(|&sides| Matrix::zeros(sides)).collect();
            let (outputs, inputs) = matrices.split_at_mut(self.sides.len());
            let first = task * per_task;
            vectorised(
                #[inline(always)]
                || {
                    for at in (0..per_task.min(self.count - first)).step_by(E::LANES) {
                        let targets =
                            outputs[..usize::from(self.is_in_place)].iter_mut().chain(&mut *inputs);
                        for (input, target) in self.inputs.iter().zip(targets) {
                            input.load(first + at, self.count, target);
                        }
                        compute(inputs, outputs);
                        for (output, chunk) in outputs.iter().zip(&mut chunks) {
                            store(output, &mut chunk[2 * at * output.cells.len()..]);
                        }
                    }
                },
            );
        });
    }
}
