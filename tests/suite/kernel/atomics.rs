//! The public atomics in a kernel of the tests' own, wherever the dispatch table calls them safe.

use std::collections::HashMap;

use burn::tensor::DType;
use burn_argand::Update;
use burn_argand::kernel::*;
use cubecl::prelude::*;
use half::{bf16, f16};
use num_complex::Complex64;

use crate::Tests;
use crate::devices::Runtime;
use crate::index::updates::{Contention, UPDATES, combine};
use crate::kernel::raw::{self, Buffer};
use crate::site::{Site, assert_equal};

const MOST: usize = 32_771;

pub fn add(tests: &mut Tests) {
    let Site { runtime, dtype, table, .. } = tests.site;
    let atomics = table.atomics(dtype.into());
    if matches!(runtime, Runtime::Cuda | Runtime::Cpu) {
        assert_eq!((atomics.word, atomics.add_parts), (dtype != DType::F64, dtype.size() > 2));
    }
    if atomics.word {
        let test = match dtype {
            DType::F16 => one_serial_history::<f16>,
            DType::BF16 => one_serial_history::<bf16>,
            _ => one_serial_history::<f32>,
        };
        for (name, update) in UPDATES {
            tests.add(&format!("kernel::atomics::{name}"), move |site| test(site, update));
        }
    }
    if atomics.add_parts {
        tests.add(
            "kernel::atomics::add_parts",
            if dtype == DType::F64 { totals::<f64> } else { totals::<f32> },
        );
    }
}

type Pair<F> = Vector<F, Const<2>>;

/// Applies each value to the slot whose number is the real part of `indices`, and leaves in the
/// value's place what the slot held.
#[cube(launch)]
fn words_kernel<P: Packed>(
    slots: &mut [Atomic<P::Word>],
    indices: &[Pair<f32>],
    values: &mut [Pair<f32>],
    #[comptime] update: Update,
) {
    if ABSOLUTE_POS < values.len() {
        let slot = &slots[indices[ABSOLUTE_POS].extract(0usize) as usize];
        let value = Complex::<f32>::from_vector(values[ABSOLUTE_POS]);
        let old = match update {
            Update::Add => atomic_add::<P>(slot, value),
            Update::Mul => atomic_mul::<P>(slot, value),
            Update::Max(order) => atomic_max::<P>(slot, value, order),
            Update::Min(order) => atomic_min::<P>(slot, value, order),
            _ => atomic_exchange::<P>(slot, value),
        };
        values[ABSOLUTE_POS] = old.to_vector::<f32>();
    }
}

#[cube(launch)]
fn parts_kernel<F: Real>(parts: &mut [Atomic<F>], indices: &[Pair<f32>], values: &[Pair<F>]) {
    if ABSOLUTE_POS < values.len() {
        let index = indices[ABSOLUTE_POS].extract(0usize) as usize;
        atomic_add_parts::<F>(&*parts, index, Complex::<F>::from_vector(values[ABSOLUTE_POS]));
    }
}

/// The slots, the indices and the values.
fn upload(site: &Site, case: &Contention, of_values: DType) -> [Buffer; 3] {
    let indices: Vec<Complex64> = case.indices.iter().map(|&index| (index as f64).into()).collect();
    [(site.dtype, &case.initial), (DType::F32, &indices), (of_values, &case.values)]
        .map(|(dtype, values)| Buffer::new(site, dtype, values))
}

fn totals<F: Real>(site: &Site) {
    let client = raw::client(site);
    for case in Contention::levels(site, Update::Add, MOST) {
        let [slots, indices, values] = upload(site, &case, site.dtype);
        let (count, dim) = raw::grid(&client, case.values.len());
        parts_kernel::launch::<F>(&client, count, dim, slots.arg(2), indices.arg(1), values.arg(1));
        assert_equal(&slots.read(), &case.expected(Update::Add));
    }
}

fn one_serial_history<P: Packed>(site: &Site, update: Update) {
    let client = raw::client(site);
    for case in Contention::levels(site, update, MOST) {
        let [slots, indices, values] = upload(site, &case, DType::F32);
        let (count, dim) = raw::grid(&client, case.values.len());
        words_kernel::launch::<P>(
            &client,
            count,
            dim,
            slots.arg(1),
            indices.arg(1),
            values.arg(1),
            update,
        );
        let (finals, olds) = (slots.read(), values.read());
        if update != Update::Assign {
            assert_equal(&finals, &case.expected(update));
        }
        for (slot, positions) in case.by_slot().into_iter().enumerate() {
            let step = |at: usize| (olds[at], combine(update, olds[at], case.values[at]));
            let steps: Vec<_> = positions.into_iter().map(step).collect();
            assert!(
                is_one_path(case.initial[slot], &steps, finals[slot]),
                "the old values of slot {slot} of {} form no serial history",
                finals.len()
            );
        }
    }
}

/// Whether some order of the steps leads from `start` to `end`, each starting where the last
/// ended. That is an Eulerian path: every state is left as often as it is entered, and is reached.
fn is_one_path(start: Complex64, steps: &[(Complex64, Complex64)], end: Complex64) -> bool {
    let key = |z: Complex64| (z.re as i64, z.im as i64);
    let mut balance: HashMap<_, i64> = HashMap::new();
    let mut exits: HashMap<_, Vec<_>> = HashMap::new();
    for &(from, to) in steps.iter().chain([&(end, start)]) {
        *balance.entry(key(from)).or_default() -= 1;
        *balance.entry(key(to)).or_default() += 1;
        exits.entry(key(from)).or_default().push(key(to));
    }
    let mut reached = vec![key(start)];
    while let Some(state) = reached.pop() {
        reached.extend(exits.remove(&state).unwrap_or_default());
    }
    exits.is_empty() && balance.values().all(|&surplus| surplus == 0)
}
