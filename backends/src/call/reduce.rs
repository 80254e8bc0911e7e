//! Reducing the one output of a program over some axes.

use core::hash::{Hash, Hasher};

use argand_ops::expr::Kind;
use argand_ops::{Fold, Partial, require};
use burn_core::tensor::DType;
use num_complex::Complex64;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, axis, integers};
use super::map::MapSpec;
use super::primitive::{Empty, Primitive};
use crate::stored_shape;
use crate::table::Table;

/// A reduction, which keeps its axes with a length of one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReduceSpec {
    /// The elements. The kind of its one output is that of the results.
    pub map: MapSpec,
    /// The axes to reduce, in ascending order.
    pub axes: Vec<usize>,
    /// A fold with positions needs an element for each result.
    pub fold: Fold,
    /// See [`Fold`].
    pub divisor: f64,
    /// The type of the positions, unless they need a wider one.
    pub index: DType,
}

impl Hash for ReduceSpec {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.map, &self.axes, self.fold, self.index).hash(state);
    }
}

impl ReduceSpec {
    /// With a divisor of one.
    pub fn new(map: MapSpec, axes: Vec<usize>, fold: Fold) -> Self {
        Self { map, axes, fold, divisor: 1.0, index: DType::I32 }
    }

    /// The element shape of the results.
    pub fn output_shape(&self) -> Vec<usize> {
        let mut shape = self.map.shape.clone();
        self.axes.iter().for_each(|&axis| shape[axis] = 1);
        shape
    }

    /// How many elements go into each result.
    pub fn line_len(&self) -> usize {
        self.axes.iter().map(|&axis| self.map.shape[axis]).product()
    }

    /// All axes, with the reduced ones last.
    pub(crate) fn line_order(&self) -> Vec<usize> {
        let kept = (0..self.map.shape.len()).filter(|axis| !self.axes.contains(axis));
        kept.chain(self.axes.iter().copied()).collect()
    }

    /// The kind and type of the results, and of their positions if the fold has those.
    pub(crate) fn output_types(&self) -> Vec<(Kind, DType)> {
        let values = self.map.program.output_kinds().map(|kind| (kind, self.map.dtype));
        let least = if i32::try_from(self.line_len()).is_ok() { DType::I32 } else { DType::I64 };
        let index = if self.index.size() >= least.size() { self.index } else { least };
        values.chain(self.fold.has_positions().then_some((Kind::Real, index))).collect()
    }
}

impl Primitive for ReduceSpec {
    fn outputs(&self, _: &[Layout]) -> Vec<Layout> {
        let layout = |(kind, dtype)| (stored_shape(&self.output_shape(), kind), dtype);
        self.output_types().into_iter().map(layout).collect()
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let Self { map, axes, fold, index, .. } = self;
        integers(*index)?;
        let kind = map.program.output_kinds().next().unwrap_or(Kind::Complex);
        map.check_giving(inputs, &[kind], table)?;
        axes.iter().try_for_each(|&one| axis(one, &map.shape))?;
        require!(axes.is_sorted_by(|a, b| a < b), "the axes {axes:?} do not ascend");
        let has_choice = self.line_len() > 0 || self.output_shape().contains(&0);
        require!(
            *fold != Fold::Affine && (has_choice || !fold.has_positions()),
            "{fold:?} cannot reduce {:?} along {axes:?}",
            map.shape
        );
        Ok(())
    }

    fn if_empty(&self, _: bool) -> Option<Empty> {
        self.map.shape.contains(&0).then(|| {
            let value = Partial::identity(self.fold).finish(self.divisor, self.fold).into();
            // The identity of a sum is -0.0, but the sum of nothing is 0.0.
            let value = if self.fold == Fold::Sum { Complex64::ZERO } else { value };
            Empty::Filled(self.output_types()[0].0, value)
        })
    }
}
