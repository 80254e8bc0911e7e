//! Reading between the elements of images.

use burn_core::tensor::Tensor;
use burn_core::tensor::ops::GridSampleOptions;

use crate::ComplexTensor;

impl ComplexTensor<4> {
    /// Burn's `grid_sample_2d` of each part: it interpolates `[batch, channels, rows, columns]` at the points
    /// `[batch, rows_out, columns_out, 2]`, whose `x` and `y` run from -1 to 1.
    #[doc(alias = "grid_sample")]
    pub fn grid_sample_2d(self, grid: Tensor<4>, options: impl Into<GridSampleOptions>) -> Self {
        let ((re, im), options) = (self.into_parts(), options.into());
        Self::from_parts(
            re.grid_sample_2d(grid.clone(), options.clone()),
            im.grid_sample_2d(grid, options),
        )
    }
}
