//! The tests that every op of the registry gets: its values and gradients, in each layout.

use burn::tensor::{DType, Tensor, s};
use burn_argand::ComplexTensor;
use num_complex::Complex64;

use crate::map::registry::{self, Op, Output, VALUE_ERROR};
use crate::site::{NAN, Site, Values, assert_each, coordinates, position};
use crate::{Tests, reference};

/// As [`VALUE_ERROR`].
const GRADIENT_ERROR: f64 = 8.0;

/// Between them, these read and write every kind of operand and result, on both paths.
const TYPICAL: [&str; 7] = ["conj", "abs", "from_parts", "mul", "real_div", "equal", "mask_where"];

type Shape = [usize; 3];

pub fn add(tests: &mut Tests) {
    type Test = fn(&Site, &Op);
    let all: [(&str, Test); 6] = [
        ("value", |site, op| Case::dense(site, op, [[2, 5, 6]; 2]).check_values()),
        ("gradient", |site, op| Case::dense(site, op, [[2, 5, 6]; 2]).check_gradients()),
        ("odd_length", odd_length),
        ("broadcast", broadcast),
        ("strided", strided),
        ("empty", empty),
    ];
    let (is_half, is_single) = (tests.site.is_half(), tests.site.dtype == DType::F32);
    for (module, ops) in [("layouts", registry::ops()), ("functions", registry::functions())] {
        for op in ops {
            for (name, test) in all {
                let is_needed = match name {
                    "value" => true,
                    "gradient" => module == "layouts" || !is_half,
                    _ => TYPICAL.contains(&op.name.as_str()) || (module == "layouts" && is_single),
                };
                let op = op.clone();
                let name = format!("map::{module}::{}::{name}", op.name);
                tests.add_thorough(!is_needed, &name, move |site| test(site, &op));
            }
        }
    }
}

fn odd_length(site: &Site, op: &Op) {
    for len in [3, 1031] {
        Case::dense(site, op, [[1, 1, len]; 2]).check_values();
    }
}

fn broadcast(site: &Site, op: &Op) {
    let mut case = Case::dense(site, op, [[5, 1, 1], [1, 2, 3]]);
    if let [only] = &mut case.stored[..] {
        *only = only.clone().expand([5, 2, op.parts[0]]);
        case.shape[1] = 2;
        case.check_values();
    } else {
        case.check_values();
        case.check_gradients();
    }
}

/// The left operand is cut out of a block of NaN, at an odd offset. The right one is transposed.
fn strided(site: &Site, op: &Op) {
    let mut case = Case::dense(site, op, [[3, 2, 6]; 2]);
    let width = 6 * op.parts[0];
    let block = site.real(&vec![NAN; 4 * 4 * (width + 3)], [4, 4, width + 3]);
    let window = s![1..4, 1..3, 2..width + 2];
    case.stored[0] = block.slice_assign(window, case.stored[0].clone()).slice(window);
    if let Some(right) = case.stored.get_mut(1) {
        let transposed = right.clone().swap_dims(0, 1).into_data();
        *right = Tensor::from_data(transposed, site.options()).swap_dims(0, 1);
    }
    case.check_values();
}

fn empty(site: &Site, op: &Op) {
    for shapes in [[[0, 2, 3], [1, 2, 3]], [[2, 3, 0]; 2]] {
        let case = Case::dense(site, op, shapes);
        case.check_values();
        case.check_gradients();
    }
}

/// Operands that cycle through the reference's values.
struct Case<'a> {
    site: &'a Site,
    op: &'a Op,
    stored: Vec<Tensor<3>>,
    shapes: [Shape; 2],
    /// That of the result.
    shape: Shape,
    /// How many values each operand cycles through.
    periods: [usize; 2],
    results: Vec<Vec<Complex64>>,
}

impl<'a> Case<'a> {
    fn dense(site: &'a Site, op: &'a Op, mut shapes: [Shape; 2]) -> Self {
        let mut inputs = ["left", "right"].map(reference::inputs);
        if op.parts.len() == 1 {
            shapes[1] = [1; 3];
            inputs[1].truncate(1);
        }
        let store = |(side, &parts): (usize, &usize)| {
            let [a, b, c] = shapes[side];
            let values = inputs[side].iter().cycle().take(a * b * c);
            let numbers: Vec<f64> =
                values.flat_map(|z| [z.re, z.im].into_iter().take(parts)).collect();
            site.real(&numbers, [a, b, c * parts])
        };
        Self {
            site,
            op,
            stored: op.parts.iter().enumerate().map(store).collect(),
            shapes,
            shape: [0, 1, 2].map(|axis| shapes[usize::from(shapes[0][axis] == 1)][axis]),
            periods: inputs.each_ref().map(Vec::len),
            results: reference::results(&op.name),
        }
    }

    /// The reference's row for one element of the result.
    fn row(&self, at: Shape) -> &[Complex64] {
        let [left, right] = [0, 1].map(|side| position(at, self.shapes[side]) % self.periods[side]);
        &self.results[left * self.periods[1] + right]
    }

    fn check_values(&self) {
        let (shape, found) = match (self.op.apply)(&self.stored) {
            Output::Complex(z) => (z.dims(), z.values()),
            Output::Real(x) => (x.dims(), x.values()),
            Output::Bool(b) => (b.dims(), b.values()),
        };
        assert_eq!(shape, self.shape);
        let expected: Vec<_> = coordinates(shape).map(|at| self.row(at)[0]).collect();
        self.site.assert_close(&found, &expected, VALUE_ERROR);
    }

    fn check_gradients(&self) {
        let leaves: Vec<_> =
            self.stored.iter().map(|x| x.clone().autodiff().require_grad()).collect();
        let weight = reference::inputs("weight")[0];
        let loss = match (self.op.apply)(&leaves) {
            Output::Complex(z) => {
                let weights = self.site.complex(&vec![weight; z.shape().num_elements()], z.dims());
                z.into_interleaved() * weights.autodiff().into_interleaved()
            }
            // In a debug build, Burn's ops with a scalar overflow on an empty tensor's shape.
            Output::Real(x) => {
                let weights = self.site.real(&vec![weight.re; x.shape().num_elements()], x.dims());
                x * weights.autodiff()
            }
            // A test has no gradient, but must still work on tensors that want one.
            Output::Bool(b) => {
                let expected: Vec<_> = coordinates(self.shape).map(|at| self.row(at)[0]).collect();
                return assert_eq!(b.values(), expected);
            }
        };
        let grads = loss.backward();

        for (side, leaf) in leaves.iter().enumerate() {
            let gradient = leaf.grad(&grads).expect("every operand has a gradient");
            assert_eq!((gradient.dims(), gradient.dtype()), (leaf.dims(), leaf.dtype()));
            let found = match self.op.parts[side] {
                1 => gradient.values(),
                _ => ComplexTensor::from_interleaved(gradient).values(),
            };
            // The error of a sum is measured against the sizes of its terms.
            let mut expected = vec![Complex64::ZERO; found.len()];
            let mut sizes = vec![0.0; found.len()];
            for at in coordinates(self.shape) {
                let (to, term) = (position(at, self.shapes[side]), self.row(at)[1 + side]);
                expected[to] += term;
                sizes[to] += term.norm();
            }
            let bound = GRADIENT_ERROR * self.site.epsilon();
            assert_each(&found, &expected, |at, z| (z - expected[at]).norm() <= bound * sizes[at]);
        }
    }
}
