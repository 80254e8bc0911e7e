//! Evaluating a program into integers or booleans.

use argand_ops::expr::Kind;
use argand_ops::require;
use burn_core::tensor::DType;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, integers};
use super::map::MapSpec;
use super::primitive::{Empty, Primitive};
use crate::table::Table;

/// A map whose one real output becomes booleans or, rounded toward zero, integers.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct TruncateSpec {
    pub map: MapSpec,
    pub dtype: DType,
}

impl Primitive for TruncateSpec {
    fn outputs(&self, _: &[Layout]) -> Vec<Layout> {
        vec![(self.map.shape.clone().into(), self.dtype)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let dtype = self.dtype;
        require!(dtype.is_bool() || integers(dtype).is_ok(), "{dtype:?} is not whole");
        self.map.check_unstaged(inputs, &[Kind::Real], table)
    }

    fn if_empty(&self, has_empty_input: bool) -> Option<Empty> {
        self.map.if_empty(has_empty_input)
    }
}
