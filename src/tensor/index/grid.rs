//! Reading between the elements of images.

use burn_core::tensor::Tensor;
use burn_core::tensor::ops::GridSampleOptions;

use crate::{ComplexTensor, check};

impl ComplexTensor<4> {
    /// Burn's `grid_sample_2d` of each part: it interpolates `[batch, channels, rows, columns]` at the points
    /// `[batch, rows_out, columns_out, 2]`, whose `x` and `y` run from -1 to 1.
    #[doc(alias = "grid_sample")]
    #[track_caller]
    pub fn grid_sample_2d(self, grid: Tensor<4>, options: impl Into<GridSampleOptions>) -> Self {
        let (op, images, points) = ("grid_sample_2d", self.dims(), grid.dims());
        check::same_device(op, &self.device(), &grid.device());
        assert!(!images[2..].contains(&0), "{op}: the images {images:?} have no elements");
        assert!(
            points[0] == images[0] && points[3] == 2,
            "{op}: the points {points:?} must have the batch of the images {images:?}, and a last axis of 2"
        );
        if images.contains(&0) || points.contains(&0) {
            // Burn's op takes no empty tensor. This has the result's shape, and sends both operands a gradient.
            return self.sum_dims(&[2, 3]) * Self::view_as_complex::<5>(grid.unsqueeze_dim(1));
        }
        let ((re, im), options) = (self.into_parts(), options.into());
        Self::from_parts(
            re.grid_sample_2d(grid.clone(), options.clone()),
            im.grid_sample_2d(grid, options),
        )
        .eval()
    }
}
