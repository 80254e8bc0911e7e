//! Gathers and scatters that are long enough to take several launches.

use burn::tensor::DType;
use burn_argand::Update;
use num_complex::Complex64;

use crate::Tests;
use crate::site::{Site, Values, assert_equal, c};

const LEN: usize = (1 << 22) + 5;
const SLOTS: usize = 300_001;

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        tests.add_thorough(
            true,
            "index::bulk::gather_checks_every_index",
            gather_checks_every_index,
        );
    }
    if tests.site.dtype == DType::F32 && tests.site.has_gpu() {
        tests.add("index::bulk::scatters_lose_no_update", scatters_lose_no_update);
    }
}

/// Scattered below `bound`, by Knuth's multiplicative hash.
fn scattered(bound: usize) -> Vec<i64> {
    (0..LEN as u32)
        .map(|at| i64::from(at.wrapping_mul(2_654_435_761) >> 3) % bound as i64)
        .collect()
}

fn gather_checks_every_index(site: &Site) {
    let slots: Vec<_> = (0..SLOTS).map(|slot| c(slot as f64, -1.0)).collect();
    let (source, given) = (site.vector(&slots), scattered(SLOTS));
    let expected: Vec<_> = given.iter().map(|&slot| slots[slot as usize]).collect();
    assert_equal(&source.clone().gather(0, site.ints(&given, [LEN])).values(), &expected);
    for at in [0, LEN / 4, LEN / 4 + 1, LEN / 2 + 9, LEN - 1] {
        let mut given = given.clone();
        given[at] = -7;
        let error = source.clone().try_gather(0, site.ints(&given, [LEN])).unwrap_err().to_string();
        assert!(error.contains("index -7 is out of range"), "at {at}: {error}");
    }
}

/// Powers of `i` multiply and add exactly. The second spread overfills some buckets, and the third is sorted.
fn scatters_lose_no_update(site: &Site) {
    let values: Vec<_> = (0..LEN as u32).map(|at| Complex64::I.powu(at.count_ones() % 4)).collect();
    let initial: Vec<_> = (0..SLOTS).map(|slot| c(slot as f64, 1.0)).collect();
    for (bound, update) in
        [SLOTS, SLOTS / 9, 5].into_iter().flat_map(|to| [(to, Update::Add), (to, Update::Mul)])
    {
        let (mut given, mut expected) = (scattered(bound), initial.clone());
        for (&slot, &value) in given.iter().zip(&values) {
            let held = &mut expected[slot as usize];
            *held = super::updates::combine(update, *held, value);
        }
        let scatter = |given: &[i64]| {
            site.vector(&initial).try_scatter(
                0,
                site.ints(given, [LEN]),
                site.vector(&values),
                update,
            )
        };
        assert_equal(&scatter(&given).unwrap().values(), &expected);
        given[LEN - 1] = SLOTS as i64;
        assert!(scatter(&given).unwrap_err().to_string().contains("index 300001 is out of range"));
    }
}
