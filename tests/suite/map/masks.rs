//! Masks, and the tests of closeness that make them.

use burn::tensor::{Bool, Tensor, TensorData};
use num_complex::Complex64;

use crate::map::special::{NO, YES, binary};
use crate::measure::format::Format;
use crate::site::{INF, NAN, Site, Values, assert_identical, c, gradients};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(tests, a_mask_broadcasts_and_keeps_bits, a_mask_in_any_layout, closeness, all_close);
}

fn a_mask_broadcasts_and_keeps_bits(site: &Site) {
    let (kept, other) = ([c(-0.0, INF), c(1.0, 2.0)], c(NAN, -0.0));
    let mask = || Tensor::<2, Bool>::from_data([[true], [false], [true]], &site.device);
    let z = site.complex(&kept, [1, 2]).autodiff().require_grad();
    let value = site.complex(&[other], [1, 1]).autodiff().require_grad();
    let expected = |other| [other, other, kept[0], kept[1], other, other];

    let chosen = z.clone().mask_where(mask(), value.clone());
    assert_identical(&chosen.clone().values(), &expected(other));
    assert_identical(&z.clone().mask_fill(mask(), 3).values(), &expected(c(3.0, 0.0)));
    let weights = site.complex(&[c(1.0, 2.0); 6], [3, 2]);
    assert_eq!(gradients(chosen, weights, [&z, &value]), [vec![c(1.0, 2.0); 2], vec![c(4.0, 8.0)]]);
}

/// The mask is transposed, and nothing else holds it, which must not make it the output.
fn a_mask_in_any_layout(site: &Site) {
    for len in [6, 7] {
        let is_set = |at: usize| at % 3 == 1;
        let stored: Vec<bool> = (0..len * len).map(is_set).collect();
        let mask = || {
            Tensor::<2, Bool>::from_data(TensorData::new(stored.clone(), [len; 2]), &site.device)
        };
        let z = || site.complex(&vec![NO; len * len], [len; 2]);
        let expected = |stored_at: &dyn Fn(usize) -> usize| -> Vec<Complex64> {
            (0..len * len).map(|at| if is_set(stored_at(at)) { YES } else { NO }).collect()
        };
        assert_eq!(z().mask_fill(mask(), 1).real().values(), expected(&|at| at));
        assert_eq!(z().mask_fill(mask(), 1).equal(1).values(), expected(&|at| at));
        let transposed = z().mask_fill(mask().transpose(), 1);
        assert_eq!(transposed.values(), expected(&|at| at % len * len + at / len));
    }
}

fn closeness(site: &Site) {
    let largest = Format::of(site.dtype).largest();
    binary(
        site,
        |a, b| a.is_close(b, Some(0.5), Some(2.5)),
        &[
            // The distance is 5, which only an `other` of modulus 5 or more allows.
            [NO, c(3.0, 4.0), YES],
            [c(3.0, 4.0), NO, NO],
            [c(INF, 1.0), c(INF, 1.0), YES],
            [c(INF, 1.0), c(INF, 2.0), NO],
            [YES, c(INF, 0.0), NO],
            [c(NAN, 0.0), c(NAN, 0.0), NO],
            [c(largest, largest / 2.0), c(largest, largest), YES],
            [c(-largest, largest), c(largest, largest), NO],
        ],
    );
    let tiny = site.smallest_normal() * 8.0;
    let exact = [[c(1.0, tiny), YES, NO], [c(1.0, -0.0), YES, YES]];
    binary(site, |a, b| a.is_close(b, Some(0.0), Some(0.0)), &exact);
}

fn all_close(site: &Site) {
    let mut values = vec![c(1.0, -2.0); 3000];
    let ones = site.vector(&values);
    assert!(ones.clone().all_close(c(1.0 + 1e-6, -2.0), None, None));
    values[2999].im = -2.5;
    assert!(!ones.clone().all_close(site.vector(&values), None, None));
    assert!(ones.all_close(site.vector(&values), None, Some(0.5)));
    assert!(site.vector(&[]).all_close(1, None, None));
}
