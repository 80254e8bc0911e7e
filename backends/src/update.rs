//! The choice of update for a scatter.

use argand_ops::Order;
use burn_core::tensor::IndexingUpdateOp;
use serde::{Deserialize, Serialize};

use crate::Error;

/// How a scatter combines each value with what its slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Update {
    /// Replace it. Of colliding updates, one whole value wins.
    Assign,
    /// Add to it.
    Add,
    /// Multiply it.
    Mul,
    /// Keep the greater value. A tie is settled lexicographically, and NaN wins.
    Max(Order),
    /// Keep the lesser value. A tie is settled lexicographically, and NaN wins.
    Min(Order),
}

impl Update {
    /// The kernels have an enum of their own, since their crate cannot convert from Burn's.
    #[cfg(any(feature = "cube", feature = "flex"))]
    pub(crate) fn combiner(self) -> argand_ops::Combiner {
        use argand_ops::Combiner;

        match self {
            Self::Assign => Combiner::Assign,
            Self::Add => Combiner::Add,
            Self::Mul => Combiner::Mul,
            Self::Max(order) => Combiner::Max(order),
            Self::Min(order) => Combiner::Min(order),
        }
    }
}

impl TryFrom<IndexingUpdateOp> for Update {
    type Error = Error;

    fn try_from(update: IndexingUpdateOp) -> Result<Self, Error> {
        match update {
            IndexingUpdateOp::Assign => Ok(Self::Assign),
            IndexingUpdateOp::Add => Ok(Self::Add),
            IndexingUpdateOp::Mul => Ok(Self::Mul),
            IndexingUpdateOp::Max | IndexingUpdateOp::Min => Err(Error::OrderNeeded),
        }
    }
}
