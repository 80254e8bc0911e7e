//! Gather, select, scatter and select_assign along each axis, with their gradients.

use burn::tensor::{DType, Tensor, TensorData};
use burn_argand::{ComplexTensor, GatherOptions, PreparedIndex, Update};
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::index::updates::{UPDATES, combine};
use crate::map::properties::small_integers;
use crate::site::{Site, Values, assert_equal, c, coordinates, gradients, position};
use crate::{Tests, add};

const SHAPE: [usize; 3] = [3, 4, 5];
const SLOTS: usize = 60;

pub fn add(tests: &mut Tests) {
    add!(
        tests,
        reads,
        zeros_among_factors,
        strided_operands,
        empty_operands,
        unchecked_reads_give_zero
    );
    for (name, update) in UPDATES {
        tests.add(&format!("index::axes::{name}"), move |site| updates(site, update));
    }
    if tests.site.dtype == DType::F32 {
        add!(tests, every_index_type);
    }
}

/// Seeded indices along one axis of `SHAPE`: one for each element, or one for each slice.
struct Indices {
    dim: usize,
    is_whole_slices: bool,
    is_prepared: bool,
    /// That of the values.
    shape: [usize; 3],
    given: Vec<i64>,
    /// The position in `SHAPE` of each value's slot.
    slots: Vec<usize>,
}

impl Indices {
    fn all() -> impl Iterator<Item = Self> {
        let plain = [(0, true, false), (1, false, false), (2, true, false), (2, false, false)];
        plain.into_iter().chain([(1, true, true)]).map(|(dim, is_whole_slices, is_prepared)| {
            let mut rng = StdRng::seed_from_u64(dim as u64);
            let mut shape = SHAPE;
            shape[dim] = 6;
            let len = if is_whole_slices { 6 } else { shape.iter().product() };
            let given: Vec<i64> =
                (0..len).map(|_| rng.random_range(0..SHAPE[dim] as i64)).collect();
            let slot = |(element, mut at): (usize, [usize; 3])| {
                at[dim] = given[if is_whole_slices { at[dim] } else { element }] as usize;
                position(at, SHAPE)
            };
            let slots = coordinates(shape).enumerate().map(slot).collect();
            Self { dim, is_whole_slices, is_prepared, shape, given, slots }
        })
    }
}

fn reads(site: &Site) {
    for indices in Indices::all() {
        let Indices { dim, shape, given, slots, .. } = &indices;
        let (source, weights) = (small_integers(1, SLOTS), small_integers(2, slots.len()));
        let z = site.complex(&source, SHAPE).autodiff().require_grad();
        let read = if indices.is_prepared {
            z.clone().select(*dim, &PreparedIndex::new(site.ints(given, [6]), SHAPE[*dim]))
        } else if indices.is_whole_slices {
            z.clone().select(*dim, site.ints(given, [6]))
        } else {
            z.clone().gather(*dim as isize - 3, site.ints(given, *shape))
        };
        let expected: Vec<_> = slots.iter().map(|&slot| source[slot]).collect();
        assert_equal(&read.clone().values(), &expected);

        let mut sums = vec![Complex64::ZERO; SLOTS];
        slots.iter().zip(&weights).for_each(|(&slot, weight)| sums[slot] += weight);
        assert_eq!(gradients(read, site.complex(&weights, *shape), [&z]), [sums]);
    }
}

/// Values with parts of -1, 0 and 1, among which ties and zeros are common.
fn updates(site: &Site, update: Update) {
    let tiny = |seed, len| -> Vec<_> {
        let clamp = |z: Complex64| c(z.re.clamp(-1.0, 1.0), (z.im / 2.0).trunc() + 0.0);
        small_integers(seed, len).into_iter().map(clamp).collect()
    };
    for indices in Indices::all() {
        let Indices { dim, shape, given, slots, .. } = &indices;
        let (initial, values, weights) =
            (tiny(1, SLOTS), tiny(2, slots.len()), small_integers(3, SLOTS));
        let z = site.complex(&initial, SHAPE).autodiff().require_grad();
        let v = site.complex(&values, *shape).autodiff().require_grad();
        let result = if indices.is_prepared {
            let prepared = PreparedIndex::new(site.ints(given, [6]), SHAPE[*dim]);
            z.clone().select_assign(*dim, &prepared, v.clone(), update)
        } else if indices.is_whole_slices {
            z.clone().select_assign(*dim, site.ints(given, [6]), v.clone(), update)
        } else {
            z.clone().scatter(*dim, site.ints(given, *shape), v.clone(), update)
        };
        let found = result.clone().values();
        let [of_slots, of_values] = gradients(result, site.complex(&weights, SHAPE), [&z, &v]);

        for slot in 0..SLOTS {
            let arrivals = || (0..slots.len()).filter(|&at| slots[at] == slot);
            let with_own = |own: &[Complex64], others: &[Complex64]| -> Vec<_> {
                [own[slot]].into_iter().chain(arrivals().map(|at| others[at])).collect()
            };
            let expected = shares(update, &with_own(&initial, &values), found[slot], weights[slot]);
            assert_equal(&with_own(&of_slots, &of_values), &expected);
        }
    }
}

/// Checks the `result` of a slot's value and then its updates, and shares its gradient among them.
fn shares(
    update: Update,
    operands: &[Complex64],
    result: Complex64,
    gradient: Complex64,
) -> Vec<Complex64> {
    let first = usize::from(update == Update::Assign && operands.len() > 1);
    let winner = (first..operands.len()).find(|&at| operands[at] == result);
    if update == Update::Assign {
        assert!(winner.is_some(), "{result} is none of {operands:?}");
    } else {
        assert_eq!(operands.iter().copied().reduce(|a, b| combine(update, a, b)), Some(result));
    }
    let share = |at: usize| match update {
        Update::Add => gradient,
        Update::Mul => {
            gradient
                * operands[..at].iter().chain(&operands[at + 1..]).product::<Complex64>().conj()
        }
        _ if winner == Some(at) => gradient,
        _ => Complex64::ZERO,
    };
    (0..operands.len()).map(share).collect()
}

fn zeros_among_factors(site: &Site) {
    let leaf = |values: &[f64]| {
        ComplexTensor::from_real(site.real(values, [values.len()])).autodiff().require_grad()
    };
    let (slots, factors) = (leaf(&[1.0, 5.0]), leaf(&[2.0, 0.0, 3.0, 4.0, 0.0, 0.0]));
    let indices = site.ints(&[0, 0, 0, 0, 1, 1], [6]);
    let product = slots.clone().scatter(0, indices, factors.clone(), Update::Mul);
    let [of_slots, of_factors] =
        gradients(product, site.vector(&[c(1.0, 0.0); 2]), [&slots, &factors]);
    assert_equal(&of_slots, &[Complex64::ZERO; 2]);
    assert_equal(&of_factors, &[0.0, 24.0, 0.0, 0.0, 0.0, 0.0].map(Complex64::from));
}

fn strided_operands(site: &Site) {
    let numbers: Vec<f64> = (0..12).map(f64::from).collect();
    let block = site.real(&numbers, [2, 6]);
    let z = ComplexTensor::from_interleaved(block.clone().narrow(1, 1, 4));
    let indices = site.ints(&[1, 0, 1, 1], [2, 2]).transpose();
    let (a, b, d, e) = (c(1.0, 2.0), c(3.0, 4.0), c(7.0, 8.0), c(9.0, 10.0));
    assert_equal(&z.clone().gather(1, indices.clone()).values(), &[b, b, d, e]);
    let sums = z.clone().scatter(1, indices, z, Update::Add);
    assert_equal(&sums.values(), &[a, b + a + b, d + d, e + e]);
    assert_equal(&block.values(), &numbers.iter().map(Complex64::from).collect::<Vec<_>>());
}

fn empty_operands(site: &Site) {
    let values = small_integers(1, 6);
    let z = site.complex(&values, [2, 3]).autodiff().require_grad();
    let none = site.complex(&[], [2, 0]).autodiff().require_grad();
    assert_eq!(z.clone().select(1, site.ints(&[], [0])).into_data().shape().dims(), [2, 0]);
    assert_eq!(
        none.clone().select(0, site.ints(&[1, 1, 0], [3])).into_data().shape().dims(),
        [3, 0]
    );
    for (_, update) in UPDATES {
        let same = z.clone().scatter(1, site.ints(&[], [2, 0]), none.clone(), update);
        assert_equal(&same.clone().values(), &values);
        assert_eq!(
            gradients(same, site.complex(&values, [2, 3]), [&z, &none]),
            [values.clone(), vec![]]
        );
    }
}

fn unchecked_reads_give_zero(site: &Site) {
    let z = site.complex(&[c(1.0, 2.0); 4], [2, 2]).autodiff().require_grad();
    let read = z.clone().gather_with(
        1,
        site.ints(&[2, 1, -1, 1 << 30], [2, 2]),
        GatherOptions::new().unchecked(),
    );
    let (zero, weight) = (Complex64::ZERO, c(3.0, 4.0));
    assert_equal(&read.clone().values(), &[zero, c(1.0, 2.0), zero, zero]);
    assert_eq!(
        gradients(read, site.complex(&[weight; 4], [2, 2]), [&z]),
        [[zero, weight, zero, zero]]
    );
}

fn every_index_type(site: &Site) {
    let values = small_integers(1, 5);
    let z = site.vector(&values);
    let types = [DType::I64, DType::I32, DType::I16, DType::I8, DType::U64, DType::U32, DType::U8];
    for dtype in types.into_iter().filter(|&dtype| site.device.supports_dtype(dtype)) {
        let indices = |given: &[i64]| {
            Tensor::from_data(TensorData::new(given.to_vec(), [given.len()]), (&site.device, dtype))
        };
        assert_equal(
            &z.clone().gather(0, indices(&[4, 0, 4])).values(),
            &[values[4], values[0], values[4]],
        );
        // Its low 32 bits are in range.
        let bad = if dtype.size() == 8 { (1 << 32) + 1 } else { 100 };
        let error = z.clone().try_gather(0, indices(&[1, bad])).unwrap_err().to_string();
        assert!(error.contains(&format!("index {bad} ")), "{dtype:?}: {error}");
    }
}
