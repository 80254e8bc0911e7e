//! Storing the results of lines.

use cubecl::prelude::*;

use super::packet::{Value, Values, just};
use super::pass::{Course, Exit, Lines, halves};
use crate::kernels::launch::operand::Operand;
use crate::scalar::real::bits::{pin, zero};
use crate::{Complex, Real};

/// Scales `values`, and stores them at these indices, line by line.
#[cube]
pub(super) fn write<F: Real, N: Size>(
    output: &mut Operand,
    course: &Course,
    lines: &Lines,
    indices: &Sequence<usize>,
    values: &Values<F, N>,
) {
    let lanes = lines.len();
    let scale = Vector::<F, N>::new(course.scale.get::<F>());
    let signed_scale = Vector::<F, N>::new(course.signed_scale.get::<F>());
    // Adding it keeps the conjugate of a real result off the far side of a branch cut.
    let nothing = Vector::<F, N>::new(pin::<F>(zero::<F>()));
    #[unroll]
    for lane in 0..lanes {
        let row = output.row(&lines[lane]);
        #[unroll]
        for at in 0..values.len() {
            let value = values[at];
            let scaled = Value::<F, N>::new(value.re * scale, fma(value.im, signed_scale, nothing));
            store::<F>(
                output,
                course,
                row,
                indices[comptime!(at * lanes + lane)],
                scaled.lane(lane),
            );
        }
    }
}

/// A bin and its mirror image, from the spectrum of pairs at both and the bin's root.
#[cube]
pub(super) fn untangled_pair<F: Real, N: Size>(
    course: &Course,
    bin: usize,
    root: Value<F, N>,
    spectrum: &Values<F, N>,
) -> Values<F, N> {
    let (even, odd) = halves::<F, N>(spectrum[0], spectrum[1], root);
    // At the DC bin, whose mirror image is the Nyquist bin, the imaginary parts cancel.
    let weight = select(bin == 0, course.ends.get::<F>(), F::new(1.0));
    let mut values = just::<Value<F, N>>(even.plus(odd).scaled(weight));
    values.push(even.minus(odd).conj().scaled(weight));
    values
}

#[cube]
fn store<F: Real>(output: &mut Operand, course: &Course, row: usize, index: usize, z: Complex<F>) {
    match comptime!(course.recipe.exit) {
        Exit::Plain => put::<F>(output, course, row, index, z),
        Exit::Bins => {
            let is_end = (index == 0) | (index == course.nyquist);
            let end = Complex::<F>::from_real(z.re * course.ends.get::<F>());
            put::<F>(output, course, row, index, Complex::<F>::choose(is_end, end, z));
        }
        Exit::Pairs => {
            if comptime!(course.recipe.is_cut) {
                put::<F>(output, course, row, 2 * index, z);
                put::<F>(output, course, row, 2 * index + 1, z.swapped());
            } else {
                let mut samples = just::<Complex<F>>(z);
                samples.push(z.swapped());
                output.write::<F>(row, 2 * index, &samples);
            }
        }
    }
}

#[cube]
fn put<F: Real>(output: &mut Operand, course: &Course, row: usize, index: usize, z: Complex<F>) {
    if comptime!(course.recipe.is_cut) {
        if index < course.kept {
            output.write::<F>(row, index, &just::<Complex<F>>(z));
        }
    } else {
        output.write::<F>(row, index, &just::<Complex<F>>(z));
    }
}
