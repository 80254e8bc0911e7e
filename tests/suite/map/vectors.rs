//! Outside test vectors, which are not part of this repository: CPython's `cmath_testcases.txt`,
//! and Baudin and Smith's hard divisions.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, ensure};
use burn::tensor::DType;
use burn_argand::ComplexTensor;
use num_complex::Complex64;

use crate::Tests;
use crate::devices::Runtime;
use crate::map::accuracy::allowed;
use crate::measure::format::Format;
use crate::measure::functions::{FUNCTIONS, Function};
use crate::measure::sweep::{Sweep, worst};
use crate::site::{Site, Values, assert_each, c};

const CMATH: &str = "cmath_testcases.txt";
const DIVISIONS: &str = "baudin_smith_division.csv";

/// The folder that has the files, if any does. One that `ARGAND_VECTORS` names must.
pub fn find() -> Result<Option<PathBuf>> {
    let has_files =
        |folder: &Path| [CMATH, DIVISIONS].iter().all(|file| folder.join(file).is_file());
    match env::var_os("ARGAND_VECTORS").map(PathBuf::from) {
        Some(folder) => {
            ensure!(has_files(&folder), "ARGAND_VECTORS: {folder:?} lacks {CMATH} or {DIVISIONS}");
            Ok(Some(folder))
        }
        None => {
            let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/vectors");
            Ok(has_files(&beside).then_some(beside))
        }
    }
}

pub fn add(tests: &mut Tests, folder: &Path) {
    let text = fs::read_to_string(folder.join(CMATH)).expect("the file is readable");
    let lines = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("--"));
    let mut cases: Vec<Case> = lines.map(Case::parse).collect();
    assert!(cases.len() > 2000, "{CMATH} is cut short");
    if tests.site.dtype == DType::F64 {
        let text = fs::read_to_string(folder.join(DIVISIONS)).expect("the file is readable");
        tests.add("map::vectors::division", move |site| division(site, &text));
    } else {
        // The results at the special values are the same in every precision.
        cases.retain(|case| !case.input.is_finite() || case.input == Complex64::ZERO);
    }
    cases.sort_by(|a, b| a.function.cmp(&b.function));
    for group in cases.chunk_by(|a, b| a.function == b.function) {
        let (name, own) = (&group[0].function, group.to_vec());
        tests.add(&format!("map::vectors::{name}"), move |site| check(site, &own));
        let has_oracle = FUNCTIONS.iter().any(|function| function.name == name);
        if has_oracle && (tests.site.runtime, tests.site.dtype) == (Runtime::Flex, DType::F64) {
            let own = group.to_vec();
            tests.add(&format!("map::vectors::oracle::{name}"), move |_| check_the_oracle(&own));
        }
    }
}

#[derive(Clone)]
struct Case {
    function: String,
    input: Complex64,
    output: Complex64,
    /// Whether the sign of each part is left open.
    open_signs: [bool; 2],
}

impl Case {
    fn parse(line: &str) -> Self {
        let words: Vec<&str> = line.split_whitespace().collect();
        let number = |at: usize| c(words[at].parse().unwrap(), words[at + 1].parse().unwrap());
        Self {
            function: words[1].into(),
            input: number(2),
            output: number(5),
            open_signs: ["ignore-real-sign", "ignore-imag-sign"].map(|flag| words.contains(&flag)),
        }
    }
}

fn named(name: &str) -> &'static Function {
    FUNCTIONS.iter().find(|function| function.name == name).expect("a known function")
}

/// Whether a part is within `ulps` and has the right sign. What is not finite must be exact.
fn fits(site: &Site, found: f64, expected: f64, ulps: f64, is_sign_open: bool) -> bool {
    let error = (found.abs() - expected.abs()).abs() / Format::of(site.dtype).ulp(expected);
    let is_near = found.abs() == expected.abs() || (expected != 0.0 && error <= ulps);
    let has_sign = is_sign_open || found.is_sign_negative() == expected.is_sign_negative();
    (is_near && has_sign) || (found.is_nan() && expected.is_nan())
}

fn check(site: &Site, cases: &[Case]) {
    let name = cases[0].function.as_str();
    // Twice over, for the length that the other tests have compiled kernels for.
    let cases = [cases, cases].concat();
    let z = site.vector(&cases.iter().map(|case| case.input).collect::<Vec<_>>());
    let found = match name {
        "polar" => ComplexTensor::from_parts(z.clone().abs(), z.angle()),
        "rect" => (named("from_polar").ours)(z.clone(), z),
        _ => (named(name).ours)(z.clone(), z.clone()),
    };
    let expected: Vec<_> = cases.iter().map(|case| case.output).collect();
    let ulps = allowed(site, name);
    assert_each(&found.values(), &expected, |at, found| {
        let Case { output, open_signs: [re, im], .. } = cases[at];
        fits(site, found.re, output.re, ulps, re) && fits(site, found.im, output.im, ulps, im)
    });
}

fn check_the_oracle(cases: &[Case]) {
    let finite = cases.iter().filter(|case| case.input.is_finite() && case.output.is_finite());
    let (inputs, outputs): (Vec<_>, Vec<_>) =
        finite.map(|case| ([case.input; 2], case.output)).unzip();
    let sweep = Sweep::new(named(&cases[0].function), DType::F64, inputs);
    let (at, error) = worst(&sweep.errors(&outputs, false));
    assert!(
        error <= 0.5,
        "{} by the oracle, but the file has {:e}",
        sweep.describe(at),
        outputs[at]
    );
}

fn division(site: &Site, text: &str) {
    let row = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>();
    let rows: Vec<_> = text.lines().skip(1).map(row).collect();
    assert_eq!(rows.len(), 10);
    let [a, b, expected] =
        [1, 3, 5].map(|at| rows.iter().map(|row| c(row[at], row[at + 1])).collect::<Vec<_>>());
    let ulps = allowed(site, "div");
    assert_each(&(site.vector(&a) / site.vector(&b)).values(), &expected, |at, found| {
        fits(site, found.re, expected[at].re, ulps, false)
            && fits(site, found.im, expected[at].im, ulps, false)
    });
}
