//! What a device's table says of products of matrices.

use burn_core::tensor::FloatDType;

use super::{Primitive, Strategy, Table};
use crate::{Error, Method};

impl Table {
    /// The distinct strategies of the rows for a product.
    pub fn matmul_strategies(&self, precision: FloatDType) -> Vec<Strategy> {
        let mut strategies = Vec::new();
        for row in self.rows_for(Primitive::Matmul, precision) {
            if !strategies.contains(&row.strategy) {
                strategies.push(row.strategy);
            }
        }
        strategies
    }

    /// Refuses a forced strategy that has no row.
    pub fn check_method(
        &self,
        op: &'static str,
        precision: FloatDType,
        method: Method,
    ) -> Result<(), Error> {
        match method.forced {
            Some(strategy) if !self.matmul_strategies(precision).contains(&strategy) => {
                Err(self.lacks(op, strategy, precision))
            }
            _ => Ok(()),
        }
    }

    /// The tensor cores, even if they are `forced`, leave factors to the tiles that would not fit a
    /// buffer once packed.
    #[cfg(any(feature = "cube", test))]
    pub(crate) fn product_strategy(
        &self,
        precision: FloatDType,
        sizes: argand_ops::plan::matmul::Sizes,
        forced: Option<Strategy>,
    ) -> Strategy {
        let mut rows = self.rows_for(Primitive::Matmul, precision);
        let preferred =
            || rows.find(|row| row.size.takes(sizes)).expect("a row takes any size").strategy;
        match forced.unwrap_or_else(preferred) {
            Strategy::TensorCores
                if argand_ops::kernels::matmul::packed_bytes(sizes) > self.max_bytes() =>
            {
                Strategy::Tiles
            }
            strategy => strategy,
        }
    }
}
