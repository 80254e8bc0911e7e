//! Runs a program on the host, an op at a time over a block of elements.

use smallvec::SmallVec;

use super::{Node, Op, Program};
use crate::scalar::op::OpLoop;
use crate::scalar::op::formula::{apply, attempt};
use crate::{Complex, Real, vectorised};

/// How many elements are evaluated together. A short program's blocks stay in the first-level cache.
pub const BLOCK: usize = 256;

/// The values of one node. Those of a dense input are read where they lie.
#[derive(Default)]
pub struct Block<'a, F: Real> {
    owned: Vec<Complex<F>>,
    borrowed: Option<&'a [Complex<F>]>,
}

impl<'a, F: Real> Block<'a, F> {
    /// Makes these its values.
    #[inline]
    pub fn borrow(&mut self, values: &'a [Complex<F>]) {
        self.borrowed = Some(values);
    }

    /// Room for `len` values, which the caller must write.
    #[inline]
    pub fn room(&mut self, len: usize) -> &mut [Complex<F>] {
        self.borrowed = None;
        self.extend_to(len, Complex::zero());
        &mut self.owned[..len]
    }

    #[inline]
    fn extend_to(&mut self, len: usize, value: Complex<F>) {
        if self.owned.len() < len {
            self.owned.resize(len, value);
        }
    }

    #[inline]
    fn values(&self, len: usize) -> &[Complex<F>] {
        &self.borrowed.unwrap_or(&self.owned)[..len]
    }
}

/// A program with room for the values of its nodes.
pub struct Interpreter<'a, F: Real> {
    program: &'a Program,
    scalars: &'a [num_complex::Complex64],
    blocks: SmallVec<[Block<'a, F>; 4]>,
    /// Of the last run.
    len: usize,
}

impl<'a, F: Real> Interpreter<'a, F> {
    /// Prepares to run `program` with these scalars.
    pub fn new(program: &'a Program, scalars: &'a [num_complex::Complex64]) -> Self {
        let blocks = program.nodes.iter().map(|_| Block::default()).collect();
        Self { program, scalars, blocks, len: 0 }
    }

    /// The position of each input, and its block to be loaded before a run.
    #[inline]
    pub fn inputs(&mut self) -> impl Iterator<Item = (usize, &mut Block<'a, F>)> {
        self.program.nodes.iter().zip(&mut self.blocks).filter_map(|(node, block)| match *node {
            Node::Input(position) => Some((position, block)),
            _ => None,
        })
    }

    /// Evaluates `len` elements.
    pub fn run(&mut self, len: usize) {
        self.len = len;
        (0..self.blocks.len()).for_each(|value| self.evaluate(value));
    }

    /// Evaluates the first output alone, straight into `out`.
    pub fn run_into(&mut self, out: &mut [Complex<F>]) {
        self.len = out.len();
        let (result, _) = self.program.outputs[0];
        (0..result).for_each(|value| self.evaluate(value));
        if let Node::Apply(op, operands) = &self.program.nodes[result] {
            return apply_to_block(*op, operands, &self.blocks, out);
        }
        self.evaluate(result);
        out.copy_from_slice(self.output(0));
    }

    /// The values of an output, from the last [`Self::run`].
    #[inline]
    pub fn output(&self, position: usize) -> &[Complex<F>] {
        self.blocks[self.program.outputs[position].0].values(self.len)
    }

    #[inline]
    fn evaluate(&mut self, value: usize) {
        let (earlier, rest) = self.blocks.split_at_mut(value);
        let (block, len) = (&mut rest[0], self.len);
        match self.program.nodes[value] {
            Node::Input(_) => {}
            Node::Scalar(position) => {
                block.extend_to(len, Complex::rounded(self.scalars[position]))
            }
            Node::Constant(bits) => {
                block.extend_to(len, Complex::rounded(f64::from_bits(bits).into()))
            }
            Node::Apply(op, ref operands) => apply_to_block(op, operands, earlier, block.room(len)),
        }
    }
}

fn apply_to_block<F: Real>(
    op: Op,
    operands: &[usize],
    blocks: &[Block<F>],
    out: &mut [Complex<F>],
) {
    let Some(&first) = operands.first() else { return out.fill(Complex::zero()) };
    let operand = |at: usize| blocks[operands.get(at).copied().unwrap_or(first)].values(out.len());
    op.specialize(BlockOp { operands: [operand(0), operand(1), operand(2)], out });
}

struct BlockOp<'a, F: Real> {
    operands: [&'a [Complex<F>]; 3],
    out: &'a mut [Complex<F>],
}

impl<F: Real> OpLoop for BlockOp<'_, F> {
    fn run(self, op: impl Fn() -> Op) {
        let Self { operands: [a, b, c], out } = self;
        let has_rare = vectorised(
            #[inline(always)]
            || {
                let mut rare = false;
                for (((out, &a), &b), &c) in out.iter_mut().zip(a).zip(b).zip(c) {
                    let result = attempt(op(), a, b, c);
                    *out = result.value;
                    rare |= result.rare;
                }
                rare
            },
        );
        if has_rare {
            Self { operands: [a, b, c], out }.run_rare(op());
        }
    }
}

impl<F: Real> BlockOp<'_, F> {
    #[cold]
    fn run_rare(self, op: Op) {
        let [a, b, c] = self.operands;
        vectorised(
            #[inline(always)]
            || {
                for (at, out) in self.out.iter_mut().enumerate() {
                    *out = apply(op, a[at], b[at], c[at]);
                }
            },
        );
    }
}
