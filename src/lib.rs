//! Complex tensors for [Burn](https://burn.dev), on CUDA, wgpu, CubeCL's CPU runtime and Flex.
//!
//! ```
//! use burn::tensor::Device;
//! use burn_argand::{Complex, ComplexTensor};
//!
//! let device = Device::flex().autodiff();
//! let z = ComplexTensor::<1>::from_data([Complex::new(3.0, 4.0)], &device).require_grad();
//! let loss = (2 * z.clone().conj()).abs().sum();
//! let gradient = z.grad(&loss.backward()).unwrap();
//! assert!((gradient.into_scalar::<f32>() - Complex::new(1.2, 1.6)).norm() < 1e-6);
//! ```
//!
//! Start at [`ComplexTensor`]. [`ComplexParam`] makes one trainable, [`nn`] has layers, and [`io`] reads
//! and writes the files of NumPy and PyTorch. [`DispatchTable`] shows how a device runs each op, and
//! [`kernel`] is for writing kernels of your own.

mod check;
mod data;
mod fft;
pub mod io;
pub mod linalg;
mod matmul;
pub mod nn;
mod nufft;
mod param;
mod pending;
mod random;
mod readback;
mod storage;
mod table;
mod tensor;

#[cfg(any(feature = "cpu", feature = "cuda", feature = "wgpu"))]
pub use argand_backends::configure_cubecl;
pub use argand_backends::table::Atomics;
pub use argand_backends::{Error, Strategy, Update};
pub use argand_ops::Order;
pub use data::ComplexData;
pub use fft::{ConvolveMode, FftNorm, FftOptions, FftTensorExt, StftOptions, fftfreq, rfftfreq};

pub use num_complex::Complex;

#[doc(hidden)]
pub use matmul::literal as __einsum;
pub use matmul::{EinsumOperand, MatmulTensorExt};
pub use nufft::{Nufft, NufftOptions};
pub use param::ComplexParam;

pub use table::DispatchTable;
pub use tensor::{
    ComplexTensor, GatherOptions, MatmulOptions, NumericTensorExt, OneLess, Operand, PadWith,
    PreparedIndex, Rank, RealTensorExt, ReshapeArgs, Scalar, ScanOptions, ScatterOptions,
    SelectIndices, TensorOperand,
};

pub mod kernel {
    //! The complex scalar and atomics, for `#[cube]` kernels of your own.
    //!
    //! Not every device runs every atomic safely: ask
    //! [`DispatchTable::atomics`](crate::DispatchTable::atomics) first.

    pub use argand_ops::scalar::atomic::{
        Packed, atomic_add, atomic_add_parts, atomic_exchange, atomic_max, atomic_min, atomic_mul,
    };
    pub use argand_ops::{Complex, Real, RealOperand, SharedComplex};
    // `#[cube]` code names this wherever it writes a struct literal.
    #[doc(hidden)]
    pub use argand_ops::ComplexExpand;
}

#[cfg(feature = "remote")]
pub mod remote {
    //! Serving complex tensors to Burn's remote clients. A client needs only the feature `remote`.

    pub use argand_backends::remote::{ServerBackend, register_ops};
}

/// The snippets of the manual are tests.
#[cfg(all(doctest, feature = "flex"))]
mod manual {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[doc = include_str!("../docs/guide.md")]
    mod guide {}
    #[doc = include_str!("../docs/linalg.md")]
    mod linalg {}
    #[doc = include_str!("../docs/decompositions.md")]
    mod decompositions {}
    #[doc = include_str!("../docs/nufft.md")]
    mod nufft {}
    #[doc = include_str!("../docs/pytorch.md")]
    mod pytorch {}
    #[doc = include_str!("../docs/gradients.md")]
    mod gradients {}
    #[doc = include_str!("../docs/layers.md")]
    mod layers {}
    #[doc = include_str!("../docs/files.md")]
    mod files {}
    #[doc = include_str!("../docs/backends.md")]
    mod backends {}
    #[cfg(feature = "wgpu")]
    #[doc = include_str!("../docs/browser.md")]
    mod browser {}
    #[cfg(feature = "remote")]
    #[doc = include_str!("../docs/engines.md")]
    mod engines {}
    #[doc = include_str!("../docs/kernels.md")]
    mod kernels {}
}
