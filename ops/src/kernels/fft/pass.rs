//! What one launch does to its lines besides transforming them, and where their elements are.
//!
//! Every kernel computes forward transforms. An inverse conjugates on the way in and out.

use cubecl::prelude::*;

use super::packet::{Value, Values, conjugates, products};
use super::tables::Tables;
use crate::Real;
use crate::kernels::launch::operand::coordinates;

/// How an input becomes the elements to transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Entry {
    Plain,
    /// Each is made of two real samples.
    Pairs,
    /// The bins of an odd number of real samples, each of which counts for its mirror image too.
    Bins,
    /// The bins of an even number, joined into the spectrum of their pairs.
    Tangle,
    /// The spectrum of pairs, split into bins.
    Untangle,
}

/// How results are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Exit {
    /// As they are, or their real parts in a real array.
    Plain,
    /// Each as two real samples.
    Pairs,
    /// With real DC and Nyquist bins.
    Bins,
}

/// What a kernel knows of its launch when it is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    pub(super) entry: Entry,
    pub(super) exit: Exit,
    /// Whether some elements lie past the input, and some results past the output.
    pub(super) is_padded: bool,
    pub(super) is_cut: bool,
    /// Whether it starts and whether it ends Bluestein's algorithm.
    pub(super) chirps_in: bool,
    pub(super) chirps_out: bool,
    /// Whether it follows another pass of the same FFT.
    pub(super) is_twiddled: bool,
    pub(super) is_twice: bool,
    /// Whether it splits the spectrum of pairs into bins before it stores them.
    pub(super) untangles: bool,
    /// Which coordinate of a line is its column, unless lines are whole sequences.
    pub(super) column_axis: Option<usize>,
}

impl Recipe {
    /// Whether a line holds each bin that it tangles together with its mirror image.
    pub(super) fn tangles_whole_lines(self) -> bool {
        self.entry == Entry::Tangle && self.column_axis.is_none() && !self.chirps_in
    }
}

/// The coordinates of each of the lines in a [`Value`].
pub(super) type Lines = Sequence<Sequence<usize>>;

/// One launch.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Course {
    /// The shape in which its lines are counted.
    extents: Sequence<usize>,
    pub(super) lines: usize,
    columns: usize,
    /// The length of the transforms that earlier passes have made.
    before: usize,
    /// The lengths of the input and of the output along the axis.
    pub(super) given: usize,
    pub(super) kept: usize,
    /// The length of the complex transform.
    pub(super) core: usize,
    /// See [`crate::plan::fft::Transform`].
    pub(super) nyquist: usize,
    pub(super) ends: InputScalar,
    pub(super) scale: InputScalar,
    /// The factors of the imaginary parts of the input, and of the output.
    pub(super) sign: InputScalar,
    pub(super) signed_scale: InputScalar,
    #[cube(comptime)]
    pub(super) recipe: Recipe,
}

/// For each line, where its elements are in their sequence.
#[derive(CubeType)]
pub(super) struct Track {
    pub(super) firsts: Sequence<usize>,
    pub(super) step: usize,
}

#[cube]
impl Track {
    /// The index of each of these positions, line by line.
    pub(super) fn indices(&self, positions: &Sequence<usize>) -> Sequence<usize> {
        let mut indices = Sequence::<usize>::new();
        #[unroll]
        for at in 0..positions.len() {
            #[unroll]
            for lane in 0..self.firsts.len() {
                indices.push(self.firsts[lane] + positions[at] * self.step);
            }
        }
        indices
    }
}

#[cube]
impl Course {
    /// So many lines from `first` on. The last one stands in for those past the end.
    pub(super) fn locate(&self, first: usize, #[comptime] count: usize) -> Lines {
        let mut lines = Sequence::new();
        #[unroll]
        for lane in 0..count {
            lines.push(coordinates(min(first + lane, self.lines - 1), &self.extents));
        }
        lines
    }

    /// Where the lines are read.
    pub(super) fn inward(&self, lines: &Lines) -> Track {
        let mut firsts = Sequence::<usize>::new();
        #[unroll]
        for lane in 0..lines.len() {
            firsts.push(self.column(&lines[lane]));
        }
        let is_whole = comptime!(self.recipe.column_axis.is_none());
        Track { firsts, step: if is_whole { 1usize.runtime() } else { self.columns } }
    }

    /// Where lines of `len` are written.
    pub(super) fn outward(&self, lines: &Lines, len: usize) -> Track {
        let is_first = comptime!(!self.recipe.is_twiddled || self.recipe.is_twice);
        let step = if is_first { 1usize.runtime() } else { self.before };
        let mut firsts = Sequence::<usize>::new();
        #[unroll]
        for lane in 0..lines.len() {
            let column = self.column(&lines[lane]);
            let within = column % step;
            firsts.push((column - within) * len + within);
        }
        Track { firsts, step }
    }

    /// The index of a bin in each of so many whole lines, and then that of its mirror image.
    pub(super) fn mirrored(&self, bin: usize, #[comptime] lines: usize) -> Sequence<usize> {
        let mut indices = Sequence::<usize>::new();
        #[unroll]
        for at in 0..comptime!(2 * lines) {
            if comptime!(at < lines) {
                indices.push(bin);
            } else {
                indices.push(self.core - bin);
            }
        }
        indices
    }

    /// The twiddles that earlier passes leave to be applied at these positions.
    pub(super) fn turns<F: Real, N: Size>(
        &self,
        tables: &Tables,
        lines: &Lines,
        positions: &Sequence<usize>,
    ) -> Values<F, N> {
        let later = self.columns / self.before;
        let mut rates = Sequence::<usize>::new();
        #[unroll]
        for lane in 0..lines.len() {
            rates.push(self.column(&lines[lane]) % self.before * later);
        }
        let mut powers = Sequence::<usize>::new();
        #[unroll]
        for at in 0..positions.len() {
            #[unroll]
            for lane in 0..lines.len() {
                powers.push(rates[lane] * positions[at]);
            }
        }
        tables.turns::<F, N>(&powers)
    }

    /// Between the two FFTs of a convolution, the second of which is an inverse.
    pub(super) fn filtered<F: Real, N: Size>(
        tables: &Tables,
        indices: &Sequence<usize>,
        values: &Values<F, N>,
    ) -> Values<F, N> {
        conjugates::<F, N>(&products::<F, N>(values, &tables.filter::<F, N>(indices)))
    }

    /// Ends Bluestein's algorithm, if this launch does.
    pub(super) fn unchirped<F: Real, N: Size>(
        &self,
        tables: &Tables,
        indices: &Sequence<usize>,
        values: Values<F, N>,
    ) -> Values<F, N> {
        if comptime!(self.recipe.chirps_out) {
            let chirps = tables.chirps::<F, N>(&below(indices, self.core));
            products::<F, N>(&conjugates::<F, N>(&values), &chirps)
        } else {
            values
        }
    }

    fn column(&self, line: &Sequence<usize>) -> usize {
        if comptime!(self.recipe.column_axis.is_some()) {
            line[comptime!(self.recipe.column_axis.unwrap())]
        } else {
            0usize.runtime()
        }
    }
}

/// The indices, with the last one below `bound` in place of any that is not.
#[cube]
pub(super) fn below(indices: &Sequence<usize>, bound: usize) -> Sequence<usize> {
    let mut clamped = Sequence::<usize>::new();
    #[unroll]
    for at in 0..indices.len() {
        clamped.push(min(indices[at], bound - 1));
    }
    clamped
}

/// Twice the spectra of the even and of the odd samples at a bin, the second times `root`, from
/// the spectrum of their pairs at that bin and at its mirror image.
///
/// Their sum is twice that bin, and their difference the conjugate of twice its mirror image.
#[cube]
pub(super) fn halves<F: Real, N: Size>(
    own: Value<F, N>,
    mirrored: Value<F, N>,
    root: Value<F, N>,
) -> (Value<F, N>, Value<F, N>) {
    (own.plus(mirrored.conj()), own.minus(mirrored.conj()).times(root).turned())
}
