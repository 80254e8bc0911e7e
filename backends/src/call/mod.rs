//! The primitives as plain data. Each has a file with its spec, its outputs and its check.

mod argsort;
mod assign;
mod cat;
pub(crate) mod check;
mod check_indices;
mod cholesky;
mod conv;
mod determinant;
mod eig;
mod expm;
mod fft;
mod filter;
mod frames;
mod gather;
mod gridding;
mod lu;
mod map;
mod matmul;
mod matrices;
mod nufft;
mod overlap_add;
mod primitive;
mod qr;
mod reduce;
mod reshape;
mod roll;
mod scan;
mod scatter;
mod scatter_prefix;
mod sort_indices;
mod sort_points;
mod split;
mod substitute;
mod svd;
mod truncate;

pub(crate) use check::{Checked, Layout};
pub use check_indices::{IndexCheck, Passed};
pub use conv::{ConvAxis, ConvOperand};
pub use matmul::{Axes, Factor, shape_of};
#[cfg(any(feature = "cube", feature = "flex"))]
pub(crate) use matrices::batch_and_sides;
pub(crate) use primitive::{Empty, Primitive};
pub use substitute::System;

use argand_ops::require;

use crate::table::Table;

macro_rules! calls {
    ($($variant:ident($module:ident::$spec:ident),)*) => {
        $(pub use $module::$spec;)*

        /// A primitive with all of its arguments but the tensors.
        #[derive(Clone, Debug, Hash, serde::Serialize, serde::Deserialize)]
        pub enum Call {
            $($variant($spec),)*
        }

        $(impl From<$spec> for Call {
            fn from(spec: $spec) -> Self {
                Self::$variant(spec)
            }
        })*

        /// Evaluates an expression with the spec of a call, whichever type that has.
        macro_rules! with_spec {
            ($call:expr, |$own:ident| $body:expr) => {
                match $call {
                    $($crate::call::Call::$variant($own) => $body,)*
                }
            };
        }
        pub(crate) use with_spec;
    };
}

calls! {
    Argsort(argsort::ArgsortSpec),
    Assign(assign::AssignSpec),
    Cat(cat::CatSpec),
    CheckIndices(check_indices::CheckIndicesSpec),
    Cholesky(cholesky::CholeskySpec),
    Conv(conv::ConvSpec),
    Determinant(determinant::DeterminantSpec),
    Eig(eig::EigSpec),
    Expm(expm::ExpmSpec),
    Fft(fft::FftSpec),
    Filter(filter::FilterSpec),
    Frames(frames::FramesSpec),
    Gather(gather::GatherSpec),
    Gridding(gridding::GriddingSpec),
    Lu(lu::LuSpec),
    Map(map::MapSpec),
    Matmul(matmul::MatmulSpec),
    Nufft(nufft::NufftSpec),
    OverlapAdd(overlap_add::OverlapAddSpec),
    Qr(qr::QrSpec),
    Reduce(reduce::ReduceSpec),
    Reshape(reshape::ReshapeSpec),
    Roll(roll::RollSpec),
    Scan(scan::ScanSpec),
    Scatter(scatter::ScatterSpec),
    ScatterPrefix(scatter_prefix::ScatterPrefixSpec),
    SortIndices(sort_indices::SortIndicesSpec),
    SortPoints(sort_points::SortPointsSpec),
    Split(split::SplitSpec),
    Substitute(substitute::SubstituteSpec),
    Svd(svd::SvdSpec),
    Truncate(truncate::TruncateSpec),
}

impl Call {
    /// The check whose outcome its caller asks for as soon as the call returns.
    pub(crate) fn awaited(&self) -> Option<IndexCheck> {
        match self {
            Self::Gather(GatherSpec { check, .. }) | Self::Scatter(ScatterSpec { check, .. }) => {
                matches!(check, IndexCheck::Awaited(_)).then(|| check.clone())
            }
            _ => None,
        }
    }
}

impl Primitive for Call {
    fn outputs(&self, inputs: &[Layout]) -> Vec<Layout> {
        with_spec!(self, |spec| spec.outputs(inputs))
    }

    fn check(&self, inputs: &[Layout], table: &Table) -> Checked {
        require!(!inputs.is_empty(), "{}", check::miscounted(inputs));
        with_spec!(self, |spec| spec.check(inputs, table))
    }

    fn if_empty(&self, has_empty_input: bool) -> Option<Empty> {
        with_spec!(self, |spec| spec.if_empty(has_empty_input))
    }
}
