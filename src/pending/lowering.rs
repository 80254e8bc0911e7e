//! Turning pending expressions into a program and its inputs.

use std::sync::Arc;

use argand_backends::table::Table;
use argand_backends::{MapSpec, SLAB, Tensors};
use argand_ops::expr::{Kind, MAX_COST, MAX_NODES, Op, Program, Value};
use burn_core::backend::Dispatch;
use num_complex::Complex64;
use smallvec::SmallVec;

use super::{Pending, State, Term};

/// The most nodes and inputs of an expression that is reduced in stages. Its gradient reads a few more
/// inputs, and a server takes up to 32.
const MAX_STAGED: (usize, usize) = (256, 24);

/// What computes the elements of an expression.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Consumer {
    /// A map whose result the root keeps, for all its handles.
    Itself,
    Map,
    /// A scan or a transform, whose expression reads one tensor fewer than a map's may.
    Fold,
    /// A fold that also takes a long broadcast, and computes it in stages.
    Reduction,
}

/// A walk over some expressions, in which each shared node is met once.
#[derive(Default)]
pub(super) struct Lowering {
    program: Program,
    scalars: Vec<Complex64>,
    /// Operands come before the ops that use them.
    seen: SmallVec<[Seen; 8]>,
    roots: SmallVec<[Value; 2]>,
}

struct Seen {
    node: Pending,
    value: Value,
    /// How many of the node's handles the walk came across.
    handles: usize,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Input,
    /// It and the ops below it only move bits.
    Free,
    Costly,
}

/// How large an expression is.
#[derive(Clone, Copy, Debug)]
pub(super) struct ExprSize {
    inputs: usize,
    nodes: usize,
    cost: usize,
}

impl ExprSize {
    pub(super) const INPUT: Self = Self { inputs: 1, nodes: 1, cost: 0 };

    /// A bound for `op` on operands within these bounds, which holds whatever is evaluated later.
    pub(super) fn of(op: Op, operands: impl Iterator<Item = Self>) -> Self {
        operands.fold(Self { inputs: 0, nodes: 1, cost: op.cost() }, |sum, one| Self {
            inputs: sum.inputs.saturating_add(one.inputs),
            nodes: sum.nodes.saturating_add(one.nodes),
            cost: sum.cost.saturating_add(one.cost),
        })
    }

    pub(super) fn is_too_large(self, table: &Table, is_folded: bool) -> bool {
        self.inputs > table.max_inputs(is_folded) || self.nodes > MAX_NODES || self.cost > MAX_COST
    }
}

/// The expression with the most nodes.
pub(super) fn largest<'a>(all: impl IntoIterator<Item = &'a Pending>) -> Option<&'a Pending> {
    all.into_iter().max_by_key(|&one| Lowering::of([one]).len())
}

impl Lowering {
    pub(super) fn of<'a>(roots: impl IntoIterator<Item = &'a Pending>) -> Self {
        let mut lowering = Self::default();
        for root in roots {
            let (value, _) = lowering.visit(root);
            lowering.roots.push(value);
        }
        lowering
    }

    /// Consumes `roots` into the arguments of a primitive.
    pub(super) fn launch<const N: usize>(
        roots: [Pending; N],
        kind: Kind,
        consumer: Consumer,
    ) -> (Tensors<Dispatch>, MapSpec) {
        let (lowering, is_staged) = loop {
            let lowering = Self::of(&roots);
            let shared = lowering.wanted_elsewhere(consumer);
            let is_too_large =
                lowering.is_too_large(matches!(consumer, Consumer::Fold | Consumer::Reduction));
            let is_staged =
                is_too_large && consumer == Consumer::Reduction && lowering.is_long_broadcast();
            if shared.is_none() && (is_staged || !is_too_large) {
                break (lowering, is_staged);
            }
            // Its handles would make every node look shared, and keep the inputs from being reused.
            drop(lowering);
            match shared {
                Some(shared) => shared.force(),
                // A shared node that was evaluated after the roots were built is one more input.
                None => largest(&roots).expect("there is a root").shrink(),
            }
        };

        let Self { mut program, scalars, seen, roots: values } = lowering;
        values.into_iter().for_each(|value| program.output(value, kind));
        let inputs = seen.iter().filter(|seen| seen.role == Role::Input);
        let (inputs, windows): (Vec<_>, _) = inputs.map(|input| input.node.source()).unzip();
        let (shape, dtype) = (roots[0].shape().to_vec(), roots[0].placement().dtype());
        let spec =
            MapSpec { program: Arc::new(program), scalars, windows, shape, dtype, is_staged };
        (Tensors::of_any_kind(inputs), spec)
    }

    pub(super) fn len(&self) -> usize {
        self.seen.len()
    }

    pub(super) fn cost(&self) -> usize {
        self.program.cost()
    }

    pub(super) fn is_too_large(&self, is_folded: bool) -> bool {
        let size = ExprSize {
            inputs: self.program.input_kinds().len(),
            nodes: self.len(),
            cost: self.cost(),
        };
        size.is_too_large(self.seen[0].node.placement().table, is_folded)
    }

    pub(super) fn may_stay_pending(&self) -> bool {
        !self.is_too_large(false) || self.is_long_broadcast()
    }

    /// Whether its one root is so much larger than its inputs that a reduction should never store it.
    fn is_long_broadcast(&self) -> bool {
        let count: usize = self.seen[self.len() - 1].node.shape().iter().product();
        let mut inputs = self.seen.iter().filter(|seen| seen.role == Role::Input);
        count > SLAB
            && self.len() <= MAX_STAGED.0
            && self.program.input_kinds().len() <= MAX_STAGED.1
            && inputs.all(|input| input.node.distinct_elements() <= count / 8)
    }

    /// The outermost costly node that has a handle outside the walk. Fusing it would mean
    /// computing it again when that handle is used.
    fn wanted_elsewhere(&self, consumer: Consumer) -> Option<Pending> {
        // The walk holds one handle of its own.
        let outside = |seen: &&Seen| Arc::strong_count(&seen.node.0) > seen.handles + 1;
        let outermost = self.seen.iter().rev().skip(usize::from(consumer == Consumer::Itself));
        let mut costly = outermost.filter(|seen| seen.role == Role::Costly);
        costly.find(outside).map(|seen| seen.node.clone())
    }

    fn visit(&mut self, node: &Pending) -> (Value, Role) {
        if let Some(seen) = self.seen.iter_mut().find(|seen| Arc::ptr_eq(&seen.node.0, &node.0)) {
            seen.handles += 1;
            return (seen.value, seen.role);
        }
        let (value, role) = match &*node.state() {
            State::Stored(_, kind) => (self.program.input(*kind), Role::Input),
            State::Viewed(..) | State::Rolled(..) | State::Spectrum(..) => {
                (self.program.input(Kind::Complex), Role::Input)
            }
            State::Apply(op, terms) => {
                let (values, roles): (SmallVec<[_; 3]>, SmallVec<[_; 3]>) =
                    terms.iter().map(|term| self.term(term)).unzip();
                let is_costly = op.cost() > 0 || roles.contains(&Role::Costly);
                (
                    self.program.apply(*op, &values),
                    if is_costly { Role::Costly } else { Role::Free },
                )
            }
        };
        self.seen.push(Seen { node: node.clone(), value, handles: 1, role });
        (value, role)
    }

    fn term(&mut self, term: &Term) -> (Value, Role) {
        match term {
            Term::Tensor(tensor) => self.visit(tensor),
            Term::Scalar(scalar) => {
                self.scalars.push(*scalar);
                (self.program.scalar(self.scalars.len() - 1), Role::Free)
            }
        }
    }
}
