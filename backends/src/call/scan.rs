//! Scanning the outputs of a program along one axis.

use argand_ops::Fold;
use argand_ops::expr::Kind;
use argand_ops::plan::Scan;
use serde::{Deserialize, Serialize};

use super::check::{Checked, Layout, axis};
use super::map::MapSpec;
use super::primitive::{Empty, Primitive};
use crate::stored_shape;
use crate::table::Table;

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct ScanSpec {
    /// The elements: one complex output, or for an affine fold `b` and then `a`.
    pub map: MapSpec,
    /// How to scan them. An exclusive scan has no gradient.
    pub scan: Scan,
}

impl Primitive for ScanSpec {
    fn outputs(&self, _: &[Layout]) -> Vec<Layout> {
        vec![(stored_shape(&self.map.shape, Kind::Complex), self.map.dtype)]
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        let Self { map, scan } = self;
        let kinds: &[Kind] = match scan.fold {
            Fold::Sum | Fold::Product => &[Kind::Complex],
            Fold::Affine => &[Kind::Complex; 2],
            other => return Err(format!("{other:?} has no scan")),
        };
        map.check_unstaged(inputs, kinds, table)?;
        axis(scan.axis, &map.shape)
    }

    fn if_empty(&self, has_empty_input: bool) -> Option<Empty> {
        self.map.if_empty(has_empty_input)
    }
}
