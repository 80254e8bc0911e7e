//! An FFT pass on a GPU. The first stage loads from global memory, the last one stores to it, and the
//! stages exchange values through shared memory.

use cubecl::prelude::*;

use super::butterfly::butterfly;
use super::load::read;
use super::packet::{Packet, Packets, packed, products, single};
use super::pass::{LineCoords, PassArgs, clamped};
use super::store::{postprocessed_pair, write};
use super::tables::Tables;
use crate::kernels::launch::{Source, StridedBuffer};
use crate::plan::fft::cube_layout::{CubeLayout, RadixStage};
use crate::{Complex, Real, SharedComplex};

type One = Const<1>;

/// The values of each of a unit's butterflies.
type Registers<F> = Sequence<Packets<F, One>>;

/// A unit's place in its cube.
#[derive(CubeType)]
struct UnitPos {
    line: LineCoords,
    has_line: bool,
    /// Where the line starts in shared memory.
    start: usize,
    /// The unit's rank among those of its line.
    member: usize,
    #[cube(comptime)]
    width: usize,
}

#[cube]
impl UnitPos {
    fn new(
        pass: &PassArgs,
        #[comptime] layout: CubeLayout,
        #[comptime] is_strided: bool,
    ) -> UnitPos {
        let (lines, width) = (comptime!(layout.lines), comptime!(layout.width));
        let unit = UNIT_POS_X as usize;
        let slot = if is_strided { unit % lines } else { unit / width };
        let line = CUBE_POS * lines + slot;
        UnitPos {
            line: pass.locate(line, 1usize),
            has_line: line < pass.lines,
            start: slot * comptime!(layout.pitch),
            member: if is_strided { unit / lines } else { unit % width },
            width,
        }
    }

    /// Its butterfly in this iteration. A unit that has none repeats the last, and stores nothing.
    fn butterfly(&self, #[comptime] stage: RadixStage, #[comptime] iter: usize) -> usize {
        let butterfly = self.member + comptime!(iter * self.width);
        if comptime!((iter + 1) * self.width > stage.count) {
            min(butterfly, comptime!(stage.count - 1))
        } else {
            butterfly
        }
    }

    fn has_butterfly(&self, #[comptime] stage: RadixStage, #[comptime] iter: usize) -> bool {
        self.member + comptime!(iter * self.width) < comptime!(stage.count)
    }

    /// Where in the line that butterfly's inputs are, and the results of a last stage.
    ///
    /// Bluestein's algorithm starts with zeros in the second half, and drops it at the end.
    fn positions(
        &self,
        #[comptime] stage: RadixStage,
        #[comptime] iter: usize,
        #[comptime] is_half: bool,
    ) -> Sequence<usize> {
        let count = comptime!(if is_half { stage.radix.div_ceil(2) } else { stage.radix });
        steps(self.butterfly(stage, iter), comptime!(stage.count), count)
    }
}

#[cube]
fn steps(first: usize, #[comptime] step: usize, #[comptime] count: usize) -> Sequence<usize> {
    let mut all = Sequence::<usize>::new();
    #[unroll]
    for at in 0..count {
        all.push(first + comptime!(at * step));
    }
    all
}

/// What a spectrum is multiplied by, in place of the table of Bluestein's algorithm.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Filter {
    factor: Source,
    scale: InputScalar,
}

/// There is one `filter` or none.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn fft_gpu<F: Real>(
    source: &Source,
    output: &mut StridedBuffer,
    filter: &Sequence<Filter>,
    pass: &PassArgs,
    tables: &Tables,
    #[comptime] layout: CubeLayout,
) {
    let count = comptime!(layout.stages.len());
    // Some drivers fail on a kernel that even declares shared memory.
    let mut shared = Sequence::<SharedComplex<F>>::new();
    if comptime!(layout.pitch > 0) {
        shared.push(SharedComplex::<F>::new(comptime!(layout.lines * layout.pitch)));
    }
    let mut places = Sequence::<UnitPos>::new();
    places.push(UnitPos::new(pass, comptime!(layout.clone()), comptime!(layout.reads_strided)));
    places.push(UnitPos::new(pass, comptime!(layout.clone()), comptime!(layout.writes_strided)));

    let mut registers = Sequence::<Registers<F>>::new();
    registers.push(first_stage::<F>(source, pass, tables, &places[0], comptime!(layout.stages[0])));
    #[unroll]
    for at in 1..count {
        let (earlier, stage) = (comptime!(layout.stages[at - 1]), comptime!(layout.stages[at]));
        let next = if comptime!(stage.before == 1) {
            filter_stage::<F>(
                filter,
                pass,
                tables,
                &places[0],
                stage,
                &registers[comptime!(at - 1)],
            )
        } else {
            if comptime!(at > 1) {
                sync_cube();
            }
            write_shared::<F>(&mut shared[0], &places[0], earlier, &registers[comptime!(at - 1)]);
            sync_cube();
            let pos = &places[comptime!(usize::from(at + 1 == count))];
            next_stage::<F>(&shared[0], tables, pos, earlier, stage)
        };
        registers.push(next);
    }

    let (pos, last) = (&places[1], comptime!(layout.stages[count - 1]));
    let indexer = pass.output_indexer(&pos.line, comptime!(last.after()));
    if comptime!(pass.config.postprocesses && count > 1) {
        sync_cube();
    }
    let results = &registers[comptime!(count - 1)];
    #[unroll]
    for iter in 0..results.len() {
        let indices =
            indexer.indices(&pos.positions(last, iter, comptime!(pass.config.chirps_out)));
        let values = pass.unchirped::<F, One>(tables, &indices, results[iter].clone());
        if pos.has_butterfly(last, iter) & (pos.has_line | comptime!(pass.config.postprocesses)) {
            if comptime!(pass.config.postprocesses) {
                let shared = &mut shared[0];
                #[unroll]
                for at in 0..values.len() {
                    shared.write(pos.start + indices[at], values[at].lane(0usize));
                }
            } else {
                write::<F, One>(output, pass, &pos.line, &indices, &values);
            }
        }
    }
    if comptime!(pass.config.postprocesses) {
        postprocess::<F>(&shared[0], output, pass, tables, pos, comptime!(last.after()));
    }
}

#[cube]
fn first_stage<F: Real>(
    source: &Source,
    pass: &PassArgs,
    tables: &Tables,
    pos: &UnitPos,
    #[comptime] stage: RadixStage,
) -> Registers<F> {
    let indexer = pass.input_indexer(&pos.line);
    let mut registers = Sequence::new();
    #[unroll]
    for iter in 0..comptime!(stage.count.div_ceil(pos.width)) {
        let indices =
            indexer.indices(&pos.positions(stage, iter, comptime!(pass.config.chirps_in)));
        let mut values = read::<F, One>(source, pass, tables, &pos.line, &indices);
        #[unroll]
        for _ in indices.len()..comptime!(stage.radix) {
            values.push(Packet::<F, One>::splat(Complex::<F>::zero()));
        }
        if comptime!(pass.config.is_twiddled) {
            let pass_twiddles = pass_twiddles::<F>(pass, tables, pos, stage, iter);
            registers.push(butterfly::<F, One>(&products::<F, One>(&values, &pass_twiddles)));
        } else {
            registers.push(butterfly::<F, One>(&values));
        }
    }
    registers
}

/// The inter-pass twiddles of a butterfly. Their loads are uncoalesced, so most are made as products.
#[cube]
fn pass_twiddles<F: Real>(
    pass: &PassArgs,
    tables: &Tables,
    pos: &UnitPos,
    #[comptime] stage: RadixStage,
    #[comptime] iter: usize,
) -> Packets<F, One> {
    let (radix, step) = (comptime!(stage.radix), comptime!(stage.count));
    let near = steps(pos.butterfly(stage, iter), step, comptime!(radix.min(4)));
    let far = steps(comptime!(4 * step), comptime!(4 * step), comptime!((radix - 1) / 4));
    let near = pass.pass_twiddles::<F, One>(tables, &pos.line, &near);
    let far = pass.pass_twiddles::<F, One>(tables, &pos.line, &far);
    let mut all = Sequence::new();
    #[unroll]
    for at in 0..radix {
        if comptime!(at < 4) {
            all.push(near[at]);
        } else {
            all.push(near[comptime!(at % 4)].times(far[comptime!(at / 4 - 1)]));
        }
    }
    all
}

/// The first stage of a convolution's second FFT.
#[cube]
fn filter_stage<F: Real>(
    filter: &Sequence<Filter>,
    pass: &PassArgs,
    tables: &Tables,
    pos: &UnitPos,
    #[comptime] stage: RadixStage,
    spectrum: &Registers<F>,
) -> Registers<F> {
    let (indexer, filters) = (pass.input_indexer(&pos.line), filter.len());
    let mut registers = Sequence::new();
    #[unroll]
    for iter in 0..spectrum.len() {
        let indices = indexer.indices(&pos.positions(stage, iter, false));
        let filtered = if comptime!(filters == 0) {
            PassArgs::filtered::<F, One>(tables, &indices, &spectrum[iter])
        } else {
            let filter = &filter[0];
            let factors =
                packed::<F, One>(&filter.factor.evaluate_at::<F>(&pos.line, &indices, 1usize));
            let mut values = Sequence::new();
            #[unroll]
            for at in 0..factors.len() {
                values.push(
                    spectrum[iter][at].scaled(filter.scale.get::<F>()).times(factors[at]).conj(),
                );
            }
            values
        };
        registers.push(butterfly::<F, One>(&filtered));
    }
    registers
}

/// Puts the results of `stage` in Stockham's order.
#[cube]
fn write_shared<F: Real>(
    shared: &mut SharedComplex<F>,
    pos: &UnitPos,
    #[comptime] stage: RadixStage,
    registers: &Registers<F>,
) {
    let before = comptime!(stage.before);
    #[unroll]
    for iter in 0..registers.len() {
        let butterfly = pos.butterfly(stage, iter);
        let group = butterfly / before * comptime!(stage.after() + stage.gap());
        let first = pos.start + group + butterfly % before;
        if pos.has_butterfly(stage, iter) {
            #[unroll]
            for at in 0..comptime!(stage.radix) {
                shared.write(first + comptime!(at * before), registers[iter][at].lane(0usize));
            }
        }
    }
}

#[cube]
fn next_stage<F: Real>(
    shared: &SharedComplex<F>,
    tables: &Tables,
    pos: &UnitPos,
    #[comptime] earlier: RadixStage,
    #[comptime] stage: RadixStage,
) -> Registers<F> {
    let (before, gap) = (comptime!(stage.before), comptime!(earlier.gap()));
    let step = comptime!(stage.count + stage.count / before * gap);
    let table = if comptime!(stage.is_second) { tables.second } else { tables.first };
    let mut registers = Sequence::new();
    #[unroll]
    for iter in 0..comptime!(stage.count.div_ceil(pos.width)) {
        let own = pos.butterfly(stage, iter);
        let first = pos.start + own + own / before * gap;
        // The bound shows the compiler that no sum wraps, so that it folds the offsets into the loads.
        let twiddles = min(table, 1usize << 20) + own % before;
        let mut values = single::<Packet<F, One>>(Packet::<F, One>::splat(shared.read(first)));
        #[unroll]
        for at in 1..comptime!(stage.radix) {
            let value = Packet::<F, One>::splat(shared.read(first + comptime!(at * step)));
            let twiddle = tables.twiddle::<F>(twiddles + comptime!(at * before - 1));
            values.push(value.times(Packet::<F, One>::splat(twiddle)));
        }
        registers.push(butterfly::<F, One>(&values));
    }
    registers
}

/// The R2C post-processing of a line of `len`, whose packed spectrum is in shared memory.
#[cube]
fn postprocess<F: Real>(
    shared: &SharedComplex<F>,
    output: &mut StridedBuffer,
    pass: &PassArgs,
    tables: &Tables,
    pos: &UnitPos,
    #[comptime] len: usize,
) {
    let is_bluestein = comptime!(pass.config.chirps_out);
    let complex_len = if is_bluestein { pass.complex_len } else { len.runtime() };
    let most = comptime!(if is_bluestein { len.div_ceil(2) } else { len });
    let mut bins = Sequence::<usize>::new();
    #[unroll]
    for iter in 0..comptime!((most / 2 + 1).div_ceil(pos.width)) {
        bins.push(pos.member + comptime!(iter * pos.width));
    }
    // The twiddles load while the units wait at the barrier.
    let roots = tables.real_twiddles::<F, One>(&clamped(&bins, complex_len / 2 + 1));
    sync_cube();
    // Units past the last line write its bits again. A branch would move all loads behind it.
    #[unroll]
    for iter in 0..bins.len() {
        let bin = bins[iter];
        // An iteration that every unit runs needs no branch, so its loads overlap those of
        // others.
        let is_full = comptime!(!is_bluestein && (iter + 1) * pos.width <= len / 2 + 1);
        if (bin <= complex_len / 2) | is_full {
            let mirrored = select(bin == 0, 0, complex_len - bin);
            let mut both =
                single::<Packet<F, One>>(Packet::<F, One>::splat(shared.read(pos.start + bin)));
            both.push(Packet::<F, One>::splat(shared.read(pos.start + mirrored)));
            let bins = postprocessed_pair::<F, One>(pass, bin, roots[iter], &both);
            write::<F, One>(output, pass, &pos.line, &pass.mirrored(bin, 1usize), &bins);
        }
    }
}
