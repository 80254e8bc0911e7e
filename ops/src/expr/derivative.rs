//! The table of derivative rules, and the backward pass that it gives any program.
//!
//! The gradient of a real loss `L` at `z` is `dL/dre + i dL/dim`, as in PyTorch. For a
//! holomorphic `f`, it is the output's gradient times `conj(f'(z))`.

use core::f64::consts::{LN_2, LOG10_E};

use super::{Node, Op, Op::*, Program, Value};

impl Program {
    /// The program whose outputs are the gradients of the `wanted` inputs, over the outputs' shape.
    ///
    /// Each of the `seeds` is a value, and the value that is its gradient. The program has the same
    /// inputs, and recomputes what it needs of the forward pass.
    #[must_use]
    pub fn backward(&self, seeds: &[(Value, Value)], wanted: &[usize]) -> Self {
        let mut program = Self { outputs: Default::default(), ..self.clone() };
        let mut gradients = vec![None; self.nodes.len()];
        for &(value, term) in seeds {
            program.add_to(&mut gradients[value], term);
        }

        let mut of_inputs = vec![None; self.inputs.len()];
        for (value, node) in self.nodes.iter().enumerate().rev() {
            match (node, gradients[value]) {
                (&Node::Input(position), gradient) => of_inputs[position] = gradient,
                (Node::Apply(op, operands), Some(gradient)) => {
                    let terms = rule(&mut program, *op, operands, value, gradient);
                    for (operand, term) in terms {
                        program.add_to(&mut gradients[operand], term);
                    }
                }
                _ => {}
            }
        }

        for &position in wanted {
            let gradient = of_inputs[position].unwrap_or_else(|| program.apply(Zero, &[]));
            program.output(gradient, self.inputs[position]);
        }
        program
    }

    fn add_to(&mut self, sum: &mut Option<Value>, term: Value) {
        *sum = Some(sum.map_or(term, |sum| self.apply(Add, &[sum, term])));
    }
}

/// What each operand receives when `out = op(operands)` has the gradient `g`.
fn rule(
    program: &mut Program,
    op: Op,
    operands: &[Value],
    out: Value,
    g: Value,
) -> Vec<(Value, Value)> {
    macro_rules! e {
        ($($call:tt)*) => {
            crate::nodes!(program, $($call)*)
        };
    }

    let [a, b, c] = [0, 1, 2].map(|position| operands.get(position).copied().unwrap_or(out));
    let [half, one] = [0.5, 1.0].map(|value| program.constant(value));
    let terms = match op {
        Neg => vec![(a, e!(Neg(g)))],
        Conj => vec![(a, e!(Conj(g)))],
        Real => vec![(a, e!(Real(g)))],
        Imag => vec![(a, e!(Parts(Zero(), g)))],
        Parts => vec![(a, e!(Real(g))), (b, e!(Imag(g)))],
        Add => vec![(a, g), (b, g)],
        AddReal => vec![(a, g), (b, e!(Real(g)))],
        Mul | PlainMul => vec![(a, e!(Mul(g, Conj(b)))), (b, e!(Mul(g, Conj(a))))],
        MulReal => vec![(a, e!(MulReal(g, b))), (b, e!(Real(Mul(g, Conj(a)))))],
        MulParts => vec![(a, e!(MulParts(g, b))), (b, e!(MulParts(g, a)))],
        // Going through the quotient avoids squaring the divisor, which could overflow.
        Div => vec![(a, e!(Div(g, Conj(b)))), (b, e!(Neg(Div(Mul(g, Conj(out)), Conj(b)))))],
        RealDiv => {
            vec![(a, e!(Real(Div(g, Conj(b))))), (b, e!(Neg(Div(Mul(g, Conj(out)), Conj(b)))))]
        }
        DivReal => vec![(a, e!(DivReal(g, b))), (b, e!(Neg(DivReal(Real(Mul(g, Conj(out))), b))))],
        Rem => vec![(a, g), (b, e!(Neg(MulParts(g, RemQuotient(a, b)))))],
        Abs => vec![(a, e!(MulReal(Sign(a), g)))],
        AbsSquare => vec![(a, e!(MulReal(a, Add(g, g))))],
        Angle => vec![(a, e!(Select(a, Div(Parts(Zero(), g), Conj(a)), Zero())))],
        // Only the component of g along the unit circle counts, and it acts as on the angle.
        Sign => {
            let along = e!(Imag(Mul(g, Conj(out))));
            vec![(a, e!(Select(a, Div(Parts(Zero(), along), Conj(a)), Zero())))]
        }
        Rotated => vec![(a, e!(Mul(g, Sign(c))))],
        Polar => {
            let of_modulus = e!(Real(Mul(g, Conj(Polar(one, b)))));
            vec![(a, of_modulus), (b, e!(Imag(Mul(g, Conj(out)))))]
        }
        // Each power goes in as two equal factors: it may overflow where the gradient does not.
        Pow | PowReal => {
            let [lower, same] = [e!(AddReal(b, Neg(one))), b].map(|exponent| {
                let halved = e!(MulReal(exponent, half));
                let root = program.apply(op, &[a, halved]);
                e!(Conj(root))
            });
            let of_base = e!(Mul(Mul(Mul(g, lower), Conj(b)), lower));
            let whole = e!(Mul(Mul(Mul(g, same), Conj(Log(a))), same));
            let of_exponent = if op == Pow { whole } else { e!(Real(whole)) };
            vec![(a, e!(Select(b, of_base, Zero()))), (b, e!(Select(a, of_exponent, Zero())))]
        }
        Select => vec![(b, e!(Select(a, g, Zero()))), (c, e!(Select(a, Zero(), g)))],
        Zero | RemQuotient | RealAngle | Floor | Ceil | Trunc | Round | Powi(0) => vec![],
        Equal | Alike | IsClose | IsNan | IsInf | IsFinite | Not => vec![],
        GreaterMagnitude | GreaterEqualMagnitude => vec![],
        GreaterLexicographic | GreaterEqualLexicographic => vec![],
        _ => {
            let conjugated = e!(Conj(g));
            let term = times_derivative(program, op, a, out, conjugated);
            vec![(a, e!(Conj(term)))]
        }
    };

    // What does not reach the loss, as under a mask, gets no gradient even at a singularity.
    let may_be_singular = op == DivReal || (op.has_rare_path() && op != Mul);
    let guard = |(operand, term)| (operand, e!(Select(g, term, Zero())));
    if may_be_singular { terms.into_iter().map(guard).collect() } else { terms }
}

/// `g * f'(a)`, where `out = f(a)` is a holomorphic op of one operand.
///
/// The factors go into `g` one by one, in an order that overflows only if the result does.
fn times_derivative(program: &mut Program, op: Op, a: Value, out: Value, g: Value) -> Value {
    macro_rules! e {
        ($($call:tt)*) => {
            crate::nodes!(program, $($call)*)
        };
    }

    let [half, one, two, ln_2, log10_e] =
        [0.5, 1.0, 2.0, LN_2, LOG10_E].map(|value| program.constant(value));
    // An inverse function has its branch points at 1 and -1 of this.
    let z = if matches!(op, Asinh | Atan) { e!(Parts(Neg(Imag(a)), a)) } else { a };
    let (before, after) = (e!(AddReal(Neg(z), one)), e!(AddReal(z, one)));
    match op {
        Square => e!(MulReal(Mul(g, a), two)),
        Powi(n) => {
            let (power, factor) = (program.apply(Powi(n - 1), &[a]), program.constant(n.into()));
            e!(MulReal(Mul(g, power), factor))
        }
        Sqrt => e!(Div(g, MulReal(out, two))),
        Rsqrt => e!(Neg(Div(Mul(MulReal(g, half), out), a))),
        Exp => e!(Mul(g, out)),
        Expm1 => e!(Mul(g, Exp(a))),
        Exp2 => {
            let root = e!(Exp2(MulReal(a, half)));
            e!(Mul(Mul(MulReal(g, ln_2), root), root))
        }
        Log => e!(Div(g, a)),
        // The factor goes where it makes nothing subnormal.
        Log2 => {
            let is_large = e!(GreaterMagnitude(a, one));
            let quotient = e!(Div(g, MulReal(a, Select(is_large, ln_2, one))));
            e!(DivReal(quotient, Select(is_large, one, ln_2)))
        }
        Log10 => e!(Div(MulReal(g, log10_e), a)),
        Log1p => e!(Div(g, after)),
        Sin => e!(Mul(g, Cos(a))),
        Cos => e!(Neg(Mul(g, Sin(a)))),
        Sinh => e!(Mul(g, Cosh(a))),
        Cosh => e!(Mul(g, Sinh(a))),
        // The usual forms, such as `1 - out^2`, lose every digit where the function levels off.
        Tan | Tanh | Sigmoid => {
            let root = match op {
                Tan => e!(RealDiv(one, Cos(a))),
                Tanh => e!(RealDiv(one, Cosh(a))),
                _ => e!(RealDiv(half, Cosh(MulReal(a, half)))),
            };
            e!(Mul(Mul(g, root), root))
        }
        // Separate roots take the side of a cut from the sign of a zero.
        Asin | Asinh => e!(Mul(g, Mul(Rsqrt(before), Rsqrt(after)))),
        Acos => e!(Neg(Mul(g, Mul(Rsqrt(before), Rsqrt(after))))),
        Acosh => e!(Mul(g, Mul(Rsqrt(AddReal(a, Neg(one))), Rsqrt(after)))),
        Atan | Atanh => e!(Div(Div(MulReal(g, half), before), MulReal(after, half))),
        _ => unreachable!("{op:?} has no derivative rule"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::Kind;

    /// The inputs that the gradients of `op` read, of its two operands and its own gradient.
    fn read_by(op: Op, wanted: &[usize]) -> Vec<usize> {
        let mut program = Program::default();
        let [a, b, g] = [(); 3].map(|()| program.input(Kind::Complex));
        let result = program.apply(op, &[a, b]);
        program.backward(&[(result, g)], wanted).pruned().1
    }

    #[test]
    fn backward_keeps_only_the_inputs_that_it_reads() {
        assert_eq!(read_by(Add, &[0, 1]), [2]);
        assert_eq!(read_by(Mul, &[0]), [1, 2]);
        assert_eq!(read_by(Mul, &[0, 1]), [0, 1, 2]);
    }
}
