//! The stores of a pass, with scaling, truncation and the post-processing of real transforms.

use cubecl::prelude::*;

use super::packet::{Packet, Packets, single};
use super::pass::{LineCoords, PassArgs, Store, even_odd};
use crate::kernels::launch::StridedBuffer;
use crate::scalar::real::bits::{pin, zero};
use crate::{Complex, Real};

/// Scales `values`, and stores them at these indices, line by line.
#[cube]
pub(super) fn write<F: Real, N: Size>(
    output: &mut StridedBuffer,
    pass: &PassArgs,
    lines: &LineCoords,
    indices: &Sequence<usize>,
    values: &Packets<F, N>,
) {
    let lanes = lines.len();
    let scale = Vector::<F, N>::new(pass.scale.get::<F>());
    let signed_scale = Vector::<F, N>::new(pass.signed_scale.get::<F>());
    // Adding +0.0 keeps the conjugate of a real result from being -0.0, across a branch cut.
    let nothing = Vector::<F, N>::new(pin::<F>(zero::<F>()));
    #[unroll]
    for lane in 0..lanes {
        let row = output.row(&lines[lane]);
        #[unroll]
        for at in 0..values.len() {
            let value = values[at];
            let scaled =
                Packet::<F, N>::new(value.re * scale, fma(value.im, signed_scale, nothing));
            store::<F>(output, pass, row, indices[comptime!(at * lanes + lane)], scaled.lane(lane));
        }
    }
}

/// R2C post-processing of a bin and its mirror image.
#[cube]
pub(super) fn postprocessed_pair<F: Real, N: Size>(
    pass: &PassArgs,
    bin: usize,
    root: Packet<F, N>,
    spectrum: &Packets<F, N>,
) -> Packets<F, N> {
    let (even, odd) = even_odd::<F, N>(spectrum[0], spectrum[1], root);
    // At the DC bin, whose mirror image is the Nyquist bin, the imaginary parts cancel.
    let weight = select(bin == 0, pass.edge_scale.get::<F>(), F::new(1.0));
    let mut values = single::<Packet<F, N>>(even.plus(odd).scaled(weight));
    values.push(even.minus(odd).conj().scaled(weight));
    values
}

#[cube]
fn store<F: Real>(
    output: &mut StridedBuffer,
    pass: &PassArgs,
    row: usize,
    index: usize,
    z: Complex<F>,
) {
    match comptime!(pass.config.store) {
        Store::Plain => put::<F>(output, pass, row, index, z),
        Store::Hermitian => {
            let is_end = (index == 0) | (index == pass.nyquist);
            let end = Complex::<F>::from_real(z.re * pass.edge_scale.get::<F>());
            put::<F>(output, pass, row, index, Complex::<F>::choose(is_end, end, z));
        }
        Store::PackedReals => {
            if comptime!(pass.config.is_cut) {
                put::<F>(output, pass, row, 2 * index, z);
                put::<F>(output, pass, row, 2 * index + 1, z.swapped());
            } else {
                let mut samples = single::<Complex<F>>(z);
                samples.push(z.swapped());
                output.write::<F>(row, 2 * index, &samples);
            }
        }
    }
}

#[cube]
fn put<F: Real>(
    output: &mut StridedBuffer,
    pass: &PassArgs,
    row: usize,
    index: usize,
    z: Complex<F>,
) {
    let (origin, side) = (pass.output_origin, comptime!(pass.config.output));
    let place = pass.place(index, origin, side);
    let element = single::<Complex<F>>(pass.deconvolved::<F>(z, place, origin, side));
    if comptime!(pass.config.is_cut) {
        if place < pass.output_len {
            output.write::<F>(row, place, &element);
        }
    } else {
        output.write::<F>(row, place, &element);
    }
}
