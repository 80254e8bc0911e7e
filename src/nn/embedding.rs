//! A table of vectors.

use burn::config::Config;
use burn::module::Module;
use burn::tensor::{Int, Tensor, TensorCreationOptions};

use super::ComplexInitializer;
use crate::{ComplexParam, ComplexTensor, Error};

use burn_core as burn;

/// Makes a [`ComplexEmbedding`].
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct ComplexEmbeddingConfig {
    /// How many vectors there are.
    pub n_embedding: usize,
    /// The length of each.
    pub d_model: usize,
    /// How they start.
    #[config(default = "ComplexInitializer::Normal { std: 1.0 }")]
    pub initializer: ComplexInitializer,
}

/// Looks up a complex vector for each index.
#[derive(Module, Debug)]
#[non_exhaustive]
pub struct ComplexEmbedding {
    /// `[n_embedding, d_model]`.
    pub weight: ComplexParam<2>,
}

impl ComplexEmbeddingConfig {
    /// Makes the layer.
    #[track_caller]
    pub fn init(&self, options: impl Into<TensorCreationOptions>) -> ComplexEmbedding {
        let (count, len) = (self.n_embedding, self.d_model);
        ComplexEmbedding { weight: self.initializer.init([count, len], len, count, options) }
    }
}

impl ComplexEmbedding {
    /// From `[batch, length]` to `[batch, length, d_model]`.
    ///
    /// It waits for the device to check the indices. [`ComplexTensor::select_with`] on the weight need not.
    #[track_caller]
    pub fn forward(&self, indices: Tensor<2, Int>) -> ComplexTensor<3> {
        self.weight.val().take(0, indices)
    }

    /// [`Self::forward`], with an error if an index is out of range.
    #[track_caller]
    pub fn try_forward(&self, indices: Tensor<2, Int>) -> Result<ComplexTensor<3>, Error> {
        self.weight.val().try_take(0, indices)
    }

    /// The async twin of [`Self::try_forward`].
    #[track_caller]
    pub fn try_forward_async(
        &self,
        indices: Tensor<2, Int>,
    ) -> impl Future<Output = Result<ComplexTensor<3>, Error>> + Send + use<> {
        self.weight.val().try_take_async(0, indices)
    }
}
