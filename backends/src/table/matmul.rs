//! Choosing the strategy of a matrix product.

use burn_core::tensor::FloatDType;

use super::Table;
use super::rules::MATMUL;
use crate::{Error, MatmulMethod, Strategy};

#[cfg(any(feature = "cube", test))]
use argand_ops::{kernels::matmul::packed_bytes, plan::MatmulStrategy, plan::matmul::MatmulSizes};

impl Table {
    /// The distinct strategies of the rows for a product.
    pub fn matmul_strategies(&self, precision: FloatDType) -> Vec<Strategy> {
        self.strategies(&MATMUL, precision)
    }

    /// Refuses a forced strategy that has no row.
    pub fn check_method(
        &self,
        op: &'static str,
        precision: FloatDType,
        method: MatmulMethod,
    ) -> Result<(), Error> {
        self.check_forced(op, &MATMUL, precision, method.forced)
    }

    /// Factors that would not fit a buffer once packed go to the tiles, even if tensor cores are `forced`.
    #[cfg(any(feature = "cube", test))]
    pub(crate) fn matmul_strategy(
        &self,
        precision: FloatDType,
        sizes: MatmulSizes,
        forced: Option<Strategy>,
    ) -> MatmulStrategy {
        let row = self.rows(&MATMUL, precision).find(|row| {
            forced.map_or(row.size.takes(sizes), |forced| forced == row.strategy.into())
        });
        match row.expect("the caller checked the method").strategy {
            MatmulStrategy::TensorCores if packed_bytes(sizes) > self.max_bytes() => {
                MatmulStrategy::Tiles
            }
            strategy => strategy,
        }
    }
}
