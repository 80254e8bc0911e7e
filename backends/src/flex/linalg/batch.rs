//! Taking a batch through an algorithm: small matrices across vector lanes, and large ones one by one.

use argand_ops::Complex;
use argand_ops::layout::{Walk, dense_strides};
use argand_ops::vectorised;
use burn_flex::FlexTensor;
use faer::Par;
use rayon::prelude::*;

use super::entry::{Entry, Float, LANES, Lanes, Scalar};
use super::matrix::Matrix;
use crate::call::{Layout, batch_and_sides};
use crate::flex::memory::Buffer;
use crate::flex::parallel::TASK;
use crate::flex::storage::{numbers, tensor};

/// Up to this many rows and columns, the matrices of all lanes stay in the cache.
const MAX_LANE_SIDE: usize = 32;

/// A transposing copy takes this many rows at a time.
const ROWS: usize = 16;

/// An algorithm on column-major matrices. It may change its inputs, and its outputs hold earlier
/// results.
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

/// An algorithm whose steps depend on its one input, which it may change.
pub(super) trait Iterative: Sync {
    fn decompose<F: Float>(
        &self,
        a: &mut Matrix<Scalar<F>>,
        outputs: &mut [Matrix<Scalar<F>>],
        threads: Par,
    );
}

/// Dense matrices, which may repeat along the batch.
struct Input {
    tensor: FlexTensor,
    batch: Walk,
    sides: [usize; 2],
}

impl Input {
    fn new(tensor: FlexTensor, batch: &[usize]) -> Self {
        let (own, sides) = batch_and_sides(tensor.layout().shape());
        let mut strides = dense_strides(&own, sides[0] * sides[1]);
        strides.iter_mut().zip(own).for_each(|(stride, len)| *stride *= isize::from(len > 1));
        let tensor = if tensor.layout().is_contiguous() { tensor } else { tensor.to_contiguous() };
        Self { tensor, batch: Walk::new(batch, &[strides]), sides }
    }

    /// Lanes past the last matrix repeat it.
    #[inline(always)]
    fn load<E: Entry>(&self, first: usize, count: usize, to: &mut Matrix<E>) {
        let ([rows, columns], (pairs, _)) =
            (self.sides, numbers::<E::Part>(&self.tensor).as_chunks::<2>());
        let mut matrices = [pairs; LANES];
        for (lane, matrix) in matrices[..E::LANES].iter_mut().enumerate() {
            *matrix = &pairs[self.batch.offset(0, (first + lane).min(count - 1)) as usize..]
                [..rows * columns];
        }
        for top in (0..rows).step_by(ROWS) {
            for (column, cells) in to.columns_mut().enumerate() {
                for (row, cell) in (top..).zip(&mut cells[top..rows.min(top + ROWS)]) {
                    *cell = E::from_fn(
                        #[inline(always)]
                        |lane| {
                            let [re, im] = matrices[lane][row * columns + column];
                            Complex::new(re, im)
                        },
                    );
                }
            }
        }
    }
}

/// Writes the matrix of each lane, row by row.
#[inline(always)]
fn store<E: Entry>(from: &Matrix<E>, to: &mut [E::Part]) {
    let (rows, columns, (pairs, _)) = (from.rows, from.columns, to.as_chunks_mut());
    for left in (0..columns).step_by(ROWS) {
        for row in 0..rows {
            for column in left..columns.min(left + ROWS) {
                let entry = &from[(row, column)];
                for lane in 0..E::LANES {
                    pairs[(lane * rows + row) * columns + column] =
                        [entry.get(lane).re, entry.get(lane).im];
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
    let job = Job::new(inputs, outputs, A::IS_IN_PLACE);
    if job.count >= LANES / 2 && job.longest <= MAX_LANE_SIDE {
        job.each::<Lanes<F>>(
            #[inline(always)]
            |inputs, outputs| algorithm.unblocked(inputs, outputs),
        )
    } else {
        let threads = job.threads();
        job.each::<Scalar<F>>(|inputs, outputs| algorithm.blocked(inputs, outputs, threads))
    }
}

/// The same for an algorithm that cannot use lanes.
pub(super) fn run_singly<F: Float, A: Iterative>(
    algorithm: &A,
    inputs: Vec<FlexTensor>,
    outputs: Vec<Layout>,
) -> Vec<FlexTensor> {
    let job = Job::new(inputs, outputs, false);
    let threads = job.threads();
    job.each::<Scalar<F>>(|inputs, outputs| algorithm.decompose(&mut inputs[0], outputs, threads))
}

struct Job {
    inputs: Vec<Input>,
    outputs: Vec<Layout>,
    /// Those of the outputs.
    sides: Vec<[usize; 2]>,
    count: usize,
    longest: usize,
    /// About the multiplications for one matrix.
    work: usize,
    is_in_place: bool,
}

impl Job {
    fn new(inputs: Vec<FlexTensor>, outputs: Vec<Layout>, is_in_place: bool) -> Self {
        let (batch, _) = batch_and_sides(&outputs[0].0);
        let inputs: Vec<_> = inputs.into_iter().map(|input| Input::new(input, &batch)).collect();
        let sides: Vec<_> = outputs.iter().map(|(stored, _)| batch_and_sides(stored).1).collect();
        let [[rows, columns], [height, width]] = [inputs[0].sides, sides[0]];
        let longest = rows.max(columns).max(height).max(width);
        let work = (rows * columns).max(height * width).saturating_mul(longest);
        Self { inputs, outputs, sides, count: batch.iter().product(), longest, work, is_in_place }
    }

    /// Those that share one matrix.
    fn threads(&self) -> Par {
        #[cfg(not(target_family = "wasm"))]
        if self.count < rayon::current_num_threads() && self.work >= 1 << 21 {
            return Par::rayon(0);
        }
        Par::Seq
    }

    fn each<E: Entry>(
        &self,
        compute: impl Fn(&mut [Matrix<E>], &mut [Matrix<E>]) + Sync,
    ) -> Vec<FlexTensor> {
        let len = |[rows, columns]: &[usize; 2], count: usize| 2 * rows * columns * count;
        let mut outputs: Vec<_> = self
            .sides
            .iter()
            .map(|sides| Buffer::new(len(sides, self.count.next_multiple_of(E::LANES))))
            .collect();
        let per_task = (TASK / self.work + 1)
            .max(self.count / (4 * rayon::current_num_threads()))
            .next_multiple_of(E::LANES);
        let mut tasks: Vec<Vec<_>> =
            (0..self.count.div_ceil(per_task)).map(|_| Vec::new()).collect();
        for (numbers, sides) in outputs.iter_mut().zip(&self.sides) {
            let chunks = numbers.chunks_mut(len(sides, per_task));
            tasks.iter_mut().zip(chunks).for_each(|(task, chunk)| task.push(chunk));
        }
        tasks.into_par_iter().enumerate().for_each(|(task, mut chunks)| {
            let given =
                self.inputs[usize::from(self.is_in_place)..].iter().map(|input| &input.sides);
            let mut matrices: Vec<_> =
                self.sides.iter().chain(given).map(|&sides| Matrix::zeros(sides)).collect();
            let (outputs, inputs) = matrices.split_at_mut(self.sides.len());
            let first = task * per_task;
            let len_of_task = per_task.min(self.count - first);
            vectorised(
                #[inline(always)]
                || {
                    for at in (0..len_of_task).step_by(E::LANES) {
                        let targets =
                            outputs[..usize::from(self.is_in_place)].iter_mut().chain(&mut *inputs);
                        for (input, target) in self.inputs.iter().zip(targets) {
                            input.load(first + at, self.count, target);
                        }
                        compute(inputs, outputs);
                        if at + E::LANES >= len_of_task {
                            // The results take no pages until they are written, and so can have
                            // those of the inputs.
                            inputs.iter_mut().for_each(|input| input.cells = Vec::new());
                        }
                        for (output, chunk) in outputs.iter().zip(&mut chunks) {
                            store(output, &mut chunk[len(&[output.rows, output.columns], at)..]);
                        }
                    }
                },
            );
        });
        let finished = |((mut numbers, sides), (shape, dtype)): ((Buffer<_>, _), Layout)| {
            numbers.truncate(len(sides, self.count));
            tensor(numbers, shape, dtype)
        };
        outputs.into_iter().zip(&self.sides).zip(self.outputs.clone()).map(finished).collect()
    }
}
