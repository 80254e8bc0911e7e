//! The choices of a non-uniform FFT.

use argand_backends::{Error, raise};
use burn_core::tensor::{DType, Tensor};

/// Options of [`Nufft::new`](crate::Nufft::new).
#[derive(Clone, Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct NufftOptions {
    tolerance: Option<f64>,
    pub(super) weights: Option<Tensor<1>>,
    pub(super) deterministic: bool,
}

impl NufftOptions {
    /// The defaults: the finest tolerance of the points' precision, and no weights.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the relative error within three times `tolerance`, which is at least 1e-5 for `f32` points and
    /// 1e-13 for `f64` ones. Each digit widens the gridding kernel by about one cell.
    #[track_caller]
    #[doc(alias = "eps")]
    pub fn tolerance(self, tolerance: f64) -> Self {
        assert!(tolerance > 0.0, "Nufft::new: the tolerance must be above zero, not {tolerance}");
        Self { tolerance: Some(tolerance), ..self }
    }

    /// A real weight for each point, such as [`Nufft::density`](crate::Nufft::density) gives. Only
    /// [`Nufft::normal`](crate::Nufft::normal) applies them.
    pub fn weights(self, weights: Tensor<1>) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Gives the same bits on every run on one machine, and so do the gradients.
    pub fn deterministic(self) -> Self {
        Self { deterministic: true, ..self }
    }

    /// The tolerance, if points of this `precision` can meet it.
    pub(super) fn checked_tolerance(
        &self,
        op: &'static str,
        precision: DType,
    ) -> Result<f64, Error> {
        let (finest, remedy) = match precision {
            DType::F64 => (1e-13, "ask for 1e-13 or more"),
            DType::F32 => (1e-5, "ask for 1e-5 or more, or cast them to f64"),
            _ => {
                return Err(raise::tolerance_too_fine(
                    op,
                    self.tolerance.unwrap_or(1e-5),
                    precision,
                    "cast them to f32",
                ));
            }
        };
        let tolerance = self.tolerance.unwrap_or(finest);
        // Rounded to `f32`, 1e-5 is a little less.
        if tolerance < 0.999 * finest {
            return Err(raise::tolerance_too_fine(op, tolerance, precision, remedy));
        }
        Ok(tolerance)
    }
}
