//! Fourier transforms of the one output of a program.

use argand_ops::expr::Kind;
use argand_ops::plan::fft::{FftPlan, MAX_LEN, Problem, Transform};
use argand_ops::require;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, OP, axis, countable, text};
use super::map::MapSpec;
use super::primitive::{Empty, Primitive};
use crate::table::Table;
use crate::{Error, stored_shape, wide};

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct FftSpec {
    /// The elements. Its one output is of the kind that the first transform reads.
    pub map: MapSpec,
    /// In the order in which they apply. Only the first may read reals, and only the last write them.
    pub transforms: Vec<Transform>,
}

impl FftSpec {
    /// The element shape of the result.
    pub fn output_shape(&self) -> Vec<usize> {
        self.transforms.iter().fold(self.map.shape.clone(), |shape, next| next.output_shape(&shape))
    }

    pub(crate) fn input_kind(&self) -> Kind {
        self.transforms[0].form.input_kind()
    }

    pub(crate) fn output_kind(&self) -> Kind {
        self.transforms[self.transforms.len() - 1].form.output_kind()
    }

    /// Each transform with the shape of its input.
    pub(crate) fn steps(&self) -> impl Iterator<Item = (&Transform, Vec<usize>)> {
        self.transforms.iter().scan(self.map.shape.clone(), |shape, transform| {
            Some((transform, core::mem::replace(shape, transform.output_shape(shape))))
        })
    }

    /// Refuses transforms whose results the device cannot hold, at the end or between passes.
    pub fn check_sizes(&self, op: &'static str, table: &Table) -> Result<(), Error> {
        let (dtype, memory) = (self.map.dtype, table.memory(self.map.dtype));
        table.check_size(op, &self.output_shape(), self.output_kind().parts() * dtype.size())?;
        for (at, (transform, mut shape)) in self.steps().enumerate() {
            let plan = memory.map(|memory| FftPlan::new(Problem::new(transform, &shape, memory)));
            let between = plan.map_or(Vec::new(), |plan| plan.between(transform.form));
            let is_last = at + 1 == self.transforms.len();
            for len in between.into_iter().chain((!is_last).then_some(transform.output_len)) {
                shape[transform.axis] = len;
                table.check_size(op, &shape, 2 * wide(dtype).size())?;
            }
        }
        Ok(())
    }
}

impl Primitive for FftSpec {
    fn outputs(&self, _: &[Layout]) -> Vec<Layout> {
        vec![(stored_shape(&self.output_shape(), self.output_kind()), self.map.dtype)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let Self { map, transforms } = self;
        require!(!transforms.is_empty(), "it has no transform");
        map.check_unstaged(inputs, &[self.input_kind()], table)?;
        let mut shape = map.shape.clone();
        for (at, one) in transforms.iter().enumerate() {
            axis(one.axis, &shape)?;
            require!(
                (1..=MAX_LEN).contains(&one.len) && one.output_len <= one.form.sides(one.len).1,
                "no transform of length {} has {} results",
                one.len,
                one.output_len
            );
            require!(
                one.sides_fit(shape[one.axis]),
                "{one:?} cannot have that origin in {shape:?}"
            );
            let follows = transforms[..at].iter().all(|before| {
                let between = [before.form.output_kind(), one.form.input_kind()];
                before.axis != one.axis && between == [Kind::Complex; 2]
            });
            require!(follows, "{one:?} cannot follow the transforms before it");
            shape = one.output_shape(&shape);
            countable(&shape)?;
        }
        self.check_sizes(OP, table).map_err(text)
    }

    fn if_empty(&self, _: bool) -> Option<Empty> {
        let keeps_none = self.transforms.iter().any(|transform| transform.output_len == 0);
        (keeps_none || self.map.shape.contains(&0)).then_some(Empty::ZEROS)
    }
}
