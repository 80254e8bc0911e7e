//! Every scatter row of the dispatch table, under contention and with awkward values.

use burn_argand::{ComplexTensor, Order, PreparedIndex, ScatterOptions, Strategy, Update};
use num_complex::{Complex, Complex64};

use crate::index::updates::{Contention, UPDATES};
use crate::misuse::assert_panics;
use crate::site::{
    INF, NAN, Site, Values, assert_each, assert_equal, assert_identical, c, gradients,
};
use crate::{Tests, add};

/// One row of the table.
#[derive(Clone, Copy)]
struct Row {
    update: Update,
    strategy: Strategy,
}

pub fn add(tests: &mut Tests) {
    add!(tests, deterministic_sums_repeat, deterministic_assignment_keeps_the_last);
    add!(tests, hot_slots_are_sorted);
    if tests.site.table.scatter_strategies(Update::Mul, tests.site.dtype.into())[0]
        == Strategy::LinkedLists
    {
        add!(tests, long_lists_are_sorted);
    }
    for (name, update) in UPDATES {
        let strategies = tests.site.table.scatter_strategies(update, tests.site.dtype.into());
        assert!(!strategies.is_empty(), "{name} has no row");
        for strategy in strategies {
            let row = Row { update, strategy };
            let name = |test| format!("index::scatter::{name}::{strategy:?}::{test}");
            tests.add(&name("contention"), move |site| contention(site, row));
            tests.add(&name("awkward_values"), move |site| awkward_values(site, row));
            if update == Update::Add && tests.site.is_half() {
                tests.add(&name("rounds_once"), move |site| rounds_once(site, row));
            }
            tests.add(&name("bad_indices"), move |site| bad_indices_touch_nothing(site, row));
        }
    }
}

impl Row {
    fn scatter(
        self,
        site: &Site,
        initial: &[Complex64],
        indices: &[i64],
        values: &[Complex64],
    ) -> Vec<Complex64> {
        let options = ScatterOptions::new().unchecked().strategy(self.strategy);
        let indices = site.ints(indices, [indices.len()]);
        site.vector(initial)
            .scatter_with(0, indices, site.vector(values), self.update, options)
            .values()
    }
}

/// A sum that is rounded at each update stops growing at 2,048 in `f16`, and at 256 in `bf16`.
fn rounds_once(site: &Site, row: Row) {
    let found = row.scatter(site, &[Complex64::ZERO; 2], &[1; 4096], &[c(1.0, -1.0); 4096]);
    assert_equal(&found, &[Complex64::ZERO, c(4096.0, -4096.0)]);
}

fn contention(site: &Site, row: Row) {
    for case in Contention::levels(site, row.update, 70_001) {
        let found = row.scatter(site, &case.initial, &case.indices, &case.values);
        let expected = case.expected(row.update);
        if row.update == Update::Assign {
            let by_slot = case.by_slot();
            assert_each(&found, &expected, |slot, z| {
                by_slot[slot].iter().any(|&at| case.values[at] == z)
            });
        } else {
            assert_equal(&found, &expected);
        }
    }
}

/// The values are not exact, so any change in their order would show.
fn deterministic_sums_repeat(site: &Site) {
    let (len, slots) = (50_000, 37);
    let given: Vec<i64> = (0..len).map(|at| (at * at % slots) as i64).collect();
    let values = site.uniform(1, len, 1.0);
    // In fixed point, since a loop in `f64` rounds as much as the sums under test.
    let (mut sums, unit) = (vec![Complex::<i128>::ZERO; slots], 2f64.powi(100));
    for (&slot, value) in given.iter().zip(&values) {
        sums[slot as usize] += Complex::new((value.re * unit) as i128, (value.im * unit) as i128);
    }
    let exact: Vec<_> = sums.iter().map(|sum| c(sum.re as f64, sum.im as f64) / unit).collect();

    let (indices, values) = (site.ints(&given, [len]), site.vector(&values));
    let prepared = PreparedIndex::new(indices.clone(), slots);
    let zeros = || site.vector(&vec![Complex64::ZERO; slots]);
    let options = ScatterOptions::new().deterministic();
    let run = || zeros().scatter_with(0, indices.clone(), values.clone(), Update::Add, options);
    let first = run().values();
    let bound = 4.0 * site.epsilon() * (len as f64).sqrt();
    assert_each(&first, &exact, |at, z| (z - exact[at]).norm() <= bound);
    for _ in 0..3 {
        assert_identical(&run().values(), &first);
        let sums = zeros().select_assign(0, &prepared, values.clone(), Update::Add);
        assert_identical(&sums.values(), &first);
        let leaf = zeros().autodiff().require_grad();
        let [sums] = gradients(leaf.clone().select(0, &prepared), values.clone(), [&leaf]);
        assert_identical(&sums, &first);
    }
}

/// The check finds that a few of many slots get all the updates, so they are applied in a fixed order.
fn hot_slots_are_sorted(site: &Site) {
    let shape = [2, 60_000];
    let given: Vec<i64> = (0..120_000).map(|at| at % 3).collect();
    let (indices, values) =
        (site.ints(&given, shape), site.complex(&site.uniform(1, 120_000, 1.0), shape));
    let run = |options| {
        let slots = ComplexTensor::zeros(shape, site.options());
        slots.scatter_with(1, indices.clone(), values.clone(), Update::Add, options).values()
    };
    assert_identical(&run(ScatterOptions::new()), &run(ScatterOptions::new().deterministic()));
}

/// One slot gets a fiftieth of the updates, which a typical update does not notice.
fn long_lists_are_sorted(site: &Site) {
    let len = 200_000;
    let given: Vec<i64> = (0..len as i64).map(|at| if at % 50 == 0 { 7 } else { at }).collect();
    let (indices, values) =
        (site.ints(&given, [len]), site.vector(&site.uniform(1, len, 1.0)).sign());
    let run = |options| {
        let slots = ComplexTensor::ones([len], site.options());
        slots.scatter_with(0, indices.clone(), values.clone(), Update::Mul, options).values()
    };
    let sorted = run(ScatterOptions::new().deterministic());
    assert_identical(&run(ScatterOptions::new()), &sorted);
    assert_identical(&run(ScatterOptions::new().unchecked()), &sorted);
}

fn deterministic_assignment_keeps_the_last(site: &Site) {
    for case in Contention::levels(site, Update::Assign, 20_001) {
        let indices = site.ints(&case.indices, [case.indices.len()]);
        let (values, options) = (site.vector(&case.values), ScatterOptions::new().deterministic());
        let found =
            site.vector(&case.initial).scatter_with(0, indices, values, Update::Assign, options);
        assert_equal(&found.values(), &case.expected(Update::Assign));
    }
}

fn awkward_values(site: &Site, row: Row) {
    let into_one =
        |held, values: &[Complex64]| row.scatter(site, &[held], &vec![0; values.len()], values);
    let (one, nan) = (c(1.0, 0.0), c(NAN, 0.0));
    if row.update != Update::Assign {
        assert!(into_one(one, &[nan, c(2.0, 0.0)])[0].is_nan());
        assert!(into_one(nan, &[one, c(2.0, 0.0)])[0].is_nan());
    }
    let tied = [c(-5.0, 0.0), c(4.0, 3.0), c(0.0, 5.0), c(4.0, -3.0)];
    let zeros = [c(-0.0, 0.0), c(0.0, 0.0), c(-0.0, -0.0)];
    match row.update {
        Update::Assign => assert_identical(&into_one(nan, &zeros[2..]), &zeros[2..]),
        Update::Add => assert_identical(&into_one(zeros[2], &[zeros[2]; 2]), &zeros[2..]),
        Update::Mul => {
            let untouched = row.scatter(site, &[one, c(INF, 0.0)], &[0; 64], &[one; 64]);
            assert_equal(&untouched, &[one, c(INF, 0.0)]);
            let factors = [c(1.0, 2.0), c(3.0, -4.0), c(1.0, 1.0)];
            assert_equal(&into_one(one, &factors), &[c(9.0, 13.0)]);
        }
        Update::Max(Order::Magnitude | Order::Lexicographic) => {
            assert_equal(&into_one(c(3.0, 4.0), &tied), &[c(4.0, 3.0)]);
            assert_identical(&into_one(zeros[2], &zeros), &zeros[1..2]);
        }
        _ => {
            assert_equal(&into_one(c(3.0, 4.0), &tied), &[c(-5.0, 0.0)]);
            assert_identical(&into_one(zeros[1], &zeros), &zeros[2..]);
        }
    }
}

/// The indices just out of range would land in the neighbouring row.
fn bad_indices_touch_nothing(site: &Site, row: Row) {
    let (held, value) = (c(2.0, 0.0), c(0.0, 3.0));
    let indices = site.ints(&[3, 0, i32::MAX.into(), -1, i32::MIN.into(), 4], [2, 3]);
    let options = ScatterOptions::new().unchecked().strategy(row.strategy);
    let (slots, values) = (site.complex(&[held; 6], [2, 3]), site.complex(&[value; 6], [2, 3]));
    let mut expected = [held; 6];
    expected[0] = crate::index::updates::combine(row.update, held, value);
    let scatter = |indices, options| {
        slots.clone().scatter_with(1, indices, values.clone(), row.update, options)
    };
    assert_equal(&scatter(indices, options).values(), &expected);

    // Each kernel checks the indices itself. Only the last one is bad here.
    let (indices, checked) =
        (site.ints(&[0, 1, 2, 2, 2, 3], [2, 3]), ScatterOptions::new().strategy(row.strategy));
    assert_panics(|| scatter(indices, checked), &["index 3 is out of range"]);
    assert_equal(&slots.values(), &[held; 6]);
}
