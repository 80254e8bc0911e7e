//! The table of derivative rules, and the backward pass that it gives any program.
//!
//! The gradient of a real loss `L` at `z` is `dL/dre + i dL/dim`, as in PyTorch. For a
//! holomorphic `f`, it is the output's gradient times `conj(f'(z))`.

use super::{Node, Op, Op::*, Program, Value};

impl Program {
    /// The program that computes, for one `output`, the gradient of each `wanted` input, over the
    /// output's shape.
    ///
    /// It recomputes what it needs of the forward pass. Its inputs are those at the returned
    /// positions, among this program's inputs followed by the output's gradient.
    pub fn backward(&self, output: usize, wanted: &[bool]) -> (Self, Vec<usize>) {
        let mut program = Self { outputs: Vec::new(), ..self.clone() };
        let mut gradients = vec![None; self.nodes.len()];
        let (result, kind) = self.outputs[output];
        gradients[result] = Some(program.input(kind));

        let mut of_inputs = vec![None; self.inputs.len()];
        for (value, node) in self.nodes.iter().enumerate().rev() {
            match (node, gradients[value]) {
                (&Node::Input(position), gradient) => of_inputs[position] = gradient,
                (Node::Apply(op, operands), Some(gradient)) => {
                    let terms = rule(&mut program, *op, operands, value, gradient);
                    for (operand, term) in terms {
                        gradients[operand] = Some(match gradients[operand] {
                            Some(sum) => program.apply(Add, &[sum, term]),
                            None => term,
                        });
                    }
                }
                _ => {}
            }
        }

        for position in (0..self.inputs.len()).filter(|&position| wanted[position]) {
            let gradient = of_inputs[position].unwrap_or_else(|| program.apply(Zero, &[]));
            program.output(gradient, self.inputs[position]);
        }
        program.pruned()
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
    match op {
        Neg => vec![(a, e!(Neg(g)))],
        Conj => vec![(a, e!(Conj(g)))],
        Real => vec![(a, e!(Real(g)))],
        Imag => vec![(a, e!(Parts(Zero(), g)))],
        Parts => vec![(a, e!(Real(g))), (b, e!(Imag(g)))],
        Add => vec![(a, g), (b, g)],
        AddReal => vec![(a, g), (b, e!(Real(g)))],
        Mul => vec![(a, e!(Mul(g, Conj(b)))), (b, e!(Mul(g, Conj(a))))],
        MulReal => vec![(a, e!(MulReal(g, b))), (b, e!(Real(Mul(g, Conj(a)))))],
        MulParts => vec![(a, e!(MulParts(g, b))), (b, e!(MulParts(g, a)))],
        // Going through the quotient avoids squaring the divisor, which could overflow.
        Div | RealDiv => {
            let scaled = e!(Div(g, Conj(b)));
            let of_dividend = if op == Div { scaled } else { e!(Real(scaled)) };
            vec![(a, of_dividend), (b, e!(Neg(Mul(scaled, Conj(out)))))]
        }
        DivReal => {
            let scaled = e!(DivReal(g, b));
            vec![(a, scaled), (b, e!(Real(Neg(Mul(scaled, Conj(out))))))]
        }
        Rem => vec![(a, g), (b, e!(Neg(MulParts(g, RemQuotient(a, b)))))],
        Abs => vec![(a, e!(MulReal(Sign(a), g)))],
        Angle => vec![(a, e!(Select(a, Div(Parts(Zero(), g), Conj(a)), Zero())))],
        // Only the component of g along the unit circle counts, and it acts as on the angle.
        Sign => {
            let along = e!(Imag(Mul(g, Conj(out))));
            vec![(a, e!(Select(a, Div(Parts(Zero(), along), Conj(a)), Zero())))]
        }
        Exp => vec![(a, e!(Mul(g, Conj(out))))],
        Select => vec![(b, e!(Select(a, g, Zero()))), (c, e!(Select(a, Zero(), g)))],
        Zero | RemQuotient | RealAngle | Floor | Ceil | Trunc | Round => vec![],
        Equal | Alike | IsNan | IsInf | IsFinite | Not => vec![],
        GreaterMagnitude | GreaterEqualMagnitude => vec![],
        GreaterLexicographic | GreaterEqualLexicographic => vec![],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::Kind;

    fn binary(op: Op) -> Program {
        let mut program = Program::default();
        let operands = [program.input(Kind::Complex), program.input(Kind::Complex)];
        let result = program.apply(op, &operands);
        program.output(result, Kind::Complex);
        program
    }

    #[test]
    fn backward_keeps_only_the_inputs_that_it_reads() {
        assert_eq!(binary(Add).backward(0, &[true, true]).1, [2]);
        assert_eq!(binary(Mul).backward(0, &[true, false]).1, [1, 2]);
        assert_eq!(binary(Mul).backward(0, &[true, true]).1, [0, 1, 2]);
    }
}
