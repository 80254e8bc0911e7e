//! An expression as a list of nodes.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Op;
use crate::require;

/// The most nodes of a program that comes from elsewhere, and the most of its inputs or of its
/// outputs. The gradient of the longest expression that is kept pending has fewer.
const MAX_CHECKED: (usize, usize) = (4096, 32);

/// Adds nested ops to a program, as in `nodes!(program, Mul(g, Conj(b)))`, and gives the last.
#[macro_export]
macro_rules! nodes {
    ($program:ident, $op:ident($($operand:ident $(($($inner:tt)*))?),*)) => {{
        let operands = [$($crate::nodes!($program, $operand $(($($inner)*))?)),*];
        $program.apply($crate::expr::Op::$op, &operands)
    }};
    ($program:ident, $value:ident) => {
        $value
    };
}

/// How an input or output is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// One number an element. Read with a zero imaginary part; written as the real part.
    Real,
    /// Two adjacent numbers an element.
    Complex,
}

impl Kind {
    /// How many numbers an element takes.
    #[inline]
    pub fn parts(self) -> usize {
        match self {
            Self::Real => 1,
            Self::Complex => 2,
        }
    }
}

/// The position of a node in its program.
pub type Value = usize;

/// One step of a program.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Node {
    /// An element of this input.
    Input(usize),
    /// This scalar. Its value arrives at run time, so changing it compiles nothing.
    Scalar(usize),
    /// The real number with these `f64` bits.
    Constant(u64),
    /// An op on earlier nodes.
    Apply(Op, SmallVec<[Value; 3]>),
}

/// Elementwise expressions over common inputs. One program is one kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Program {
    pub(crate) inputs: SmallVec<[Kind; 16]>,
    pub(crate) nodes: SmallVec<[Node; 4]>,
    pub(crate) outputs: SmallVec<[(Value, Kind); 1]>,
}

impl Program {
    /// The program that copies one input.
    pub fn copy(kind: Kind) -> Self {
        let mut program = Self::default();
        let value = program.input(kind);
        program.output(value, kind);
        program
    }

    /// The kind of its one input, if it only copies that.
    pub fn copied(&self) -> Option<Kind> {
        match (&self.inputs[..], &self.nodes[..], &self.outputs[..]) {
            (&[kind], [Node::Input(0)], &[(0, given)]) if given == kind => Some(kind),
            _ => None,
        }
    }

    /// Adds an input after the others.
    pub fn input(&mut self, kind: Kind) -> Value {
        self.inputs.push(kind);
        self.push(Node::Input(self.inputs.len() - 1))
    }

    /// The scalar at `position` among those given at the launch.
    pub fn scalar(&mut self, position: usize) -> Value {
        self.push(Node::Scalar(position))
    }

    /// A real number that is compiled into the kernel.
    pub fn constant(&mut self, value: f64) -> Value {
        self.push(Node::Constant(value.to_bits()))
    }

    /// Applies `op`, unless the program already has that node.
    pub fn apply(&mut self, op: Op, operands: &[Value]) -> Value {
        self.push(Node::Apply(op, operands.into()))
    }

    /// Adds an output after the others.
    pub fn output(&mut self, value: Value, kind: Kind) {
        self.outputs.push((value, kind));
    }

    /// How each input is stored.
    pub fn input_kinds(&self) -> &[Kind] {
        &self.inputs
    }

    /// How each output is stored.
    pub fn output_kinds(&self) -> impl ExactSizeIterator<Item = Kind> {
        self.outputs.iter().map(|&(_, kind)| kind)
    }

    /// Says what is wrong with a program that comes from elsewhere, and is given this many `scalars`.
    pub fn check(&self, scalars: usize) -> Result<(), String> {
        let (Self { inputs, nodes, outputs }, (most, tensors)) = (self, MAX_CHECKED);
        require!(nodes.len() <= most, "the expression has more than {most} nodes");
        require!(
            inputs.len() <= tensors && (1..=tensors).contains(&outputs.len()),
            "the expression has no output, or more than {tensors} inputs or outputs"
        );
        for (value, node) in nodes.iter().enumerate() {
            let is_sound = match node {
                Node::Input(position) => *position < inputs.len(),
                Node::Scalar(position) => *position < scalars,
                Node::Constant(_) => true,
                Node::Apply(Op::Powi(n), _) if n.unsigned_abs() > Op::MAX_POWI as u32 + 1 => false,
                Node::Apply(op, operands) => {
                    operands.len() == op.arity() && operands.iter().all(|&one| one < value)
                }
            };
            require!(is_sound, "node {value} of the expression, {node:?}, is malformed");
        }
        let missing = outputs.iter().find(|&&(value, _)| value >= nodes.len());
        missing.map_or(Ok(()), |(value, _)| Err(format!("the expression has no node {value}")))
    }

    /// The sum of its ops' costs.
    pub fn cost(&self) -> usize {
        self.ops().map(Op::cost).sum()
    }

    pub(crate) fn has_rare_path(&self) -> bool {
        self.ops().any(Op::has_rare_path)
    }

    /// Whether an op may loop, up to thousands of times.
    pub(crate) fn has_loops(&self) -> bool {
        self.ops().any(|op| matches!(op, Op::Rem | Op::RemQuotient))
    }

    /// Removes the outputs, and returns their values and kinds.
    pub fn take_outputs(&mut self) -> Vec<(Value, Kind)> {
        core::mem::take(&mut self.outputs).into_vec()
    }

    /// Drops what no output needs. Also returns the former positions of the inputs that remain.
    pub fn pruned(&self) -> (Self, Vec<usize>) {
        let mut needed = vec![false; self.nodes.len()];
        for &(value, _) in &self.outputs {
            needed[value] = true;
        }
        for (value, node) in self.nodes.iter().enumerate().rev() {
            if let (true, Node::Apply(_, operands)) = (needed[value], node) {
                operands.iter().for_each(|&operand| needed[operand] = true);
            }
        }

        let mut pruned = Self::default();
        let mut kept = Vec::new();
        let mut renamed = vec![0; self.nodes.len()];
        for (value, node) in self.nodes.iter().enumerate().filter(|&(value, _)| needed[value]) {
            renamed[value] = match node {
                &Node::Input(position) => {
                    kept.push(position);
                    pruned.input(self.inputs[position])
                }
                Node::Scalar(_) | Node::Constant(_) => pruned.push(node.clone()),
                Node::Apply(op, operands) => {
                    let operands = operands.iter().map(|&operand| renamed[operand]).collect();
                    pruned.push(Node::Apply(*op, operands))
                }
            };
        }
        for &(value, kind) in &self.outputs {
            pruned.output(renamed[value], kind);
        }
        (pruned, kept)
    }

    fn ops(&self) -> impl Iterator<Item = Op> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Apply(op, _) => Some(*op),
            _ => None,
        })
    }

    pub(super) fn push(&mut self, node: Node) -> Value {
        self.nodes.iter().position(|known| *known == node).unwrap_or_else(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }
}
