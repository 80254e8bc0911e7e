//! Choosing the passes over memory, and the radices within each.
//!
//! A length with no prime factor above 7 runs as Stockham's self-sorting FFT, at both levels. Any
//! other becomes a convolution of such a length, by Bluestein's algorithm.

use super::{Form, Transform};

const PRIMES: [usize; 4] = [7, 5, 3, 2];

/// The radices of a CPU's one kernel, in the order of its stages.
pub(crate) const CPU_RADICES: [usize; 6] = [8, 4, 2, 3, 5, 7];

/// The most elements that a GPU's unit transforms in its registers.
const MAX_RADIX: usize = 16;

/// Where a device holds a line, which is the input of one transform, between radix stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LineMemory {
    /// In the registers of a cube's units, which exchange values through shared memory.
    Shared {
        /// How many complex values that memory holds.
        values: usize,
    },
    /// In the registers of one unit.
    Registers,
    /// In the cache of a CPU's core.
    Cache,
}

impl LineMemory {
    /// The longest line of a core. Two copies of eight such lines in `f64` take a megabyte.
    pub(crate) const CPU_MAX_LEN: usize = 4096;

    /// For a device with this much shared memory, and values of `value_bytes`.
    pub fn shared(shared_bytes: usize, value_bytes: usize) -> Self {
        // With more, occupancy is too low to hide latency.
        Self::Shared { values: shared_bytes.min(96 << 10) / value_bytes }
    }

    /// The longest line of a pass. Strided lines come at least four at a time.
    fn longest(self, is_strided: bool) -> usize {
        match self {
            // The rest is for the padding against bank conflicts.
            Self::Shared { values } => values * 3 / 4 / if is_strided { 4 } else { 1 },
            Self::Registers => MAX_RADIX,
            Self::Cache => Self::CPU_MAX_LEN,
        }
    }

    fn radices(self, len: usize, is_strided: bool) -> Vec<usize> {
        match self {
            Self::Cache => factors(len, &CPU_RADICES),
            // Smaller radices give a short row more units, which then use whole sectors of memory.
            Self::Shared { .. } if !is_strided => {
                split(len, (len / 32).clamp(if len < 16 { 2 } else { 4 }, MAX_RADIX))
            }
            _ => split(len, MAX_RADIX),
        }
    }
}

/// All that a plan depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub(crate) complex_len: usize,
    /// Whether each of its elements holds two real samples.
    pub(crate) is_packed: bool,
    /// Whether neighbouring lines are adjacent in the output.
    pub(crate) is_strided: bool,
    pub(crate) memory: LineMemory,
    /// Whether a product and the inverse transform follow in the same pass.
    pub(crate) is_filter: bool,
}

impl Problem {
    /// That of `transform`, for an input of `shape`.
    pub fn new(transform: &Transform, shape: &[usize], memory: LineMemory) -> Self {
        let is_packed = transform.form != Form::Complex && transform.len.is_multiple_of(2);
        let is_strided = shape[transform.axis + 1..].iter().any(|&len| len > 1);
        Self {
            complex_len: transform.len >> usize::from(is_packed),
            is_packed,
            is_strided,
            memory,
            is_filter: false,
        }
    }

    /// That of a filter which starts with it. See [`FftPlan::can_filter`].
    #[must_use]
    pub fn filtering(self) -> Self {
        Self { is_filter: true, ..self }
    }
}

/// One launch. It sees a sequence as interleaved columns, and transforms each as a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pass {
    /// The length of a column, as the radices of its stages.
    pub(crate) radices: Vec<usize>,
    /// The length of the transforms that earlier passes have made.
    pub(crate) before: usize,
    /// It ends the first FFT of a convolution, applies the filter, and starts the second.
    pub(crate) is_convolution: bool,
}

impl Pass {
    pub(crate) fn len(&self) -> usize {
        self.radices.iter().product()
    }
}

/// How a device computes a [`Problem`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FftPlan {
    pub(crate) problem: Problem,
    /// The length of the sequences between passes.
    pub(crate) size: usize,
    pub(crate) passes: Vec<Pass>,
}

impl FftPlan {
    /// Takes as few passes as fit the line memory.
    pub fn new(problem: Problem) -> Self {
        let Problem { complex_len, is_strided, memory, .. } = problem;
        let size =
            if is_smooth(complex_len) { complex_len } else { next_fast_len(2 * complex_len - 1) };
        let mut lens = if size <= memory.longest(is_strided) {
            vec![size]
        } else {
            split(size, memory.longest(true))
        };
        let middle = lens.len() - 1;
        if size != complex_len {
            lens.extend_from_within(..middle);
        }
        let mut before = 1;
        let pass = |(at, len): (usize, usize)| {
            let is_convolution = (size != complex_len || problem.is_filter) && at == middle;
            let pass = Pass {
                radices: memory.radices(len, is_strided || middle > 0),
                before,
                is_convolution,
            };
            before = if is_convolution { len } else { before * len };
            pass
        };
        Self { problem, size, passes: lens.into_iter().enumerate().map(pass).collect() }
    }

    /// Whether a cube holds a whole spectrum in its registers.
    pub fn can_filter(&self) -> bool {
        matches!(self.problem.memory, LineMemory::Shared { .. })
            && self.passes.len() == 1
            && !self.is_bluestein()
    }

    pub(crate) fn is_bluestein(&self) -> bool {
        self.size != self.problem.complex_len
    }

    /// Whether the R2C post-processing is a launch of its own.
    pub(crate) fn postprocesses_apart(&self, form: Form) -> bool {
        let has_both_ends = self.passes.len() == 1 && self.problem.memory != LineMemory::Registers;
        self.problem.is_packed && form == Form::FromReal && !has_both_ends
    }

    /// The length of a line after each launch but the last.
    pub fn between(&self, form: Form) -> Vec<usize> {
        let mut lens = vec![self.size; self.passes.len() - 1];
        lens.extend(self.postprocesses_apart(form).then_some(self.problem.complex_len));
        lens
    }
}

/// The first length from `least` on that is a power of two times 1, 3 or 5. Those need few stages.
pub fn next_fast_len(least: usize) -> usize {
    let [one, three, five] = [1, 3, 5].map(|odd| odd * least.div_ceil(odd).next_power_of_two());
    one.min(three).min(five)
}

/// Each of `divisors` in turn, as often as it divides what is left of `len`.
fn factors(mut len: usize, divisors: &[usize]) -> Vec<usize> {
    let mut factors = Vec::new();
    for &divisor in divisors {
        while len.is_multiple_of(divisor) {
            factors.push(divisor);
            len /= divisor;
        }
    }
    factors
}

/// Whether `len` has no prime factor above 7.
pub fn is_smooth(len: usize) -> bool {
    factors(len, &PRIMES).into_iter().product::<usize>() == len
}

/// A few factors of a smooth length, of about one size and prime or at most `most`, the largest first.
fn split(len: usize, most: usize) -> Vec<usize> {
    let primes = factors(len, &PRIMES);
    let most = most.max(primes.first().copied().unwrap_or(1));
    let among = |count: usize| {
        let mut factors = vec![1; count];
        for prime in &primes {
            factors[count - 1] *= prime;
            factors.sort_by(|a, b| b.cmp(a));
        }
        factors
    };
    (1..).map(among).find(|factors| factors[0] <= most).expect("each prime fits")
}

#[cfg(test)]
mod tests;
