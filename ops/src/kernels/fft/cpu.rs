//! A pass on a CPU. A core takes several lines at once, one in each lane of its vectors.
//!
//! The stages are chosen at run time, so a new length compiles nothing.

use cubecl::prelude::*;

use super::butterfly::butterfly;
use super::load::{read, read_mirrored};
use super::packet::{Value, just};
use super::pass::{Course, Entry, Exit, Lines, Track, halves};
use super::store::{untangled_pair, write};
use super::tables::Tables;
use crate::kernels::launch::grid::item;
use crate::kernels::launch::local::unwritten;
use crate::kernels::launch::operand::Operand;
use crate::kernels::launch::source::Source;
use crate::plan::Traversal;
use crate::plan::fft::{CORE_RADICES, Chip};
use crate::{Complex, Real};

/// How many lines a core takes at once.
pub(super) const LANES: usize = 8;

/// The twiddles between passes are products of one of so many, and one for each such run.
const RUN: usize = 32;

/// How many adjacent results of a line are stored before the next line's. Lines that lie a power of
/// two apart evict each other from the cache.
const TOGETHER: usize = 4;

const CACHE_LINE: usize = 64;

/// After so many adjacent cache lines, a processor fetches the next ones by itself.
const FORESEEN: usize = 64;

type Wide = Const<LANES>;

/// Values on the stack, which hold anything until they are written.
#[derive(CubeType)]
struct Work<F: Real> {
    parts: Array<Vector<F, Wide>>,
}

#[cube]
impl<F: Real> Work<F> {
    fn new(#[comptime] len: usize) -> Work<F> {
        Work::<F> { parts: unwritten::<Vector<F, Wide>>(comptime!(2 * len)) }
    }

    fn read(&self, at: usize) -> Value<F, Wide> {
        Value::<F, Wide>::new(self.parts[2 * at], self.parts[2 * at + 1])
    }

    fn write(&mut self, at: usize, value: Value<F, Wide>) {
        self.parts[2 * at] = value.re;
        self.parts[2 * at + 1] = value.im;
    }
}

/// Lines have `len` elements, and as many stages of each of the radices as `counts` says.
#[cube(launch_unchecked, address_type = "dynamic")]
pub(super) fn fft_lanes<F: Real>(
    source: &Source,
    output: &mut Operand,
    course: &Course,
    tables: &Tables,
    len: usize,
    counts: &Sequence<usize>,
    #[comptime] across: (bool, bool),
) {
    let first = item(Traversal::Chunks) * LANES;
    // Each stage moves the lines from one half to the other. A Nyquist bin may follow either.
    let mut work = Work::<F>::new(comptime!(2 * Chip::CORE_LINE + 1));
    if first < course.lines {
        let lines = course.locate(first, LANES);
        let inward = course.inward(&lines);
        // Bluestein's algorithm starts with zeros in the second half, and drops it at the end.
        let given = if comptime!(course.recipe.chirps_in) { len.div_ceil(2) } else { len };
        let kept = if comptime!(course.recipe.chirps_out) { len.div_ceil(2) } else { len };
        let mut touched = F::new(0.0);
        #[unroll]
        for input in 0..source.inputs.len() {
            let per = comptime!(1 + usize::from(course.recipe.entry == Entry::Pairs));
            touched += touch::<F>(
                &source.inputs[input],
                &lines,
                &inward,
                given,
                course.given,
                per,
                comptime!(across.0),
            );
        }
        // The compiler cannot tell that this is never read, and so keeps the loads.
        work.write(len, Value::<F, Wide>::splat(Complex::<F>::from_real(touched)));
        if comptime!(course.recipe.tangles_whole_lines()) {
            for bin in 0..len / 2 + 1 {
                let both = read_mirrored::<F, Wide>(source, course, &lines, bin);
                let (even, odd) = halves::<F, Wide>(both[0], both[1], root::<F>(tables, bin));
                work.write(len - bin, even.plus(odd).conj());
                work.write(bin, even.minus(odd));
            }
        } else {
            for position in 0..given {
                let indices = inward.indices(&just::<usize>(position));
                let values = read::<F, Wide>(source, course, tables, &lines, &indices);
                work.write(position, values[0]);
            }
        }
        for position in given..len {
            work.write(position, Value::<F, Wide>::splat(Complex::<F>::zero()));
        }
        if comptime!(course.recipe.is_twiddled) {
            twiddle::<F>(&mut work, course, tables, &lines, len);
        }

        let mut from = 0usize;
        for round in 0..comptime!(1 + usize::from(course.recipe.is_twice)).runtime() {
            if comptime!(course.recipe.is_twice) {
                for position in 0..len * round {
                    let indices = inward.indices(&just::<usize>(position));
                    let value = just::<Value<F, Wide>>(work.read(from + position));
                    let filtered = Course::filtered::<F, Wide>(tables, &indices, &value);
                    work.write(from + position, filtered[0]);
                }
            }
            let mut before = 1usize;
            #[unroll]
            for at in 0..counts.len() {
                let radix = comptime!(CORE_RADICES[at]);
                for _ in 0..counts[at] {
                    stage::<F>(&mut work, tables, from, len, before, radix);
                    from = len - from;
                    before *= radix;
                }
            }
        }

        let outward = course.outward(&lines, len);
        let untangles = comptime!(course.recipe.untangles);
        if comptime!(across.1) {
            let per = comptime!(1 + usize::from(course.recipe.exit == Exit::Pairs));
            let touched = touch::<F>(&*output, &lines, &outward, kept, course.kept, per, true);
            work.write(len - from, Value::<F, Wide>::splat(Complex::<F>::from_real(touched)));
        }
        if comptime!(course.recipe.chirps_out) {
            for position in 0..kept {
                let indices = outward.indices(&just::<usize>(position));
                let value = just::<Value<F, Wide>>(work.read(from + position));
                let value = course.unchirped::<F, Wide>(tables, &indices, value);
                work.write(from + position, value[0]);
            }
        }
        if untangles {
            for bin in 0..course.core / 2 + 1 {
                let mut both = just::<Value<F, Wide>>(work.read(from + bin));
                both.push(work.read(from + select(bin == 0, 0, course.core - bin)));
                let bins = untangled_pair::<F, Wide>(course, bin, root::<F>(tables, bin), &both);
                work.write(from + bin, bins[0]);
                work.write(from + course.core - bin, bins[1]);
            }
        }
        let count = if untangles { course.core + 1 } else { kept };
        let together = comptime!(if across.1 { 1 } else { TOGETHER });
        for turn in 0..count.div_ceil(together) {
            let mut positions = Sequence::<usize>::new();
            let mut values = Sequence::<Value<F, Wide>>::new();
            #[unroll]
            for at in 0..together {
                // The last result stands in for those past the end.
                let position = min(turn * together + at, count - 1);
                positions.push(position);
                values.push(work.read(from + position));
            }
            write::<F, Wide>(output, course, &lines, &outward.indices(&positions), &values);
        }
    }
}

/// The root that joins the even and the odd samples at a bin.
#[cube]
fn root<F: Real>(tables: &Tables, bin: usize) -> Value<F, Wide> {
    let roots = tables.halves::<F, Const<1>>(&just::<usize>(bin));
    Value::<F, Wide>::splat(roots[0].lane(0usize))
}

/// Brings `len` positions of the lines into the cache, in a loop so short that many loads overlap.
/// A processor does not foresee reads that take turns among the lines, or that lie far apart.
///
/// A position has `per` elements, of which a line has `bound`.
#[cube]
fn touch<F: Real>(
    array: &Operand,
    lines: &Lines,
    track: &Track,
    len: usize,
    bound: usize,
    #[comptime] per: usize,
    #[comptime] is_across: bool,
) -> F {
    let step = comptime!(if is_across { 1 } else { CACHE_LINE / 2 / size_of::<F>() });
    let len = if is_across { len } else { min(len, comptime!(FORESEEN * step)) };
    let mut sum = F::new(0.0);
    #[unroll]
    for lane in comptime!(if is_across { LANES - 1 } else { 0 })..LANES {
        let row = array.row(&lines[lane]);
        for turn in 0..len.div_ceil(step) {
            let element = (track.firsts[lane] + turn * step * track.step) * per;
            sum += array.touch::<F>(row, min(element, bound - 1));
        }
    }
    sum
}

#[cube]
fn twiddle<F: Real>(
    work: &mut Work<F>,
    course: &Course,
    tables: &Tables,
    lines: &Lines,
    len: usize,
) {
    let mut near = Work::<F>::new(RUN);
    for position in 0..min(len, RUN) {
        let turns = course.turns::<F, Wide>(tables, lines, &just::<usize>(position));
        near.write(position, turns[0]);
    }
    for run in 0..len.div_ceil(RUN) {
        let first = run * RUN;
        let far = course.turns::<F, Wide>(tables, lines, &just::<usize>(first));
        for at in 0..min(len - first, RUN) {
            let value = work.read(first + at);
            work.write(first + at, value.times(near.read(at).times(far[0])));
        }
    }
}

/// Joins transforms of length `before`, from the half that starts at `from` into the other.
#[cube]
fn stage<F: Real>(
    work: &mut Work<F>,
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
            let mut values = just::<Value<F, Wide>>(work.read(first));
            #[unroll]
            for at in 1..radix {
                let twiddle = tables.twiddle::<F>(tables.first + at * before - 1 + within);
                values.push(work.read(first + at * count).times(Value::<F, Wide>::splat(twiddle)));
            }
            let results = butterfly::<F, Wide>(&values);
            #[unroll]
            for at in 0..radix {
                work.write(len - from + (group * radix + at) * before + within, results[at]);
            }
        }
    }
}
