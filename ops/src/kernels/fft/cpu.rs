//! A pass on a CPU. A core takes several lines at once, one in each lane of its vectors.
//!
//! The stages are chosen at run time, so all powers of two share their kernels, as do all other lengths.

use cubecl::prelude::*;

use super::butterfly::butterfly;
use super::load::{read, read_mirrored};
use super::packet::{Packet, single};
use super::pass::{LineCoords, LineIndexer, Load, PassArgs, Store, even_odd};
use super::store::{postprocessed_pair, write};
use super::tables::Tables;
use crate::kernels::launch::{Source, StridedBuffer, item, unwritten};
use crate::plan::Traversal;
use crate::plan::fft::{CPU_RADICES, LineMemory};
use crate::{Complex, Real};

/// How many lines a core takes at once.
pub(super) const LANES: usize = 8;

/// An inter-pass twiddle is the product of two: one within a run of this length, and one for the run.
const RUN: usize = 32;

/// How many adjacent results of a line are stored before the next line's. Lines that lie a power of
/// two apart evict each other from the cache.
const STORE_RUN: usize = 4;

const CACHE_LINE: usize = 64;

/// After this many adjacent cache lines, the hardware prefetcher takes over.
const PREFETCH_LINES: usize = 64;

type SimdWidth = Const<LANES>;

/// Uninitialised stack memory.
#[derive(CubeType)]
struct Scratch<F: Real> {
    parts: Array<Vector<F, SimdWidth>>,
}

#[cube]
impl<F: Real> Scratch<F> {
    fn new(#[comptime] len: usize) -> Scratch<F> {
        Scratch::<F> { parts: unwritten::<Vector<F, SimdWidth>>(comptime!(2 * len)) }
    }

    fn read(&self, at: usize) -> Packet<F, SimdWidth> {
        Packet::<F, SimdWidth>::new(self.parts[2 * at], self.parts[2 * at + 1])
    }

    fn write(&mut self, at: usize, value: Packet<F, SimdWidth>) {
        self.parts[2 * at] = value.re;
        self.parts[2 * at + 1] = value.im;
    }
}

/// Lines have `len` elements, and as many stages of each of the radices as `counts` says.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn fft_cpu<F: Real>(
    source: &Source,
    output: &mut StridedBuffer,
    pass: &PassArgs,
    tables: &Tables,
    len: usize,
    counts: &Sequence<usize>,
    #[comptime] is_power_of_two: bool,
    #[comptime] strided: (bool, bool),
) {
    let first = item(Traversal::Chunks) * LANES;
    // The stages ping-pong between the two halves. A Nyquist bin may follow either.
    let mut scratch = Scratch::<F>::new(comptime!(2 * LineMemory::CPU_MAX_LEN + 1));
    if first < pass.lines {
        let lines = pass.locate(first, LANES);
        let input_indexer = pass.input_indexer(&lines);
        // Bluestein's algorithm starts with zeros in the second half, and drops it at the end.
        let input_len = if comptime!(pass.config.chirps_in) { len.div_ceil(2) } else { len };
        let output_len = if comptime!(pass.config.chirps_out) { len.div_ceil(2) } else { len };
        let mut prefetched = F::new(0.0);
        #[unroll]
        for input in 0..source.inputs.len() {
            let per = comptime!(1 + usize::from(pass.config.load == Load::PackedReals));
            prefetched += prefetch::<F>(
                &source.inputs[input],
                &lines,
                &input_indexer,
                input_len,
                pass.input_len,
                per,
                comptime!(strided.0),
            );
        }
        // The compiler cannot tell that this is never read, and so keeps the loads.
        scratch.write(len, Packet::<F, SimdWidth>::splat(Complex::<F>::from_real(prefetched)));
        if comptime!(pass.config.preprocesses_whole_lines()) {
            for bin in 0..len / 2 + 1 {
                let both = read_mirrored::<F, SimdWidth>(source, pass, &lines, bin);
                let (even, odd) =
                    even_odd::<F, SimdWidth>(both[0], both[1], root::<F>(tables, bin));
                scratch.write(len - bin, even.plus(odd).conj());
                scratch.write(bin, even.minus(odd));
            }
        } else {
            for position in 0..input_len {
                let indices = input_indexer.indices(&single::<usize>(position));
                let values = read::<F, SimdWidth>(source, pass, tables, &lines, &indices);
                scratch.write(position, values[0]);
            }
        }
        for position in input_len..len {
            scratch.write(position, Packet::<F, SimdWidth>::splat(Complex::<F>::zero()));
        }
        if comptime!(pass.config.is_twiddled) {
            twiddle::<F>(&mut scratch, pass, tables, &lines, len);
        }

        let mut from = 0usize;
        for round in 0..comptime!(1 + usize::from(pass.config.is_convolution)).runtime() {
            if comptime!(pass.config.is_convolution) {
                for position in 0..len * round {
                    let indices = input_indexer.indices(&single::<usize>(position));
                    let value = single::<Packet<F, SimdWidth>>(scratch.read(from + position));
                    let filtered = PassArgs::filtered::<F, SimdWidth>(tables, &indices, &value);
                    scratch.write(from + position, filtered[0]);
                }
            }
            let mut before = 1usize;
            #[unroll]
            for at in 0..counts.len() {
                let radix = comptime!(CPU_RADICES[at]);
                if comptime!(radix.is_power_of_two() || !is_power_of_two) {
                    for _ in 0..counts[at] {
                        stage::<F>(&mut scratch, tables, from, len, before, radix);
                        from = len - from;
                        before *= radix;
                    }
                }
            }
        }

        let output_indexer = pass.output_indexer(&lines, len);
        let postprocesses = comptime!(pass.config.postprocesses);
        if comptime!(strided.1) {
            let per = comptime!(1 + usize::from(pass.config.store == Store::PackedReals));
            let prefetched = prefetch::<F>(
                &*output,
                &lines,
                &output_indexer,
                output_len,
                pass.output_len,
                per,
                true,
            );
            scratch.write(
                len - from,
                Packet::<F, SimdWidth>::splat(Complex::<F>::from_real(prefetched)),
            );
        }
        if comptime!(pass.config.chirps_out) {
            for position in 0..output_len {
                let indices = output_indexer.indices(&single::<usize>(position));
                let value = single::<Packet<F, SimdWidth>>(scratch.read(from + position));
                let value = pass.unchirped::<F, SimdWidth>(tables, &indices, value);
                scratch.write(from + position, value[0]);
            }
        }
        if postprocesses {
            for bin in 0..pass.complex_len / 2 + 1 {
                let mut both = single::<Packet<F, SimdWidth>>(scratch.read(from + bin));
                both.push(scratch.read(from + select(bin == 0, 0, pass.complex_len - bin)));
                let bins =
                    postprocessed_pair::<F, SimdWidth>(pass, bin, root::<F>(tables, bin), &both);
                scratch.write(from + bin, bins[0]);
                scratch.write(from + pass.complex_len - bin, bins[1]);
            }
        }
        let count = if postprocesses { pass.complex_len + 1 } else { output_len };
        let store_run = comptime!(if strided.1 { 1 } else { STORE_RUN });
        for iter in 0..count.div_ceil(store_run) {
            let mut positions = Sequence::<usize>::new();
            let mut values = Sequence::<Packet<F, SimdWidth>>::new();
            #[unroll]
            for at in 0..store_run {
                // The last result stands in for those past the end.
                let position = min(iter * store_run + at, count - 1);
                positions.push(position);
                values.push(scratch.read(from + position));
            }
            write::<F, SimdWidth>(
                output,
                pass,
                &lines,
                &output_indexer.indices(&positions),
                &values,
            );
        }
    }
}

/// The root that joins the even and the odd samples at a bin.
#[cube]
fn root<F: Real>(tables: &Tables, bin: usize) -> Packet<F, SimdWidth> {
    let roots = tables.real_twiddles::<F, Const<1>>(&single::<usize>(bin));
    Packet::<F, SimdWidth>::splat(roots[0].lane(0usize))
}

/// Loads `len` positions of the lines into the cache, in a loop so short that many loads overlap. The
/// hardware prefetcher misses reads that alternate among lines, or that lie far apart.
///
/// A position has `per` elements, and a line has `bound`.
#[cube]
fn prefetch<F: Real>(
    array: &StridedBuffer,
    lines: &LineCoords,
    indexer: &LineIndexer,
    len: usize,
    bound: usize,
    #[comptime] per: usize,
    #[comptime] is_strided: bool,
) -> F {
    let step = comptime!(if is_strided { 1 } else { CACHE_LINE / 2 / size_of::<F>() });
    let len = if is_strided { len } else { min(len, comptime!(PREFETCH_LINES * step)) };
    let mut sum = F::new(0.0);
    #[unroll]
    for lane in comptime!(if is_strided { LANES - 1 } else { 0 })..LANES {
        let row = array.row(&lines[lane]);
        for iter in 0..len.div_ceil(step) {
            let element = (indexer.firsts[lane] + iter * step * indexer.step) * per;
            sum += array.prefetch::<F>(row, min(element, bound - 1));
        }
    }
    sum
}

#[cube]
fn twiddle<F: Real>(
    scratch: &mut Scratch<F>,
    pass: &PassArgs,
    tables: &Tables,
    lines: &LineCoords,
    len: usize,
) {
    let mut near = Scratch::<F>::new(RUN);
    for position in 0..min(len, RUN) {
        let pass_twiddles =
            pass.pass_twiddles::<F, SimdWidth>(tables, lines, &single::<usize>(position));
        near.write(position, pass_twiddles[0]);
    }
    for run in 0..len.div_ceil(RUN) {
        let first = run * RUN;
        let far = pass.pass_twiddles::<F, SimdWidth>(tables, lines, &single::<usize>(first));
        for at in 0..min(len - first, RUN) {
            let value = scratch.read(first + at);
            scratch.write(first + at, value.times(near.read(at).times(far[0])));
        }
    }
}

/// One radix stage, from the half that starts at `from` into the other. `before` is the length so
/// far.
#[cube]
fn stage<F: Real>(
    scratch: &mut Scratch<F>,
    tables: &Tables,
    from: usize,
    len: usize,
    before: usize,
    #[comptime] radix: usize,
) {
    let count = len / radix;
    for group in 0..count / before {
        for within in 0..before {
            let first = from + group * before + within;
            let mut values = single::<Packet<F, SimdWidth>>(scratch.read(first));
            #[unroll]
            for at in 1..radix {
                let twiddle = tables.twiddle::<F>(tables.first + at * before - 1 + within);
                values.push(
                    scratch.read(first + at * count).times(Packet::<F, SimdWidth>::splat(twiddle)),
                );
            }
            let results = butterfly::<F, SimdWidth>(&values);
            #[unroll]
            for at in 0..radix {
                scratch.write(len - from + (group * radix + at) * before + within, results[at]);
            }
        }
    }
}
