//! Inputs from the whole range of exponents, against mpmath and the `half` crate.

mod cases;

use burn::tensor::DType;
use half::{bf16, f16};

use crate::site::{Site, Values, assert_identical, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.is_half() {
        return add!(tests, every_half_value_is_kept_and_rounded);
    }
    for case in cases::ALL {
        tests.add(&format!("map::extremes::{}", case.0), move |site| {
            let (found, check) = cases::run(site, case, site.flushes_subnormals());
            check(&found.values());
        });
    }
}

fn every_half_value_is_kept_and_rounded(site: &Site) {
    let decode = |bits| match site.dtype {
        DType::F16 => f64::from(f16::from_bits(bits)),
        _ => f64::from(bf16::from_bits(bits)),
    };
    let flushes = site.flushes_subnormals();
    let is_kept = |&x: &f64| !(flushes && (x as f32).is_subnormal());
    let values: Vec<_> = (0..=u16::MAX).map(decode).filter(is_kept).map(|x| c(x, -x)).collect();
    let z = site.vector(&values);

    let all: Vec<_> = (0..values.len() as i64).collect();
    assert_identical(&z.clone().gather(0, site.ints(&all, [all.len()])).values(), &values);
    // Half of these products are ties.
    let expected: Vec<_> = values.iter().map(|z| site.round(z * 1.5)).collect();
    assert_identical(&(z * 1.5).values(), &expected);
}
