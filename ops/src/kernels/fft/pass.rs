//! The arguments of one pass: how it loads and stores, and where the elements of its lines are.
//!
//! Every kernel computes forward transforms. An inverse conjugates on load and on store.

use cubecl::prelude::*;

use super::packet::{Packet, Packets, conjugates, products};
use super::tables::Tables;
use crate::kernels::launch::coordinates;
use crate::plan::fft::Side;
use crate::scalar::nufft::{Width, deconvolution};
use crate::{Complex, Real};

/// How a pass loads its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Load {
    Plain,
    /// Two real samples make one complex element.
    PackedReals,
    /// The half spectrum of an odd length. Each bin counts for its mirror image too.
    Hermitian,
    /// The half spectrum of an even length, turned into the spectrum of the packed samples.
    C2rPreprocess,
    /// The spectrum of packed samples, turned into the half spectrum.
    R2cPostprocess,
}

/// How a pass stores its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Store {
    /// As they are, or their real parts in a real array.
    Plain,
    /// Each as two real samples.
    PackedReals,
    /// With real DC and Nyquist bins.
    Hermitian,
}

/// What a pass does for a [`Side`] of its transform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct SideConfig {
    wraps: bool,
    deconvolution: Option<Width>,
}

impl SideConfig {
    /// Only the first pass touches the input, and only the last the output.
    pub(super) fn of(Side { origin, deconvolution }: Side, is_touched: bool) -> Self {
        if is_touched { Self { wraps: origin > 0, deconvolution } } else { Self::default() }
    }
}

/// The compile-time arguments of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PassConfig {
    pub(super) load: Load,
    pub(super) store: Store,
    /// Whether some elements lie past the input, and some results past the output.
    pub(super) is_padded: bool,
    pub(super) is_cut: bool,
    pub(super) input: SideConfig,
    pub(super) output: SideConfig,
    /// Whether it starts and whether it ends Bluestein's algorithm.
    pub(super) chirps_in: bool,
    pub(super) chirps_out: bool,
    /// Whether it follows another pass of the same FFT.
    pub(super) is_twiddled: bool,
    pub(super) is_convolution: bool,
    /// Whether it does the R2C post-processing before it stores.
    pub(super) postprocesses: bool,
    /// Which coordinate of a line is its column, unless lines are whole sequences.
    pub(super) column_axis: Option<usize>,
}

impl PassConfig {
    /// Whether C2R pre-processing finds each bin and its mirror image in one line.
    pub(super) fn preprocesses_whole_lines(self) -> bool {
        self.load == Load::C2rPreprocess && self.column_axis.is_none() && !self.chirps_in
    }
}

/// The coordinates of each of the lines in a [`Packet`].
pub(super) type LineCoords = Sequence<Sequence<usize>>;

/// The run-time arguments of a pass.
#[derive(CubeType, CubeLaunch)]
pub(super) struct PassArgs {
    /// The shape in which its lines are counted.
    extents: Sequence<usize>,
    pub(super) lines: usize,
    columns: usize,
    /// The length of the sub-transforms that earlier passes have made.
    before: usize,
    pub(super) input_len: usize,
    pub(super) output_len: usize,
    pub(super) complex_len: usize,
    /// See [`crate::plan::fft::Transform`].
    pub(super) nyquist: usize,
    pub(super) input_origin: usize,
    pub(super) output_origin: usize,
    pub(super) edge_scale: InputScalar,
    pub(super) scale: InputScalar,
    /// The factors of the imaginary parts of the input, and of the output.
    pub(super) sign: InputScalar,
    pub(super) signed_scale: InputScalar,
    #[cube(comptime)]
    pub(super) config: PassConfig,
}

/// Maps a position in each line to an index in its sequence.
#[derive(CubeType)]
pub(super) struct LineIndexer {
    pub(super) firsts: Sequence<usize>,
    pub(super) step: usize,
}

#[cube]
impl LineIndexer {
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
impl PassArgs {
    /// `count` lines from `first` on. The last line stands in for those past the end.
    pub(super) fn locate(&self, first: usize, #[comptime] count: usize) -> LineCoords {
        let mut lines = Sequence::new();
        #[unroll]
        for lane in 0..count {
            lines.push(coordinates(min(first + lane, self.lines - 1), &self.extents));
        }
        lines
    }

    pub(super) fn input_indexer(&self, lines: &LineCoords) -> LineIndexer {
        let mut firsts = Sequence::<usize>::new();
        #[unroll]
        for lane in 0..lines.len() {
            firsts.push(self.column(&lines[lane]));
        }
        let is_whole = comptime!(self.config.column_axis.is_none());
        LineIndexer { firsts, step: if is_whole { 1usize.runtime() } else { self.columns } }
    }

    pub(super) fn output_indexer(&self, lines: &LineCoords, len: usize) -> LineIndexer {
        let is_first = comptime!(!self.config.is_twiddled || self.config.is_convolution);
        let step = if is_first { 1usize.runtime() } else { self.before };
        let mut firsts = Sequence::<usize>::new();
        #[unroll]
        for lane in 0..lines.len() {
            let column = self.column(&lines[lane]);
            let within = column % step;
            firsts.push((column - within) * len + within);
        }
        LineIndexer { firsts, step }
    }

    /// Where a line holds the element at `index`. Bluestein's padding stays past the period.
    pub(super) fn place(&self, index: usize, origin: usize, #[comptime] side: SideConfig) -> usize {
        if comptime!(side.wraps) {
            let (moved, len) = (index + origin, self.complex_len);
            select((moved >= len) & (index < len), moved - len, moved)
        } else {
            index
        }
    }

    /// The element `z` at this `place` of a line, with the side's deconvolution if it has one.
    pub(super) fn deconvolved<F: Real>(
        &self,
        z: Complex<F>,
        place: usize,
        origin: usize,
        #[comptime] side: SideConfig,
    ) -> Complex<F> {
        if comptime!(side.deconvolution.is_some()) {
            let step = F::new(1.0) / F::cast_from(self.complex_len as u32);
            let frequency = F::cast_from(place as i32 - origin as i32) * step;
            let factor = deconvolution::<F>(frequency, comptime!(side.deconvolution.unwrap()));
            Complex::<F>::new(z.re * factor, z.im * factor)
        } else {
            z
        }
    }

    /// The index of a bin in each of this many whole lines, and then that of its mirror image.
    pub(super) fn mirrored(&self, bin: usize, #[comptime] lines: usize) -> Sequence<usize> {
        let mut indices = Sequence::<usize>::new();
        #[unroll]
        for at in 0..comptime!(2 * lines) {
            if comptime!(at < lines) {
                indices.push(bin);
            } else {
                indices.push(self.complex_len - bin);
            }
        }
        indices
    }

    /// The inter-pass twiddles at these positions.
    pub(super) fn pass_twiddles<F: Real, N: Size>(
        &self,
        tables: &Tables,
        lines: &LineCoords,
        positions: &Sequence<usize>,
    ) -> Packets<F, N> {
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
        tables.pass_twiddles::<F, N>(&powers)
    }

    /// Between the two FFTs of a convolution, the second of which is an inverse.
    pub(super) fn filtered<F: Real, N: Size>(
        tables: &Tables,
        indices: &Sequence<usize>,
        values: &Packets<F, N>,
    ) -> Packets<F, N> {
        conjugates::<F, N>(&products::<F, N>(values, &tables.filter::<F, N>(indices)))
    }

    /// Ends Bluestein's algorithm, if this launch does.
    pub(super) fn unchirped<F: Real, N: Size>(
        &self,
        tables: &Tables,
        indices: &Sequence<usize>,
        values: Packets<F, N>,
    ) -> Packets<F, N> {
        if comptime!(self.config.chirps_out) {
            let chirps = tables.chirps::<F, N>(&clamped(indices, self.complex_len));
            products::<F, N>(&conjugates::<F, N>(&values), &chirps)
        } else {
            values
        }
    }

    fn column(&self, line: &Sequence<usize>) -> usize {
        if comptime!(self.config.column_axis.is_some()) {
            line[comptime!(self.config.column_axis.unwrap())]
        } else {
            0usize.runtime()
        }
    }
}

/// The indices, clamped below `bound`.
#[cube]
pub(super) fn clamped(indices: &Sequence<usize>, bound: usize) -> Sequence<usize> {
    let mut clamped = Sequence::<usize>::new();
    #[unroll]
    for at in 0..indices.len() {
        clamped.push(min(indices[at], bound - 1));
    }
    clamped
}

/// Twice the spectra of the even and of the odd samples at a bin, the second times `root`, from the
/// packed spectrum at that bin and at its mirror image.
///
/// Their sum is twice that bin, and their difference the conjugate of twice its mirror image.
#[cube]
pub(super) fn even_odd<F: Real, N: Size>(
    own: Packet<F, N>,
    mirrored: Packet<F, N>,
    root: Packet<F, N>,
) -> (Packet<F, N>, Packet<F, N>) {
    (own.plus(mirrored.conj()), own.minus(mirrored.conj()).times(root).times_minus_i())
}
