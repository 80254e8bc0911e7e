//! The values that the scripts in tests/reference computed with mpmath and PyTorch.

use std::collections::HashMap;
use std::sync::LazyLock;

use num_complex::Complex64;
use serde_json::Value;

type Table = LazyLock<HashMap<String, Value>>;

static REGISTRY: Table = LazyLock::new(|| parse(include_str!("../reference/registry.json")));
static EXTREMES: Table = LazyLock::new(|| parse(include_str!("../reference/extremes.json")));
static TENSORS: Table = LazyLock::new(|| parse(include_str!("../reference/tensors.json")));

fn parse(json: &str) -> HashMap<String, Value> {
    serde_json::from_str(json).expect("the generator writes JSON")
}

/// One of the lists `left`, `right`, `scalar` and `weight`.
pub fn inputs(name: &str) -> Vec<Complex64> {
    numbers(&REGISTRY[name])
}

/// For each left operand, and within that each right one: the value, then each operand's gradient.
pub fn results(op: &str) -> Vec<Vec<Complex64>> {
    rows(&REGISTRY[op])
}

/// Each case is the operands, then the value.
pub fn extremes(op: &str, precision: &str) -> Vec<Vec<Complex64>> {
    rows(&EXTREMES[&format!("{op} {precision}")])
}

/// One of the lists `z`, `w` and `weight`.
pub fn tensor_inputs(name: &str) -> Vec<Complex64> {
    numbers(&TENSORS[name])
}

/// The shape of a result. Then its values and, if it has any, its gradients at `z` and `w`.
pub fn tensor_case(name: &str) -> (Vec<usize>, Vec<Vec<Complex64>>) {
    let case = &TENSORS[name];
    (serde_json::from_value(case["shape"].clone()).unwrap(), rows(&case["lists"]))
}

fn rows(value: &Value) -> Vec<Vec<Complex64>> {
    value.as_array().unwrap().iter().map(numbers).collect()
}

fn numbers(value: &Value) -> Vec<Complex64> {
    let number = |text: &Value| {
        let (re, im) = text.as_str().unwrap().split_once(' ').unwrap();
        Complex64::new(re.parse().unwrap(), im.parse().unwrap())
    };
    value.as_array().unwrap().iter().map(number).collect()
}
