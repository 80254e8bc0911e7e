//! Runs a program on the host, an op at a time over a block of elements.

use super::{Node, Op, Program};
use crate::scalar::op::OpLoop;
use crate::scalar::op::formula::{apply, attempt};
use crate::{Complex, Real};

/// How many elements are evaluated together. A program's blocks stay in the first-level cache.
pub const BLOCK: usize = 128;

/// The values of one node.
pub type Block<F> = [Complex<F>; BLOCK];

/// A program with room for the values of its nodes.
pub struct Interpreter<'a, F: Real> {
    program: &'a Program,
    blocks: Vec<Block<F>>,
}

impl<'a, F: Real> Interpreter<'a, F> {
    /// Prepares to run `program` with these scalars.
    pub fn new(program: &'a Program, scalars: &[num_complex::Complex64]) -> Self {
        let start = |node: &Node| match *node {
            Node::Scalar(position) => Complex::rounded(scalars[position]),
            Node::Constant(bits) => Complex::rounded(f64::from_bits(bits).into()),
            _ => Complex::zero(),
        };
        let blocks = program.nodes.iter().map(|node| [start(node); BLOCK]).collect();
        Self { program, blocks }
    }

    /// Evaluates `len` elements, at most a block. `load` fills in those of the input it is given.
    pub fn run(&mut self, len: usize, mut load: impl FnMut(usize, &mut [Complex<F>])) {
        for (value, node) in self.program.nodes.iter().enumerate() {
            let (earlier, rest) = self.blocks.split_at_mut(value);
            let out = &mut rest[0][..len];
            match node {
                Node::Input(position) => load(*position, out),
                Node::Scalar(_) | Node::Constant(_) | Node::Apply(Op::Zero, _) => {}
                Node::Apply(op, operands) => {
                    let operand = |at: usize| &earlier[operands[at % operands.len()]];
                    op.specialize(BlockOp { operands: [0, 1, 2].map(operand), out });
                }
            }
        }
    }

    /// The values of an output, from the last run.
    pub fn output(&self, position: usize) -> &Block<F> {
        &self.blocks[self.program.outputs[position].0]
    }
}

struct BlockOp<'a, F: Real> {
    operands: [&'a Block<F>; 3],
    out: &'a mut [Complex<F>],
}

impl<F: Real> OpLoop for BlockOp<'_, F> {
    fn run(self, op: impl Fn() -> Op) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            // SAFETY: the processor has both features that the function is compiled for.
            return unsafe { self.run_with_fma(op) };
        }
        self.run_anywhere(op);
    }
}

impl<F: Real> BlockOp<'_, F> {
    /// Baseline x86-64 has no fma instruction, and would call a function for each one.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma")]
    fn run_with_fma(self, op: impl Fn() -> Op) {
        self.run_anywhere(op);
    }

    #[inline(always)]
    fn run_anywhere(self, op: impl Fn() -> Op) {
        let [a, b, c] = self.operands;
        let mut rare = false;
        for (((out, &a), &b), &c) in self.out.iter_mut().zip(a).zip(b).zip(c) {
            let result = attempt(op(), a, b, c);
            *out = result.value;
            rare |= result.rare;
        }
        if rare {
            self.run_rare(op());
        }
    }

    #[cold]
    fn run_rare(self, op: Op) {
        let [a, b, c] = self.operands;
        for (at, out) in self.out.iter_mut().enumerate() {
            *out = apply(op, a[at], b[at], c[at]);
        }
    }
}
