//! Random equations against their defining sums, and networks of many tensors.

use burn::tensor::DType;
use burn_argand::{ComplexTensor, EinsumOperand};
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::whole;
use crate::devices::Runtime;
use crate::site::{Site, Values, assert_equal, assert_identical, c};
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
            "products::einsum::many_tensors_of_high_rank",
            many_tensors_of_high_rank,
        );
    }
}

fn spelt(labels: &[usize]) -> String {
    labels.iter().map(|&label| char::from(b'a' + label as u8)).collect()
}

/// Each operand has three axes, of which some repeat or broadcast, and some operands are real.
fn random_equations(site: &Site) {
    let count = match site.runtime {
        Runtime::Flex => 400,
        runtime if runtime.has_gpu() => 30,
        _ => 4,
    };
    for seed in 0..count {
        let mut rng = StdRng::seed_from_u64(seed);
        let mut lens: [usize; LABELS] = core::array::from_fn(|_| rng.random_range(2..=3));
        let (mut operands, mut used) = (Vec::new(), [1; LABELS]);
        for _ in 0..rng.random_range(1..=4) {
            let (labels, single) =
                ([(); 3].map(|()| rng.random_range(0..LABELS)), rng.random_range(0..2 * LABELS));
            let shape = labels.map(|label| if label == single { 1 } else { lens[label] });
            labels.iter().zip(shape).for_each(|(&label, len)| used[label] = used[label].max(len));
            let is_real = rng.random_bool(0.3);
            let values = whole(rng.random(), shape.iter().product());
            let values: Vec<_> =
                values.iter().map(|z| if is_real { z.re.into() } else { *z }).collect();
            operands.push((labels, shape, values, is_real));
        }
        lens = used;
        let mut output: Vec<usize> =
            (0..LABELS).filter(|label| operands.iter().any(|own| own.0.contains(label))).collect();
        output.shuffle(&mut rng);
        output.truncate(rng.random_range(0..=2));

        let mut expected = vec![Complex64::ZERO; output.iter().map(|&label| lens[label]).product()];
        for point in 0..lens.iter().product() {
            let at = |label: usize| point / lens[..label].iter().product::<usize>() % lens[label];
            let term = operands.iter().map(|(labels, shape, values, _)| {
                values[labels
                    .iter()
                    .zip(shape)
                    .fold(0, |index, (&label, len)| index * len + at(label) % len)]
            });
            expected[output.iter().fold(0, |index, &label| index * lens[label] + at(label))] +=
                term.product::<Complex64>();
        }

        let inputs: Vec<String> = operands.iter().map(|operand| spelt(&operand.0)).collect();
        let equation = format!("{}->{}", inputs.join(","), spelt(&output));
        let tensors = operands.iter().map(|(_, shape, values, is_real)| -> EinsumOperand {
            let tensor = site.complex(values, *shape);
            if *is_real { tensor.real().into() } else { tensor.into() }
        });
        let found = match output.len() {
            2 => ComplexTensor::<2>::einsum(&equation, tensors).values(),
            _ => ComplexTensor::<1>::einsum(&equation, tensors).values(),
        };
        assert_eq!(found, expected, "{equation} with the lengths {lens:?}");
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
