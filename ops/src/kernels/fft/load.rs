//! The loads of a pass, with zero padding and the pre-processing of real transforms.

use cubecl::prelude::*;

use super::packet::{Packet, Packets, packed, products};
use super::pass::{LineCoords, Load, PassArgs, clamped, even_odd};
use super::tables::Tables;
use crate::kernels::launch::Source;
use crate::scalar::real::bits::zero;
use crate::{Complex, Real};

/// The elements at these indices, line by line.
#[cube]
pub(super) fn read<F: Real, N: Size>(
    source: &Source,
    pass: &PassArgs,
    tables: &Tables,
    lines: &LineCoords,
    indices: &Sequence<usize>,
) -> Packets<F, N> {
    let values = match comptime!(pass.config.load) {
        Load::Plain => signed::<F, N>(pass, &fetch::<F>(source, pass, lines, indices)),
        Load::PackedReals => packed::<F, N>(&pairs::<F>(source, pass, lines, indices)),
        Load::Hermitian => signed::<F, N>(pass, &bins::<F>(source, pass, lines, indices, 2.0f32)),
        Load::C2rPreprocess => preprocessed::<F, N>(source, pass, tables, lines, indices),
        Load::R2cPostprocess => postprocessed::<F, N>(source, pass, tables, lines, indices),
    };
    if comptime!(pass.config.chirps_in) {
        products::<F, N>(&values, &tables.chirps::<F, N>(&clamped(indices, pass.complex_len)))
    } else {
        values
    }
}

/// A bin and its mirror image, for C2R pre-processing.
#[cube]
pub(super) fn read_mirrored<F: Real, N: Size>(
    source: &Source,
    pass: &PassArgs,
    lines: &LineCoords,
    bin: usize,
) -> Packets<F, N> {
    let indices = pass.mirrored(bin, lines.len());
    let both = signed::<F, N>(pass, &fetch::<F>(source, pass, lines, &indices));
    // As in `bins`, but for all lines at once. The DC bin's mirror image is the Nyquist bin.
    let weight = Vector::<F, N>::new(select(bin == 0, pass.edge_scale.get::<F>(), F::new(1.0)));
    let mut values = Sequence::new();
    #[unroll]
    for at in 0..both.len() {
        let value = both[at];
        let im = select(bin == 0, Vector::<F, N>::new(zero::<F>()), value.im);
        values.push(Packet::<F, N>::new(value.re * weight, im));
    }
    values
}

/// The input at these indices, or zero past its end.
#[cube]
fn fetch<F: Real>(
    source: &Source,
    pass: &PassArgs,
    lines: &LineCoords,
    indices: &Sequence<usize>,
) -> Sequence<Complex<F>> {
    let (origin, side) = (pass.input_origin, comptime!(pass.config.input));
    let mut places = Sequence::<usize>::new();
    #[unroll]
    for at in 0..indices.len() {
        places.push(pass.place(indices[at], origin, side));
    }
    let found = if comptime!(pass.config.is_padded) {
        source.evaluate_at::<F>(lines, &clamped(&places, pass.input_len), 1usize)
    } else {
        source.evaluate_at::<F>(lines, &places, 1usize)
    };
    let mut elements = Sequence::new();
    #[unroll]
    for at in 0..indices.len() {
        let element = pass.deconvolved::<F>(found[at], places[at], origin, side);
        if comptime!(pass.config.is_padded) {
            let is_given = places[at] < pass.input_len;
            elements.push(Complex::<F>::choose(is_given, element, Complex::<F>::zero()));
        } else {
            elements.push(element);
        }
    }
    elements
}

#[cube]
fn signed<F: Real, N: Size>(pass: &PassArgs, elements: &Sequence<Complex<F>>) -> Packets<F, N> {
    let (values, sign) = (packed::<F, N>(elements), Vector::<F, N>::new(pass.sign.get::<F>()));
    let mut signed = Sequence::new();
    #[unroll]
    for at in 0..values.len() {
        let value = values[at];
        signed.push(Packet::<F, N>::new(value.re, value.im * sign));
    }
    signed
}

#[cube]
fn pairs<F: Real>(
    source: &Source,
    pass: &PassArgs,
    lines: &LineCoords,
    indices: &Sequence<usize>,
) -> Sequence<Complex<F>> {
    let count = indices.len();
    let is_padded = comptime!(pass.config.is_padded);
    // The input may end between two samples, so a padded one is read a sample at a time.
    let mut samples = Sequence::<usize>::new();
    #[unroll]
    for part in 0..comptime!(1 + usize::from(is_padded)) {
        #[unroll]
        for at in 0..count {
            samples.push(2 * indices[at] + part);
        }
    }
    let found = if is_padded {
        fetch::<F>(source, pass, lines, &samples)
    } else {
        source.evaluate_at::<F>(lines, &samples, 2usize)
    };
    let mut elements = Sequence::new();
    #[unroll]
    for at in 0..count {
        let even = found[comptime!(if is_padded { at } else { 2 * at })];
        let odd = found[comptime!(if is_padded { count + at } else { 2 * at + 1 })];
        elements.push(Complex::<F>::new(even.re, odd.re));
    }
    elements
}

/// Bins times `weight`, but for the DC and Nyquist bins, which are real and have their own.
#[cube]
fn bins<F: Real>(
    source: &Source,
    pass: &PassArgs,
    lines: &LineCoords,
    indices: &Sequence<usize>,
    #[comptime] weight: f32,
) -> Sequence<Complex<F>> {
    let found = fetch::<F>(source, pass, lines, indices);
    let mut elements = Sequence::new();
    #[unroll]
    for at in 0..indices.len() {
        let (bin, index) = (found[at], indices[at]);
        let is_end = (index == 0) | (index == pass.nyquist);
        elements.push(Complex::<F>::new(
            bin.re * select(is_end, pass.edge_scale.get::<F>(), F::new(weight)),
            select(is_end, zero::<F>(), bin.im * F::new(weight)),
        ));
    }
    elements
}

#[cube]
fn preprocessed<F: Real, N: Size>(
    source: &Source,
    pass: &PassArgs,
    tables: &Tables,
    lines: &LineCoords,
    indices: &Sequence<usize>,
) -> Packets<F, N> {
    let count = indices.len();
    let mut both = Sequence::<usize>::new();
    #[unroll]
    for at in 0..comptime!(2 * count) {
        let index = indices[comptime!(at % count)];
        let wanted = if comptime!(at < count) {
            index
        } else {
            pass.complex_len - min(index, pass.complex_len)
        };
        // Bluestein's padding reads as zero, by lying past the input.
        if comptime!(pass.config.chirps_in) {
            both.push(select(index < pass.complex_len, wanted, pass.input_len));
        } else {
            both.push(wanted);
        }
    }
    let found = signed::<F, N>(pass, &bins::<F>(source, pass, lines, &both, 1.0f32));
    let roots = tables.real_twiddles::<F, N>(&clamped(indices, pass.complex_len));
    let half = roots.len();
    let mut values = Sequence::new();
    #[unroll]
    for at in 0..half {
        let (even, odd) = even_odd::<F, N>(found[at], found[comptime!(half + at)], roots[at]);
        values.push(even.minus(odd));
    }
    values
}

#[cube]
fn postprocessed<F: Real, N: Size>(
    source: &Source,
    pass: &PassArgs,
    tables: &Tables,
    lines: &LineCoords,
    indices: &Sequence<usize>,
) -> Packets<F, N> {
    let mut own = Sequence::<usize>::new();
    let mut mirrored = Sequence::<usize>::new();
    #[unroll]
    for at in 0..indices.len() {
        let index = indices[at];
        own.push(select(index == pass.complex_len, 0, index));
        mirrored.push(select(index == 0, 0, pass.complex_len - index));
    }
    let own = packed::<F, N>(&fetch::<F>(source, pass, lines, &own));
    let mirrored = packed::<F, N>(&fetch::<F>(source, pass, lines, &mirrored));
    let roots = tables.real_twiddles::<F, N>(indices);
    let mut values = Sequence::new();
    #[unroll]
    for at in 0..roots.len() {
        let (even, odd) = even_odd::<F, N>(own[at], mirrored[at], roots[at]);
        values.push(even.plus(odd));
    }
    values
}
