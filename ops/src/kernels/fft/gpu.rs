//! A pass on a GPU. Units read their butterflies straight from memory, and store the last ones
//! straight to it. In between they exchange values through shared memory.

use cubecl::prelude::*;

use super::butterfly::butterfly;
use super::load::read;
use super::packet::{Value, Values, just, products};
use super::pass::{Course, Lines, below};
use super::store::{untangled_pair, write};
use super::tables::Tables;
use crate::kernels::launch::operand::Operand;
use crate::kernels::launch::source::Source;
use crate::plan::fft::cube_layout::{Stage, Team};
use crate::{Complex, Real, SharedComplex};

type One = Const<1>;

/// The values of each of a unit's butterflies.
type Held<F> = Sequence<Values<F, One>>;

/// A unit's place in its cube.
#[derive(CubeType)]
struct Seat {
    line: Lines,
    /// Whether the line exists.
    has_line: bool,
    /// Where the line starts in shared memory.
    start: usize,
    /// Which of the line's units this is.
    member: usize,
    #[cube(comptime)]
    width: usize,
}

#[cube]
impl Seat {
    fn new(course: &Course, #[comptime] team: Team, #[comptime] is_across: bool) -> Seat {
        let (lines, width) = (comptime!(team.lines), comptime!(team.width));
        let unit = UNIT_POS_X as usize;
        let slot = if is_across { unit % lines } else { unit / width };
        let line = CUBE_POS * lines + slot;
        Seat {
            line: course.locate(line, 1usize),
            has_line: line < course.lines,
            start: slot * comptime!(team.pitch),
            member: if is_across { unit / lines } else { unit % width },
            width,
        }
    }

    /// Its butterfly at this turn. A unit that has none repeats the last, and stores nothing.
    fn butterfly(&self, #[comptime] stage: Stage, #[comptime] turn: usize) -> usize {
        let butterfly = self.member + comptime!(turn * self.width);
        if comptime!((turn + 1) * self.width > stage.count) {
            min(butterfly, comptime!(stage.count - 1))
        } else {
            butterfly
        }
    }

    fn has_butterfly(&self, #[comptime] stage: Stage, #[comptime] turn: usize) -> bool {
        self.member + comptime!(turn * self.width) < comptime!(stage.count)
    }

    /// Where in the line that butterfly's inputs are, and the results of a last stage.
    ///
    /// Bluestein's algorithm starts with zeros in the second half, and drops it at the end.
    fn positions(
        &self,
        #[comptime] stage: Stage,
        #[comptime] turn: usize,
        #[comptime] is_half: bool,
    ) -> Sequence<usize> {
        let count = comptime!(if is_half { stage.radix.div_ceil(2) } else { stage.radix });
        steps(self.butterfly(stage, turn), comptime!(stage.count), count)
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

#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn fft_team<F: Real>(
    source: &Source,
    output: &mut Operand,
    course: &Course,
    tables: &Tables,
    #[comptime] team: Team,
) {
    let count = comptime!(team.stages.len());
    // Some drivers fail on a kernel that so much as declares shared memory.
    let mut shared = Sequence::<SharedComplex<F>>::new();
    if comptime!(team.pitch > 0) {
        shared.push(SharedComplex::<F>::new(comptime!(team.lines * team.pitch)));
    }
    let mut seats = Sequence::<Seat>::new();
    seats.push(Seat::new(course, comptime!(team.clone()), comptime!(team.reads_across)));
    seats.push(Seat::new(course, comptime!(team.clone()), comptime!(team.writes_across)));

    let mut held = Sequence::<Held<F>>::new();
    held.push(first_stage::<F>(source, course, tables, &seats[0], comptime!(team.stages[0])));
    #[unroll]
    for at in 1..count {
        let (earlier, stage) = (comptime!(team.stages[at - 1]), comptime!(team.stages[at]));
        let next = if comptime!(stage.before == 1) {
            filter_stage::<F>(course, tables, &seats[0], stage, &held[comptime!(at - 1)])
        } else {
            if comptime!(at > 1) {
                sync_cube();
            }
            share::<F>(&mut shared[0], &seats[0], earlier, &held[comptime!(at - 1)]);
            sync_cube();
            let seat = &seats[comptime!(usize::from(at + 1 == count))];
            next_stage::<F>(&shared[0], tables, seat, earlier, stage)
        };
        held.push(next);
    }

    let (seat, last) = (&seats[1], comptime!(team.stages[count - 1]));
    let track = course.outward(&seat.line, comptime!(last.after()));
    if comptime!(course.recipe.untangles && count > 1) {
        sync_cube();
    }
    let results = &held[comptime!(count - 1)];
    #[unroll]
    for turn in 0..results.len() {
        let indices =
            track.indices(&seat.positions(last, turn, comptime!(course.recipe.chirps_out)));
        let values = course.unchirped::<F, One>(tables, &indices, results[turn].clone());
        if seat.has_butterfly(last, turn) & seat.has_line {
            if comptime!(course.recipe.untangles) {
                let shared = &mut shared[0];
                #[unroll]
                for at in 0..values.len() {
                    shared.write(seat.start + indices[at], values[at].lane(0usize));
                }
            } else {
                write::<F, One>(output, course, &seat.line, &indices, &values);
            }
        }
    }
    if comptime!(course.recipe.untangles) {
        untangle::<F>(&shared[0], output, course, tables, seat, comptime!(last.after()));
    }
}

#[cube]
fn first_stage<F: Real>(
    source: &Source,
    course: &Course,
    tables: &Tables,
    seat: &Seat,
    #[comptime] stage: Stage,
) -> Held<F> {
    let track = course.inward(&seat.line);
    let mut held = Sequence::new();
    #[unroll]
    for turn in 0..comptime!(stage.count.div_ceil(seat.width)) {
        let indices =
            track.indices(&seat.positions(stage, turn, comptime!(course.recipe.chirps_in)));
        let mut values = read::<F, One>(source, course, tables, &seat.line, &indices);
        #[unroll]
        for _ in indices.len()..comptime!(stage.radix) {
            values.push(Value::<F, One>::splat(Complex::<F>::zero()));
        }
        if comptime!(course.recipe.is_twiddled) {
            let turns = turns::<F>(course, tables, seat, stage, turn);
            held.push(butterfly::<F, One>(&products::<F, One>(&values, &turns)));
        } else {
            held.push(butterfly::<F, One>(&values));
        }
    }
    held
}

/// The twiddles of a butterfly's inputs. Units look them up far apart, so most are made as products.
#[cube]
fn turns<F: Real>(
    course: &Course,
    tables: &Tables,
    seat: &Seat,
    #[comptime] stage: Stage,
    #[comptime] turn: usize,
) -> Values<F, One> {
    let (radix, step) = (comptime!(stage.radix), comptime!(stage.count));
    let near = steps(seat.butterfly(stage, turn), step, comptime!(radix.min(4)));
    let far = steps(comptime!(4 * step), comptime!(4 * step), comptime!((radix - 1) / 4));
    let near = course.turns::<F, One>(tables, &seat.line, &near);
    let far = course.turns::<F, One>(tables, &seat.line, &far);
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
    course: &Course,
    tables: &Tables,
    seat: &Seat,
    #[comptime] stage: Stage,
    spectrum: &Held<F>,
) -> Held<F> {
    let track = course.inward(&seat.line);
    let mut held = Sequence::new();
    #[unroll]
    for turn in 0..spectrum.len() {
        let indices = track.indices(&seat.positions(stage, turn, false));
        held.push(butterfly::<F, One>(&Course::filtered::<F, One>(
            tables,
            &indices,
            &spectrum[turn],
        )));
    }
    held
}

/// Puts the results of `stage` in Stockham's order.
#[cube]
fn share<F: Real>(
    shared: &mut SharedComplex<F>,
    seat: &Seat,
    #[comptime] stage: Stage,
    held: &Held<F>,
) {
    let before = comptime!(stage.before);
    #[unroll]
    for turn in 0..held.len() {
        let butterfly = seat.butterfly(stage, turn);
        let group = butterfly / before * comptime!(stage.after() + stage.gap());
        let first = seat.start + group + butterfly % before;
        if seat.has_butterfly(stage, turn) {
            #[unroll]
            for at in 0..comptime!(stage.radix) {
                shared.write(first + comptime!(at * before), held[turn][at].lane(0usize));
            }
        }
    }
}

#[cube]
fn next_stage<F: Real>(
    shared: &SharedComplex<F>,
    tables: &Tables,
    seat: &Seat,
    #[comptime] earlier: Stage,
    #[comptime] stage: Stage,
) -> Held<F> {
    let (before, gap) = (comptime!(stage.before), comptime!(earlier.gap()));
    let step = comptime!(stage.count + stage.count / before * gap);
    let table = if comptime!(stage.is_second) { tables.second } else { tables.first };
    let mut held = Sequence::new();
    #[unroll]
    for turn in 0..comptime!(stage.count.div_ceil(seat.width)) {
        let own = seat.butterfly(stage, turn);
        let first = seat.start + own + own / before * gap;
        // The bound shows the compiler that no sum wraps, so that it folds the offsets into the loads.
        let twiddles = min(table, 1usize << 20) + own % before;
        let mut values = just::<Value<F, One>>(Value::<F, One>::splat(shared.read(first)));
        #[unroll]
        for at in 1..comptime!(stage.radix) {
            let value = Value::<F, One>::splat(shared.read(first + comptime!(at * step)));
            let twiddle = tables.twiddle::<F>(twiddles + comptime!(at * before - 1));
            values.push(value.times(Value::<F, One>::splat(twiddle)));
        }
        held.push(butterfly::<F, One>(&values));
    }
    held
}

/// Waits for the spectrum of pairs of real samples in a line of `len`, and stores their bins.
#[cube]
fn untangle<F: Real>(
    shared: &SharedComplex<F>,
    output: &mut Operand,
    course: &Course,
    tables: &Tables,
    seat: &Seat,
    #[comptime] len: usize,
) {
    let is_chirped = comptime!(course.recipe.chirps_out);
    let core = if is_chirped { course.core } else { len.runtime() };
    let most = comptime!(if is_chirped { len.div_ceil(2) } else { len });
    let mut bins = Sequence::<usize>::new();
    #[unroll]
    for turn in 0..comptime!((most / 2 + 1).div_ceil(seat.width)) {
        bins.push(seat.member + comptime!(turn * seat.width));
    }
    // The roots arrive while the units wait for each other.
    let roots = tables.halves::<F, One>(&below(&bins, core / 2 + 1));
    sync_cube();
    if seat.has_line {
        #[unroll]
        for turn in 0..bins.len() {
            let bin = bins[turn];
            // A turn that every unit takes needs no branch, so its reads overlap those of others.
            let is_full = comptime!(!is_chirped && (turn + 1) * seat.width <= len / 2 + 1);
            if (bin <= core / 2) | is_full {
                let mirrored = select(bin == 0, 0, core - bin);
                let mut both =
                    just::<Value<F, One>>(Value::<F, One>::splat(shared.read(seat.start + bin)));
                both.push(Value::<F, One>::splat(shared.read(seat.start + mirrored)));
                let bins = untangled_pair::<F, One>(course, bin, roots[turn], &both);
                write::<F, One>(output, course, &seat.line, &course.mirrored(bin, 1usize), &bins);
            }
        }
    }
}
