//! Random equations and their gradients against the defining sums, and networks of many tensors.

use burn::tensor::DType;
use burn_argand::{ComplexTensor, EinsumOperand};
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::whole;
use crate::devices::Runtime;
use crate::site::{Site, Values, assert_equal, assert_identical, c, position};
use crate::{Tests, add};

const LABELS: usize = 5;

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        add!(
            tests,
            random_equations,
            a_permutation_keeps_every_bit,
            the_order_avoids_a_huge_intermediate
        );
        tests.add_thorough(
            true,
            "matmul::einsum::many_tensors_of_high_rank",
            many_tensors_of_high_rank,
        );
    }
}

fn spelt(labels: &[usize]) -> String {
    labels.iter().map(|&label| char::from(b'a' + label as u8)).collect()
}

struct Operand {
    labels: [usize; 3],
    shape: [usize; 3],
    values: Vec<Complex64>,
    is_real: bool,
}

impl Operand {
    /// Some of its axes repeat a label or broadcast.
    fn random(rng: &mut StdRng, lens: [usize; LABELS]) -> Self {
        let labels = [(); 3].map(|()| rng.random_range(0..LABELS));
        let single = rng.random_range(0..2 * LABELS);
        let shape = labels.map(|label| if label == single { 1 } else { lens[label] });
        let is_real = rng.random_bool(0.3);
        let mut operand = Self { labels, shape, values: Vec::new(), is_real };
        let values = whole(rng.random(), shape.iter().product());
        operand.values = values.into_iter().map(|z| operand.kept(z)).collect();
        operand
    }

    /// The parts of `z` that the operand has.
    fn kept(&self, z: Complex64) -> Complex64 {
        if self.is_real { z.re.into() } else { z }
    }
}

struct Equation {
    operands: Vec<Operand>,
    output: Vec<usize>,
    lens: [usize; LABELS],
}

impl Equation {
    fn random(seed: u64) -> Self {
        let mut rng = StdRng::seed_from_u64(seed);
        let most = core::array::from_fn(|_| rng.random_range(2..=3));
        let count = rng.random_range(1..=4);
        let operands: Vec<_> = (0..count).map(|_| Operand::random(&mut rng, most)).collect();
        let mut lens = [1; LABELS];
        for (label, len) in operands.iter().flat_map(|own| own.labels.into_iter().zip(own.shape)) {
            lens[label] = lens[label].max(len);
        }
        let is_used = |label: &usize| operands.iter().any(|own| own.labels.contains(label));
        let mut output: Vec<usize> = (0..LABELS).filter(is_used).collect();
        output.shuffle(&mut rng);
        output.truncate(rng.random_range(0..=2));
        Self { operands, output, lens }
    }

    fn text(&self) -> String {
        let inputs: Vec<String> = self.operands.iter().map(|own| spelt(&own.labels)).collect();
        format!("{}->{}", inputs.join(","), spelt(&self.output))
    }

    /// The defining sum, and each operand's gradient if the result's is `weights`.
    fn defined(&self, weights: &[Complex64]) -> (Vec<Complex64>, Vec<Vec<Complex64>>) {
        let Self { operands, output, lens } = self;
        let mut result = vec![Complex64::ZERO; weights.len()];
        let mut grads: Vec<_> =
            operands.iter().map(|own| vec![Complex64::ZERO; own.values.len()]).collect();
        for point in 0..lens.iter().product() {
            let at = |label: usize| point / lens[..label].iter().product::<usize>() % lens[label];
            let place = |own: &Operand| position(own.labels.map(at), own.shape);
            let factors = || operands.iter().map(|own| own.values[place(own)]);
            let out = output.iter().fold(0, |index, &label| index * lens[label] + at(label));
            result[out] += factors().product::<Complex64>();
            for (index, own) in operands.iter().enumerate() {
                let others = factors().enumerate().filter(|&(other, _)| other != index);
                let slope: Complex64 = others.map(|(_, factor)| factor).product();
                grads[index][place(own)] += own.kept(weights[out] * slope.conj());
            }
        }
        (result, grads)
    }
}

fn random_equations(site: &Site) {
    let count = match site.runtime {
        Runtime::Flex => 400,
        _ if site.has_gpu() => 30,
        _ => 4,
    };
    for seed in 0..count {
        let equation = Equation::random(seed);
        let (text, lens) = (equation.text(), equation.lens);
        let weights = whole(seed, equation.output.iter().map(|&label| lens[label]).product());
        let (expected, expected_grads) = equation.defined(&weights);

        let leaf = |own: &Operand| site.complex(&own.values, own.shape).autodiff().require_grad();
        let leaves: Vec<_> = equation.operands.iter().map(leaf).collect();
        let tensors = leaves.iter().zip(&equation.operands).map(|(leaf, own)| -> EinsumOperand {
            if own.is_real { leaf.clone().real().into() } else { leaf.into() }
        });
        let found = match equation.output.len() {
            2 => ComplexTensor::<2>::einsum(&text, tensors).reshape([weights.len()]),
            _ => ComplexTensor::<1>::einsum(&text, tensors),
        };
        assert_eq!(found.clone().values(), expected, "{text} with the lengths {lens:?}");

        let weights = site.vector(&weights).autodiff();
        let grads = (found.into_interleaved() * weights.into_interleaved()).backward();
        let grad = |leaf: &ComplexTensor<3>| leaf.grad(&grads).expect("it is a leaf").values();
        let found: Vec<_> = leaves.iter().map(grad).collect();
        assert_eq!(found, expected_grads, "the gradients of {text} with the lengths {lens:?}");
    }
}

fn a_permutation_keeps_every_bit(site: &Site) {
    let [a, b, d] = [c(-1.0, -0.0), c(f64::INFINITY, 0.0), c(-0.0, f64::NAN)];
    let found = ComplexTensor::<2>::einsum("ij->ji", [site.complex(&[a, b, d, a], [2, 2]).into()]);
    assert_identical(&found.values(), &[a, d, b, a]);
}

/// From left to right, this would store 2^36 elements.
fn the_order_avoids_a_huge_intermediate(site: &Site) {
    let len = 1 << 18;
    let [u, v] = [c(0.0, 1.0), c(2.0, 0.0)].map(|z| site.vector(&vec![z; len]));
    let found = ComplexTensor::<1>::einsum("i,j,i,j->", [&u, &v, &u, &v].map(Into::into));
    assert_equal(&found.values(), &[c(-4.0 * (len * len) as f64, 0.0)]);
}

/// Six spins that all touch, and a vector on each: every step holds more than eight labels or tensors.
fn many_tensors_of_high_rank(site: &Site) {
    let edges: Vec<[usize; 2]> = (0..6).flat_map(|a| (0..a).map(move |b| [a, b])).collect();
    let (mut inputs, mut operands) = (Vec::new(), Vec::new());
    for spin in 0..6 {
        let own: Vec<usize> =
            (0..edges.len()).filter(|&edge| edges[edge].contains(&spin)).collect();
        inputs.push(spelt(&own));
        // It is one where all its labels agree.
        let copy: Vec<_> = (0..32).map(|at| Complex64::from(f64::from(at % 31 == 0))).collect();
        operands.push(site.complex(&copy, [2; 5]).into());
    }
    for edge in 0..edges.len() {
        inputs.push(spelt(&[edge]));
        operands.push(site.vector(&[c(2.0, 0.0), c(0.0, 1.0)]).into());
    }
    let found = ComplexTensor::<1>::einsum(&(inputs.join(",") + "->"), operands);
    assert_equal(&found.values(), &[c(32_768.0, -1.0)]);
}
