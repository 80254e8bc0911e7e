//! A product as the sum of an elementwise expression. That reads each term from memory, as a product with a vector must.

use core::cmp::Reverse;
use std::sync::Arc;

use super::Matmul;
use crate::expr::{Kind, Op, Program};
use crate::kernels::fold::{Reduction, reduce};
use crate::kernels::launch::{Expression, View};
use crate::plan::FoldStrategy;
use crate::{Fold, Real};

impl Matmul<'_> {
    /// The result must be dense.
    pub(super) fn as_reduction<F: Real>(&self) {
        assert!(self.update.is_none());
        let [left, right, out] = self.arrays.each_ref().map(|array| &array.view);
        let mut labels: Vec<_> =
            (0..out.shape.len()).filter(|&label| out.shape[label] > 1).collect();
        labels.sort_by_key(|&label| {
            Reverse((out.strides[label], left.strides[label].abs() + right.strides[label].abs()))
        });
        let kept = labels.iter().filter(|&&label| out.strides[label] != 0).count();
        // A last axis of one leaves something to reduce.
        let shape: Vec<_> = labels.iter().map(|&label| out.shape[label]).chain([1]).collect();
        let sorted = |view: &View| View {
            shape: shape.clone(),
            strides: labels.iter().map(|&label| view.strides[label]).chain([0]).collect(),
            ..view.clone()
        };

        let mut program = Program::default();
        let [a, b] = [0, 1].map(|side| {
            let input = program.input(self.arrays[side].view.kind);
            if self.arrays[side].is_conjugated { program.apply(Op::Conj, &[input]) } else { input }
        });
        let term = match (left.kind, right.kind) {
            (_, Kind::Real) => program.apply(Op::MulReal, &[a, b]),
            (Kind::Real, _) => program.apply(Op::MulReal, &[b, a]),
            _ => program.apply(Op::PlainMul, &[a, b]),
        };
        program.output(term, Kind::Complex);

        let sum = Reduction {
            strategy: FoldStrategy::SharedMemory,
            axes: &Vec::from_iter(kept..shape.len()),
            fold: Fold::Sum,
            divisor: 1.0,
            outputs: &[View::dense(out.handle.clone(), out.elem, out.kind, shape[..kept].to_vec())],
        };
        let inputs = vec![sorted(left), sorted(right)];
        reduce::<F>(
            self.grid,
            &Expression { program: Arc::new(program), scalars: Vec::new(), shape, inputs },
            sum,
        );
    }
}
