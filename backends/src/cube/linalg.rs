//! Factorisations, and what is computed from them.

use argand_ops::expr::Kind;
use argand_ops::kernels::linalg::{Linalg, MatrixView, Permutation};
use burn_core::tensor::DType;
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;

use super::tensor::{Context, view};
use crate::call::{Primitive, batch_and_sides};
use crate::extension::{Execute, layouts};
use crate::{
    CholeskySpec, DeterminantSpec, EigSpec, ExpmSpec, LuSpec, QrSpec, SubstituteSpec, SvdSpec,
    element_shape,
};

/// Implements a primitive by an expression of its spec, the launcher, the outputs and the inputs.
/// All of those have the batch of the first output.
macro_rules! execute {
    ($($type:ident: |$spec:pat_param, $linalg:ident, $outputs:ident, $inputs:ident| $launch:expr;)*) => {$(
        impl Execute<CubeBackend> for $type {
            fn execute(self, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
                let (context, dtype, $spec) = (Context::of(&inputs[0]), inputs[0].dtype, self);
                let outputs = allocate(&context, &self, &inputs);
                let (batch, _) = batch_and_sides(outputs[0].meta.shape());
                let [$outputs, $inputs] = [&outputs, &inputs].map(|all| matrices(all, &batch));
                let (grid, regimes) = (context.grid(), context.table.regimes(dtype));
                let products = |sizes| context.table.matmul_strategy(dtype.into(), sizes, None);
                if dtype == DType::F64 {
                    let $linalg = Linalg::<f64>::new(grid, regimes, &products);
                    $launch;
                } else {
                    let $linalg = Linalg::<f32>::new(grid, regimes, &products);
                    $launch;
                }
                outputs
            }
        }
    )*};
}

execute! {
    CholeskySpec: |_, linalg, out, given| linalg.cholesky(&out[0], &given[0]);
    DeterminantSpec: |spec, linalg, out, given| linalg.determinant(&out, &given[1], &given[2], spec.0);
    EigSpec: |spec, linalg, out, given| match spec.is_hermitian {
        true => linalg.eigh(&out, &given[0]),
        false => linalg.eig(&out, &given[0]),
    };
    ExpmSpec: |_, linalg, out, given| linalg.expm(&out[0], &given[0]);
    LuSpec: |spec, linalg, out, given| linalg.lu(&out[0], &out[1], &given[0], spec.is_scaled);
    QrSpec: |_, linalg, out, given| linalg.qr(&out[0], &out[1], &given[0]);
    SubstituteSpec: |spec, linalg, out, given| {
        linalg.solve(&out[0], (&given[2], &spec.sweeps()), &given[0], permutation(spec, given.get(3)))
    };
    SvdSpec: |_, linalg, out, given| linalg.svd(&out, &given[0]);
}

fn allocate(context: &Context, spec: &impl Primitive, inputs: &[CubeTensor]) -> Vec<CubeTensor> {
    let outputs = spec.outputs(&layouts(inputs)).into_iter();
    outputs
        .map(|(stored, dtype)| {
            context.empty(&element_shape(&stored, Kind::Complex), Kind::Complex, dtype)
        })
        .collect()
}

fn matrices(tensors: &[CubeTensor], batch: &[usize]) -> Vec<MatrixView> {
    tensors.iter().map(|tensor| MatrixView::new(view(tensor, Kind::Complex), batch)).collect()
}

fn permutation(spec: SubstituteSpec, pivots: Option<&MatrixView>) -> Permutation<'_> {
    match pivots {
        None => Permutation::None,
        Some(pivots) if spec.is_adjoint => Permutation::After(pivots),
        Some(pivots) => Permutation::Before(pivots),
    }
}
