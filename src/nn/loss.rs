//! Real losses of complex predictions.

use burn::tensor::Tensor;
use burn_core as burn;
use burn_nn::loss::Reduction;

use super::stateless;
use crate::ComplexTensor;

stateless! {
    /// `abs(prediction - target)^2`.
    ComplexMseLoss, ComplexMseLossConfig
}

impl ComplexMseLoss {
    /// The mean or the sum over the complex elements.
    #[track_caller]
    pub fn forward<const D: usize>(
        &self,
        predictions: ComplexTensor<D>,
        targets: ComplexTensor<D>,
        reduction: Reduction,
    ) -> Tensor<1> {
        // The product is computed inside the sum, and never rounded to half precision.
        let errors = errors("ComplexMseLoss", predictions, targets);
        reduced(errors.clone().product_to_reduce("ComplexMseLoss", errors.conj()), reduction)
    }

    /// The loss of each element.
    #[track_caller]
    pub fn forward_no_reduction<const D: usize>(
        &self,
        predictions: ComplexTensor<D>,
        targets: ComplexTensor<D>,
    ) -> Tensor<D> {
        errors("ComplexMseLoss", predictions, targets).abs_square()
    }
}

stateless! {
    /// `abs(prediction - target)`.
    ComplexL1Loss, ComplexL1LossConfig
}

impl ComplexL1Loss {
    /// The mean or the sum over the complex elements.
    #[track_caller]
    pub fn forward<const D: usize>(
        &self,
        predictions: ComplexTensor<D>,
        targets: ComplexTensor<D>,
        reduction: Reduction,
    ) -> Tensor<1> {
        reduced(
            ComplexTensor::from_real(self.forward_no_reduction(predictions, targets)),
            reduction,
        )
    }

    /// The loss of each element.
    #[track_caller]
    pub fn forward_no_reduction<const D: usize>(
        &self,
        predictions: ComplexTensor<D>,
        targets: ComplexTensor<D>,
    ) -> Tensor<D> {
        errors("ComplexL1Loss", predictions, targets).abs()
    }
}

/// The two do not broadcast, since that would hide a misplaced axis.
#[track_caller]
fn errors<const D: usize>(
    layer: &str,
    predictions: ComplexTensor<D>,
    targets: ComplexTensor<D>,
) -> ComplexTensor<D> {
    let (found, wanted) = (predictions.dims(), targets.dims());
    assert!(
        found == wanted,
        "{layer}: the predictions {found:?} and the targets {wanted:?} differ in shape"
    );
    predictions - targets
}

fn reduced<const D: usize>(losses: ComplexTensor<D>, reduction: Reduction) -> Tensor<1> {
    let batch = losses.dims()[0];
    match reduction {
        Reduction::Mean | Reduction::Auto => losses.mean(),
        Reduction::Sum => losses.sum(),
        Reduction::BatchMean => (losses / batch).sum(),
    }
    .real()
}
