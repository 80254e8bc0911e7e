//! The error of transforms, at lengths that reach every kind of plan.

use burn::tensor::DType;
use burn_argand::{ComplexTensor, FftTensorExt};
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::oracle::{Oracle, Whole};
use super::{bound, ortho};
use crate::Tests;
use crate::devices::Runtime;
use crate::site::{Site, Values, assert_near};

/// Of a tensor with more work than this, only some results are worked out.
const WORK: usize = 1 << 19;

/// Shapes whose middle axis is transformed, and whether software devices leave them to the others.
const SPREAD: &[([usize; 3], bool)] = &[
    // One stage, several, and more than a cube's or a core's lines.
    ([3, 1, 1], true),
    ([300, 2, 1], true),
    ([5, 7, 1], false),
    ([70, 16, 1], true),
    ([19, 256, 1], true),
    ([3, 630, 1], false),
    ([5, 1000, 1], true),
    ([3, 1024, 1], true),
    ([2, 4096, 1], false),
    ([2, 7203, 1], true),
    ([2, 8192, 1], true),
    // Strided lines.
    ([3, 60, 5], false),
    ([2, 256, 40], true),
    ([1, 2048, 9], true),
    ([2, 4800, 3], true),
    // Bluestein's, in one pass and in several.
    ([3, 11, 1], true),
    ([2, 26, 3], false),
    ([3, 1009, 1], true),
    ([2, 10_007, 1], false),
    ([1, 2 * 10_007, 2], true),
    ([1, 1_048_573, 1], false),
    ([1, 2 * 524_287, 1], true),
    // Several passes.
    ([2, 19_683, 1], true),
    ([2, 30_000, 1], false),
    ([2, 1 << 20, 1], true),
];

pub fn add(tests: &mut Tests) {
    let (dtype, is_cpu) = (tests.site.dtype, tests.site.runtime == Runtime::Cpu);
    for &(shape, repeats) in SPREAD {
        let [outer, len, inner] = shape;
        let is_long = len > 100_000;
        let is_typical = [630, 10_007].contains(&len);
        if tests.site.is_half() && is_long {
            continue;
        }
        let repeats = repeats || (dtype != DType::F32 && !is_typical);
        let name = |form| format!("fft::accuracy::{form}::{outer}x{len}x{inner}");
        let is_slow = is_long && tests.site.runtime == Runtime::Flex && len != 1_048_573;
        tests.add_or_ignore(
            is_slow || (repeats && tests.is_software),
            &name("complex"),
            move |site| complex(site, shape),
        );
        let repeats = repeats || is_long;
        tests.add_or_ignore(
            is_slow || (repeats && tests.is_software),
            &name("real"),
            move |site| real(site, shape),
        );
    }
    if !tests.site.is_half() {
        // A GPU compiles kernels for each length.
        let is_quick = is_cpu || tests.site.runtime == Runtime::Flex;
        for first in [1, 33, 65, 97] {
            let name = format!("fft::accuracy::every_length_from_{first}");
            tests.add_or_ignore(!is_quick, &name, move |site| {
                for len in first..first + 32 {
                    complex(site, [1, len, 1]);
                    real(site, [1, len, 1]);
                }
            });
        }
        tests.add_or_ignore(true, "fft::accuracy::three_passes", |site| {
            complex(site, [1, 9 << 21, 1]);
        });
    }
}

/// Seeded whole numbers that the precision holds, and the unit that brings them below one.
struct Signal {
    shape: [usize; 3],
    wholes: Vec<Whole>,
    unit: f64,
}

impl Signal {
    fn new(site: &Site, shape: [usize; 3], is_real: bool) -> Self {
        let bits = match site.dtype {
            DType::F64 => 36,
            DType::F32 => 23,
            _ => 7,
        };
        let mut rng = StdRng::seed_from_u64(shape[1] as u64);
        let mut part = || i128::from(rng.random::<i64>() >> (63 - bits));
        let element = |_| Whole::new(part(), if is_real { 0 } else { part() });
        Self {
            shape,
            wholes: (0..shape.iter().product()).map(element).collect(),
            unit: 0.5f64.powi(bits),
        }
    }

    fn values(&self) -> Vec<Complex64> {
        self.wholes.iter().map(|z| Complex64::new(z.re as f64, z.im as f64) * self.unit).collect()
    }

    fn line(&self, line: usize) -> Vec<Whole> {
        let [_, len, inner] = self.shape;
        let start = line / inner * len * inner + line % inner;
        self.wholes[start..].iter().step_by(inner).take(len).copied().collect()
    }

    /// Compares `found` with the orthonormal transforms of what `whole` makes of each line.
    fn check(
        &self,
        site: &Site,
        found: &[Complex64],
        is_inverse: bool,
        whole: impl Fn(Vec<Whole>) -> Vec<Whole>,
    ) {
        let (lines, inner) = (self.shape[0] * self.shape[2], self.shape[2]);
        let (len, kept) = (whole(self.line(0)).len(), found.len() / lines);
        let (oracle, scale) = (Oracle::new(len), self.unit / (len as f64).sqrt());
        let count = (WORK / len).max(8).div_ceil(lines);
        let mut rng = StdRng::seed_from_u64(0);
        let (mut ours, mut exact) = (Vec::new(), Vec::new());
        for line in 0..lines {
            let elements = whole(self.line(line));
            for at in 0..count.min(kept) {
                let bin = if count < kept { rng.random_range(0..kept) } else { at };
                ours.push(found[(line / inner * kept + bin) * inner + line % inner]);
                exact.push(oracle.bin(&elements, bin, is_inverse) * scale);
            }
        }
        assert_near(&ours, &exact, bound(site), &format!("length {len}"));
    }
}

/// The round trip sees every result, which the oracle may not.
fn complex(site: &Site, shape: [usize; 3]) {
    let (signal, len) = (Signal::new(site, shape, false), shape[1]);
    let values = signal.values();
    let z = site.complex(&values, shape);
    let spectrum = z.clone().fft_with(1, ortho(len));
    signal.check(site, &spectrum.clone().values(), false, |line| line);
    if len < 100_000 {
        signal.check(site, &z.ifft_with(1, ortho(len)).values(), true, |line| line);
    }
    assert_near(
        &spectrum.ifft_with(1, ortho(len)).values(),
        &values,
        bound(site),
        "the round trip",
    );
}

fn real(site: &Site, shape: [usize; 3]) {
    let (signal, len) = (Signal::new(site, shape, true), shape[1]);
    let values = signal.values();
    let x = site.real(&values.iter().map(|z| z.re).collect::<Vec<_>>(), shape);
    let spectrum = x.rfft_with(1, ortho(len));
    assert_eq!(spectrum.dims(), [shape[0], len / 2 + 1, shape[2]]);
    signal.check(site, &spectrum.clone().values(), false, |line| line);
    assert_near(
        &spectrum.clone().irfft_with(1, ortho(len)).values(),
        &values,
        bound(site),
        "the round trip",
    );

    // These bins have imaginary parts at their ends too.
    let bins = Signal::new(site, spectrum.dims(), false);
    let z: ComplexTensor<3> = site.complex(&bins.values(), bins.shape);
    bins.check(site, &z.irfft_with(1, ortho(len)).values(), true, |half| {
        let bin = |at: usize| match at {
            _ if at == 0 || 2 * at == len => half[at].re.into(),
            _ if 2 * at < len => half[at],
            _ => half[len - at].conj(),
        };
        (0..len).map(bin).collect()
    });
}
