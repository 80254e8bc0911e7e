//! The twiddle tables of a plan, in device memory.

use cubecl::prelude::*;
use num_complex::Complex64;

use super::packet::{Packets, packed, products};
use crate::expr::Kind;
use crate::kernels::launch::{Buffer, Expression, Grid, View};
use crate::plan::fft::roots::{chirp, root, twiddles};
use crate::plan::fft::{FftPlan, Form, Problem, Transform};
use crate::{Complex, Real};

/// A plan with its tables, on one device and in one precision.
pub struct DevicePlan {
    pub(super) plan: FftPlan,
    all: View,
    /// The spectrum of Bluestein's filter.
    filter: Option<View>,
    /// For each pass, where the twiddles of its first FFT start, and those of its second.
    stages: Vec<[usize; 2]>,
    pass_twiddles: Powers,
    real_twiddles: Powers,
    chirp: usize,
}

/// Where the powers of a root are. Many are kept as two short tables, whose products give them.
#[derive(Clone, Copy, Default)]
struct Powers {
    low: usize,
    /// The start of the second table, and how many low bits of a power the first one covers.
    high: Option<(usize, usize)>,
}

/// Concatenated tables.
#[derive(Default)]
struct TableBuilder<F>(Vec<F>);

impl<F: Real> TableBuilder<F> {
    /// Returns where they start.
    fn push(&mut self, values: impl IntoIterator<Item = Complex64>) -> usize {
        let start = self.0.len() / 2;
        self.0.extend(values.into_iter().flat_map(|z| [z.re, z.im].map(F::host_from)));
        start
    }

    /// The first `count` powers of the root of this `order`.
    fn powers(&mut self, count: usize, order: usize, is_split: bool) -> Powers {
        let bits = count.ilog2().div_ceil(2) as usize;
        let step = if is_split { 1 << bits } else { count };
        let low = self.push((0..step).map(|power| root(power, order)));
        let high = (0..count).step_by(step).map(|power| root(power, order));
        Powers { low, high: is_split.then(|| (self.push(high), bits)) }
    }

    fn upload(mut self, grid: Grid) -> View {
        // A buffer cannot be empty.
        self.0.resize(self.0.len().max(2), F::host_from(0));
        let handle = grid.client.create_from_slice(F::as_bytes(&self.0));
        View::dense(handle, F::elem_type_native(), Kind::Complex, vec![self.0.len() / 2])
    }
}

/// Plans `problem`, with tables of `F`.
pub fn prepare_fft<F: Real>(grid: Grid, problem: Problem) -> DevicePlan {
    let plan = FftPlan::new(problem);
    let (complex_len, is_split) = (problem.complex_len, plan.passes.len() > 1);
    let mut builder = TableBuilder::<F>::default();
    let mut stages = Vec::new();
    for pass in &plan.passes {
        let first = builder.push(twiddles(pass.radices.iter()));
        // A copy of the same twiddles would only crowd the cache.
        let is_alike = pass.radices.iter().eq(pass.radices.iter().rev());
        let second = (pass.is_convolution && !is_alike)
            .then(|| builder.push(twiddles(pass.radices.iter().rev())));
        stages.push([first, second.unwrap_or(first)]);
    }
    let pass_twiddles = is_split.then(|| builder.powers(plan.size, plan.size, true));
    let real_twiddles =
        problem.is_packed.then(|| builder.powers(complex_len + 1, 2 * complex_len, is_split));
    let chirp: Vec<_> = if plan.is_bluestein() { chirp(complex_len).collect() } else { Vec::new() };
    DevicePlan {
        filter: plan.is_bluestein().then(|| filter::<F>(grid, &plan, &chirp)),
        stages,
        pass_twiddles: pass_twiddles.unwrap_or_default(),
        real_twiddles: real_twiddles.unwrap_or_default(),
        chirp: builder.push(chirp),
        all: builder.upload(grid),
        plan,
    }
}

impl DevicePlan {
    /// The device memory that it holds.
    pub fn bytes(&self) -> usize {
        self.arrays().map(|array| array.buffer_len() * array.elem.size()).sum()
    }

    /// Whether its tables were written: no upload or launch that made them has failed.
    pub fn is_written(&self, client: &Client) -> bool {
        client.check(self.arrays().map(|array| &array.handle)).is_ok()
    }

    pub(super) fn arrays(&self) -> impl Iterator<Item = &View> {
        self.filter.iter().chain([&self.all])
    }

    /// Binds it for the pass at this position.
    pub(super) fn bind(&self, pass: usize) -> TablesLaunch {
        let roots = |Powers { low, high }| {
            let (start, bits) = high.unwrap_or_default();
            RootsLaunch::new(low, start, bits, high.is_some())
        };
        let [first, second] = self.stages[pass];
        TablesLaunch::new(
            self.all.buffer_of(2),
            self.filter.iter().map(|filter| filter.buffer_of(2)).collect(),
            first,
            second,
            roots(self.pass_twiddles),
            roots(self.real_twiddles),
            self.chirp,
        )
    }
}

/// The transform of the conjugate chirp, which runs both ways from the start, over its length.
fn filter<F: Real>(grid: Grid, plan: &FftPlan, chirp: &[Complex64]) -> View {
    let mut builder = TableBuilder::<F>::default();
    builder.push(chirp.iter().map(Complex64::conj));
    builder.push(core::iter::repeat_n(Complex64::ZERO, plan.size + 1 - 2 * chirp.len()));
    builder.push(chirp[1..].iter().rev().map(Complex64::conj));
    let taps = Expression::of(vec![builder.upload(grid)]);

    let transform = Transform::new(0, plan.size, Form::Complex, false, 1.0 / plan.size as f64);
    let prepared =
        prepare_fft::<F>(grid, Problem::new(&transform, &taps.shape, plan.problem.memory));
    let spectrum = grid.array::<F>(Kind::Complex, vec![plan.size]);
    super::fft::<F>(grid, &taps, &[(transform, prepared.into())], &spectrum, None);
    spectrum
}

/// See [`Powers`].
#[derive(CubeType, CubeLaunch)]
pub(super) struct Roots {
    low: usize,
    high: usize,
    bits: usize,
    #[cube(comptime)]
    is_split: bool,
}

/// See [`DevicePlan`].
#[derive(CubeType, CubeLaunch)]
pub(super) struct Tables {
    all: Buffer,
    filter: Sequence<Buffer>,
    pub(super) first: usize,
    pub(super) second: usize,
    /// The root whose order is the length of the sequences, for the twiddles between passes.
    pass_twiddles: Roots,
    /// The root whose order is the number of real samples.
    real_twiddles: Roots,
    chirp: usize,
}

#[cube]
impl Tables {
    pub(super) fn twiddle<F: Real>(&self, index: usize) -> Complex<F> {
        self.all.read_pair::<F>(index)
    }

    pub(super) fn pass_twiddles<F: Real, N: Size>(
        &self,
        powers: &Sequence<usize>,
    ) -> Packets<F, N> {
        self.roots::<F, N>(&self.pass_twiddles, powers)
    }

    pub(super) fn real_twiddles<F: Real, N: Size>(
        &self,
        powers: &Sequence<usize>,
    ) -> Packets<F, N> {
        self.roots::<F, N>(&self.real_twiddles, powers)
    }

    pub(super) fn chirps<F: Real, N: Size>(&self, indices: &Sequence<usize>) -> Packets<F, N> {
        gathered::<F, N>(&self.all, self.chirp, indices)
    }

    pub(super) fn filter<F: Real, N: Size>(&self, indices: &Sequence<usize>) -> Packets<F, N> {
        gathered::<F, N>(&self.filter[0], 0usize, indices)
    }

    fn roots<F: Real, N: Size>(&self, roots: &Roots, powers: &Sequence<usize>) -> Packets<F, N> {
        if comptime!(roots.is_split) {
            let mut lows = Sequence::<usize>::new();
            let mut highs = Sequence::<usize>::new();
            #[unroll]
            for at in 0..powers.len() {
                let high = powers[at] >> roots.bits;
                lows.push(powers[at] - (high << roots.bits));
                highs.push(high);
            }
            let low = gathered::<F, N>(&self.all, roots.low, &lows);
            products::<F, N>(&low, &gathered::<F, N>(&self.all, roots.high, &highs))
        } else {
            gathered::<F, N>(&self.all, roots.low, powers)
        }
    }
}

#[cube]
fn gathered<F: Real, N: Size>(
    table: &Buffer,
    start: usize,
    indices: &Sequence<usize>,
) -> Packets<F, N> {
    let mut elements = Sequence::<Complex<F>>::new();
    #[unroll]
    for at in 0..indices.len() {
        elements.push(table.read_pair::<F>(start + indices[at]));
    }
    packed::<F, N>(&elements)
}
