//! Factorisations on the host.
//!
//! Large matrices go to `faer`'s products, triangular solves, Cholesky, eigenvalues and SVD. LU
//! and QR recurse here, since its LU gives NaN at a zero pivot, and its QR drops columns that are far above our bound on
//! the error.

mod batch;

mod bisection;
mod cholesky;

mod entry;
mod expm;
mod large_spectrum;
mod lu;
mod matrix;
mod qr;
mod residual;
mod spectrum;
mod substitute;
mod svd;

use burn_core::tensor::DType;
use burn_flex::{Flex, FlexTensor};

use self::batch::{run, run_singly};
use crate::call::Primitive;
use crate::extension::{Execute, layouts};
use crate::{
    CholeskySpec, DeterminantSpec, EigSpec, ExpmSpec, LuSpec, QrSpec, SubstituteSpec, SvdSpec,
};

/// An input that only receives a gradient is left out.
macro_rules! execute {
    ($run:ident: $($spec:ident $(without $unread:literal)?),*) => {$(
        impl Execute<Flex> for $spec {
            fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
                let outputs = self.outputs(&layouts(&inputs));
                $(let mut inputs = inputs;
                inputs.remove($unread);)?
                match outputs[0].1 {
                    DType::F64 => $run::<f64, _>(&self, inputs, outputs),
                    _ => $run::<f32, _>(&self, inputs, outputs),
                }
            }
        }
    )*};
}

execute!(run_singly: EigSpec, SvdSpec);
execute!(run: CholeskySpec, DeterminantSpec without 0, ExpmSpec, LuSpec, QrSpec, SubstituteSpec without 1);
