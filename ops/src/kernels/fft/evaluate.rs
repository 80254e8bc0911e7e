//! Evaluating an expression at every input of a butterfly, without unrolling all of it.

use cubecl::prelude::*;

use crate::kernels::launch::{Lanes, Source, SourceExpand, expand_program};
use crate::scalar::real::primitives::hidden_zero;
use crate::{Complex, Real};

/// The cost up to which a program is unrolled for each element of a butterfly.
const SHORT: usize = 12;

#[cube]
impl Source {
    /// The one output at each of `firsts` and the `lanes` that follow it, cycling through the `rows`.
    ///
    /// Only the common path of a short program is unrolled. The rest is a loop.
    #[allow(clippy::collapsible_if, reason = "the outer test is made while compiling")]
    pub(super) fn evaluate_at<F: Real>(
        &self,
        rows: &Sequence<Sequence<usize>>,
        firsts: &Sequence<usize>,
        #[comptime] lanes: usize,
    ) -> Sequence<Complex<F>> {
        let program = comptime!(self.program.clone());
        let is_short = comptime!(program.cost() <= SHORT);
        let count = firsts.len();
        let len = comptime!(count * lanes);
        let mut results = Array::<F>::new(comptime!(2 * len));
        let mut wanted = 1u32;
        if is_short {
            let loaded = self.load_at::<F>(rows, firsts, 0usize, lanes);
            let (common, rare) =
                expand_program::<F>(comptime!(program.clone()), &loaded, &self.scalars, len, false);
            #[unroll]
            for at in 0..len {
                let value = common[0][at];
                results[at] = value.re;
                results[comptime!(len + at)] = value.im;
            }
            wanted = rare as u32;
        }
        if comptime!(!is_short || program.has_rare_path()) {
            if wanted != 0 {
                // The hidden zero makes these new loads, so that the first need not stay in registers.
                let loaded = self.load_at::<F>(rows, firsts, hidden_zero() as usize, lanes);
                let looped = self.evaluate_in_loop::<F>(&loaded, len, is_short);
                #[unroll]
                for at in 0..comptime!(2 * len) {
                    results[at] = looped[at];
                }
            }
        }
        let mut values = Sequence::new();
        #[unroll]
        for at in 0..len {
            let value = Complex::<F>::new(results[at], results[comptime!(len + at)]);
            values.push(if comptime!(program.cost() > 0) { value.pinned() } else { value });
        }
        values
    }

    fn load_at<F: Real>(
        &self,
        rows: &Sequence<Sequence<usize>>,
        firsts: &Sequence<usize>,
        offset: usize,
        #[comptime] lanes: usize,
    ) -> Lanes<F> {
        let count = rows.len();
        let mut loaded = Sequence::new();
        #[unroll]
        for position in 0..self.inputs.len() {
            let input = &self.inputs[position];
            let mut starts = Sequence::<usize>::new();
            #[unroll]
            for row in 0..count {
                starts.push(input.row(&rows[row]) + offset);
            }
            let mut values = Sequence::<Complex<F>>::new();
            #[unroll]
            for at in 0..firsts.len() {
                let run = input.read::<F>(starts[comptime!(at % count)], firsts[at], lanes);
                #[unroll]
                for lane in 0..lanes {
                    values.push(run[lane]);
                }
            }
            loaded.push(values);
        }
        loaded
    }

    /// The real parts of the one output for `len` loaded elements, and then the imaginary parts.
    fn evaluate_in_loop<F: Real>(
        &self,
        loaded: &Lanes<F>,
        #[comptime] len: usize,
        #[comptime] is_rare: bool,
    ) -> Array<F> {
        let program = comptime!(self.program.clone());
        let inputs = loaded.len();
        let mut parts = Array::<F>::new(comptime!(2 * len * inputs));
        #[unroll]
        for at in 0..comptime!(len * inputs) {
            let value = loaded[comptime!(at / len)][comptime!(at % len)];
            parts[at] = value.re;
            parts[comptime!(len * inputs + at)] = value.im;
        }
        let mut results = Array::<F>::new(comptime!(2 * len));
        let mut wanted = 1u32;
        #[unroll]
        for pass in
            comptime!(usize::from(is_rare))..comptime!(1 + usize::from(program.has_rare_path()))
        {
            if wanted != 0 {
                let mut rare = 0u32;
                // The hidden zero keeps the compiler from unrolling the loop.
                for element in 0..len + hidden_zero() as usize {
                    let mut own = Sequence::new();
                    #[unroll]
                    for position in 0..inputs {
                        let at = comptime!(position * len) + element;
                        let mut lane = Sequence::<Complex<F>>::new();
                        lane.push(Complex::<F>::new(
                            parts[at],
                            parts[comptime!(len * inputs) + at],
                        ));
                        own.push(lane);
                    }
                    let (found, was_rare) = expand_program::<F>(
                        comptime!(program.clone()),
                        &own,
                        &self.scalars,
                        1usize,
                        comptime!(pass == 1),
                    );
                    rare |= was_rare as u32;
                    let value = found[0][0];
                    results[element] = value.re;
                    results[len + element] = value.im;
                }
                wanted = rare;
            }
        }
        results
    }
}
