//! Cutting a long program into programs that each fit one kernel.

use core::ops::Range;

use super::{Kind, Node, Program, Value};

/// The most nodes of one kernel's expression, which keeps it quick to compile and within registers.
pub const MAX_NODES: usize = 32;
/// The most [cost](Program::cost) of one.
pub const MAX_COST: usize = 128;

/// A part of a program. Its fields name values and scalars of the whole program.
#[derive(Debug, Default)]
pub struct Stage {
    /// What it computes.
    pub program: Program,
    /// Its inputs, of which there is at least one: inputs of the whole, or outputs of earlier stages.
    pub reads: Vec<Value>,
    /// Its outputs, which are complex. The last stage has none here: it gives those of the whole.
    pub writes: Vec<Value>,
    /// Its scalars.
    pub scalars: Vec<usize>,
}

impl Program {
    /// Consecutive stages, each of which reads and writes at most this many `tensors`, or four.
    pub fn stages(&self, tensors: usize) -> Vec<Stage> {
        let mut last_uses = vec![0; self.nodes.len()];
        for (user, node) in self.nodes.iter().enumerate() {
            if let Node::Apply(_, operands) = node {
                operands.iter().for_each(|&operand| last_uses[operand] = user);
            }
        }
        self.outputs.iter().for_each(|&(value, _)| last_uses[value] = usize::MAX);

        let fits = |stage: &Stage| {
            stage.program.nodes.len() <= MAX_NODES
                && stage.program.cost() <= MAX_COST
                && stage.reads.len() + stage.writes.len() <= tensors
        };
        let (mut stages, mut start) = (Vec::new(), 0);
        for end in 1..=self.nodes.len() {
            if end == self.nodes.len() || !fits(&self.stage(start..end + 1, &last_uses)) {
                stages.push(self.stage(start..end, &last_uses));
                start = end;
            }
        }
        stages.retain(|stage| !stage.writes.is_empty());

        let mut last = Stage::default();
        for &(value, kind) in &self.outputs {
            let own = self.import(value, &mut last);
            last.program.output(own, kind);
        }
        stages.push(self.with_an_input(last));
        stages
    }

    /// The position among its inputs of the one that is this `value`, if any.
    pub fn input_position(&self, value: Value) -> Option<usize> {
        if let Node::Input(position) = self.nodes[value] { Some(position) } else { None }
    }

    /// The ops among these `nodes`.
    fn stage(&self, nodes: Range<usize>, last_uses: &[usize]) -> Stage {
        let (mut stage, mut own) = (Stage::default(), vec![None; nodes.len()]);
        for value in nodes.clone() {
            let Node::Apply(op, operands) = &self.nodes[value] else { continue };
            let mut renamed = |&operand: &Value| {
                let computed = operand.checked_sub(nodes.start).and_then(|at| own[at]);
                computed.unwrap_or_else(|| self.import(operand, &mut stage))
            };
            let operands: Vec<_> = operands.iter().map(&mut renamed).collect();
            let result = stage.program.apply(*op, &operands);
            own[value - nodes.start] = Some(result);
            if last_uses[value] >= nodes.end {
                stage.program.output(result, Kind::Complex);
                stage.writes.push(value);
            }
        }
        self.with_an_input(stage)
    }

    /// The node of `stage` for a `value` that it does not compute.
    fn import(&self, value: Value, stage: &mut Stage) -> Value {
        let place = |list: &mut Vec<usize>, entry| {
            list.iter().position(|&known| known == entry).unwrap_or_else(|| {
                list.push(entry);
                list.len() - 1
            })
        };
        let node = match self.nodes[value] {
            Node::Scalar(position) => Node::Scalar(place(&mut stage.scalars, position)),
            Node::Constant(bits) => Node::Constant(bits),
            _ => {
                let position = place(&mut stage.reads, value);
                if position == stage.program.inputs.len() {
                    let kind = self.input_position(value).map(|input| self.inputs[input]);
                    stage.program.inputs.push(kind.unwrap_or(Kind::Complex));
                }
                Node::Input(position)
            }
        };
        stage.program.push(node)
    }

    /// A launch takes its device from an input.
    fn with_an_input(&self, mut stage: Stage) -> Stage {
        if stage.reads.is_empty() {
            let first = (0..self.nodes.len()).find(|&value| self.input_position(value).is_some());
            self.import(first.expect("a program has an input"), &mut stage);
        }
        stage
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nodes;

    #[test]
    fn each_stage_fits_a_kernel_and_reads_only_what_exists() {
        let mut p = Program::default();
        let inputs = [(); 12].map(|()| p.input(Kind::Complex));
        let result = inputs.into_iter().fold(inputs[0], |z, input| nodes!(p, Sin(Mul(z, input))));
        let g = p.input(Kind::Complex);
        let backward = p.backward(&[(result, g)], &[3]).pruned().0;

        let (stages, mut written) = (backward.stages(7), Vec::new());
        for Stage { program, reads, writes, .. } in &stages {
            assert_eq!(program.check(0), Ok(()));
            assert!(program.cost() <= MAX_COST && reads.len() + writes.len() <= 7);
            let exists =
                |value| written.contains(value) || backward.input_position(*value).is_some();
            assert!(reads.iter().all(exists));
            written.extend(writes);
        }
        assert_eq!(stages.iter().map(|stage| stage.program.cost()).sum::<usize>(), backward.cost());
    }
}
