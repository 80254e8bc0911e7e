//! Failures that depend on the data or on the machine.

use std::path::{Path, PathBuf};

use burn_core::tensor::DType;

use crate::Strategy;

/// A failure that depends on the data or on the machine. Misuse, such as a wrong shape, panics.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An index is negative, or not below the length of its axis.
    #[error("{op}: index {index} is out of range for axis {dim}, whose length is {bound}")]
    #[non_exhaustive]
    IndexOutOfRange {
        /// The op that was given it.
        op: &'static str,
        /// The first such index.
        index: i128,
        /// The axis.
        dim: usize,
        /// The length of the axis.
        bound: usize,
    },

    /// The device cannot compute rightly with parts of this type.
    #[error("{op}: {device} has no complex tensors with {} parts; {remedy}", precision.name())]
    #[non_exhaustive]
    UnsupportedPrecision {
        /// The op that needed it.
        op: &'static str,
        /// The type of the parts.
        precision: DType,
        /// The device's name.
        device: String,
        /// What to do instead.
        remedy: &'static str,
    },

    /// A strategy was forced that the device's dispatch table does not list.
    #[error(
        "{op}: the dispatch table of {device} has no row for `{strategy}` with this op and {} \
         parts; leave the strategy unset, or take one that `DispatchTable` lists",
        precision.name()
    )]
    #[non_exhaustive]
    UnsupportedStrategy {
        /// The op that was given it.
        op: &'static str,
        /// The strategy.
        strategy: Strategy,
        /// The type of the parts.
        precision: DType,
        /// The device's name.
        device: String,
    },

    /// The device belongs to a backend that this build has no kernels for.
    #[error("burn-argand was built without the backend of {device}; {}", match feature {
        Some(feature) => format!("add \"{feature}\" to burn-argand's features in Cargo.toml"),
        None => "it runs on CUDA, wgpu, CubeCL's CPU runtime, Flex and remote devices".into(),
    })]
    #[non_exhaustive]
    UnsupportedBackend {
        /// The device, as Burn prints it.
        device: String,
        /// The feature of this crate that serves the device, if one does.
        feature: Option<&'static str>,
    },

    /// A remote server did not say what its device can do.
    #[error(
        "{device} does not serve complex tensors ({cause}); its server must be running, and must \
         have called `burn_argand::remote::register_ops` of version {}",
        env!("CARGO_PKG_VERSION")
    )]
    #[non_exhaustive]
    Server {
        /// The device, as Burn prints it.
        device: String,
        /// What Burn reported.
        cause: String,
    },

    /// The work is past a limit of the strategy that the device needs for it.
    #[error(
        "{op}: `{strategy}` takes at most {limit} updates and slots, not {size}; split the tensor"
    )]
    #[non_exhaustive]
    TooLarge {
        /// The op that was given it.
        op: &'static str,
        /// The strategy.
        strategy: Strategy,
        /// The size of the work.
        size: usize,
        /// The limit.
        limit: usize,
    },

    /// A tensor would not fit one buffer of the device.
    #[error(
        "{op}: a tensor of shape {shape:?} is too large for {device}, whose buffers hold at most \
         {limit} bytes; split the tensor"
    )]
    #[non_exhaustive]
    BufferTooSmall {
        /// The op that would have made it.
        op: &'static str,
        /// Its shape.
        shape: Vec<usize>,
        /// The device's name.
        device: String,
        /// The size of the device's largest buffer.
        limit: usize,
    },

    /// The frames of an inverse short-time transform say nothing of a sample.
    #[error(
        "{op}: the window cannot be inverted with a hop of {hop}, since at sample {sample} the \
         squares of the windows add up to nearly zero or to no number; shorten the hop, centre the \
         frames, or take a window without zeros"
    )]
    #[non_exhaustive]
    WindowNotInvertible {
        /// The op that was given it.
        op: &'static str,
        /// The sample with the least weight.
        sample: usize,
        /// The samples from one frame to the next.
        hop: usize,
    },

    /// A point of a non-uniform FFT has a coordinate that is NaN or infinite.
    #[error("{op}: point {index} is not finite")]
    #[non_exhaustive]
    PointNotFinite {
        /// The op that was given it.
        op: &'static str,
        /// The position of the first such point.
        index: usize,
    },

    /// A non-uniform FFT cannot meet a tolerance in the precision of its points.
    #[error("{op}: {} points cannot meet a tolerance of {tolerance}; {remedy}", precision.name())]
    #[non_exhaustive]
    ToleranceTooFine {
        /// The op that was given it.
        op: &'static str,
        /// The tolerance, as text.
        tolerance: String,
        /// The type of the points.
        precision: DType,
        /// What to do instead.
        remedy: &'static str,
    },

    /// The oversampled grid of a non-uniform FFT is past a limit of the device, or of the kernels.
    #[error(
        "{op}: the modes {modes:?} need a grid of {grid:?}, and one on {device} has at most {limit} \
         cells, of which 2^30 along an axis; take fewer modes"
    )]
    #[non_exhaustive]
    GridTooLarge {
        /// The op that was given them.
        op: &'static str,
        /// The modes along each axis.
        modes: Vec<usize>,
        /// The cells along each axis.
        grid: Vec<usize>,
        /// The device's name.
        device: String,
        /// The most cells of a grid.
        limit: usize,
    },

    /// A matrix is singular to working precision, or is not finite.
    #[error(
        "{op}: the matrix at {index:?} of the batch is singular to working precision, or not finite"
    )]
    #[non_exhaustive]
    Singular {
        /// The op that was given it.
        op: &'static str,
        /// The coordinates of the first such matrix, along all axes but the last two.
        index: Vec<usize>,
    },

    /// A Cholesky factorisation met a pivot that is not positive, or not finite.
    #[error("{op}: the matrix at {index:?} of the batch is not positive definite, or not finite")]
    #[non_exhaustive]
    NotPositiveDefinite {
        /// The op that was given it.
        op: &'static str,
        /// The coordinates of the first such matrix, along all axes but the last two.
        index: Vec<usize>,
    },

    /// A matrix has no eigenvalues or singular values, since it has an element that is NaN or infinite.
    #[error("{op}: the matrix at {index:?} of the batch is not finite")]
    #[non_exhaustive]
    NotFinite {
        /// The op that was given it.
        op: &'static str,
        /// The coordinates of the first such matrix, along all axes but the last two.
        index: Vec<usize>,
    },

    /// The QR algorithm reached its limit of iterations. No matrix is known on which it does.
    #[error("{op}: the iteration did not converge for the matrix at {index:?} of the batch")]
    #[non_exhaustive]
    NoConvergence {
        /// The op that was given it.
        op: &'static str,
        /// The coordinates of the first such matrix, along all axes but the last two.
        index: Vec<usize>,
    },

    /// Burn was given a maximum or minimum, which for complex values needs an order.
    #[error(
        "complex values have no natural order; use `Update::Max(order)` or `Update::Min(order)`"
    )]
    OrderNeeded,

    /// Host values were asked for with parts of another type than they have.
    #[error("the parts are {}, not {}; `ComplexData::to_vec` converts them", found.name(), wanted.name())]
    #[non_exhaustive]
    OtherPrecision {
        /// The type of the parts.
        found: DType,
        /// The type that was asked for.
        wanted: DType,
    },

    /// A file could not be read or written, or does not hold what was asked of it.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        cause: String,
    },

    /// An op would read from the device inside Burn's `capture`.
    #[error("{op}: it reads from the device, which `capture` cannot record; {remedy}")]
    #[non_exhaustive]
    Capturing {
        /// The op.
        op: &'static str,
        /// What to do instead.
        remedy: &'static str,
    },

    /// A blocking read, or a `try_` form, was called for WebGPU in a browser.
    ///
    /// A plain op that only checks its input, such as `gather`, does not fail so. Its check is deferred: the
    /// next async read of a complex tensor returns its error, and the browser's console shows it.
    #[error("{op}: it waits for the device, which a browser cannot do; await its `_async` form")]
    #[non_exhaustive]
    CannotWait {
        /// The op.
        op: &'static str,
    },

    /// The device failed to compute a tensor or to return it.
    #[error("{op}: reading from the device failed: {cause}")]
    #[non_exhaustive]
    Read {
        /// The op that read.
        op: &'static str,
        /// What Burn reported.
        cause: String,
    },
}

impl Error {
    /// Without a backend's feature its variant of Burn's device has no name here, but it prints.
    pub(crate) fn unsupported_backend(device: String) -> Self {
        let features = [
            ("Cube(Cuda", "cuda"),
            ("Cube(Cpu", "cpu"),
            ("Cube(Wgpu", "wgpu"),
            ("Cube(Metal", "metal"),
            ("Flex", "flex"),
            ("Remote", "remote"),
        ];
        let feature = features.into_iter().find(|(start, _)| device.starts_with(start));
        Self::UnsupportedBackend { device, feature: feature.map(|(_, feature)| feature) }
    }
}

/// The constructors of the variants that `burn-argand` itself raises, which its users do not get.
#[expect(missing_docs, reason = "each is named after its variant")]
pub mod raise {
    use super::*;

    pub fn index_out_of_range(op: &'static str, index: i128, dim: usize, bound: usize) -> Error {
        Error::IndexOutOfRange { op, index, dim, bound }
    }

    pub fn window_not_invertible(op: &'static str, sample: usize, hop: usize) -> Error {
        Error::WindowNotInvertible { op, sample, hop }
    }

    pub fn point_not_finite(op: &'static str, index: usize) -> Error {
        Error::PointNotFinite { op, index }
    }

    pub fn tolerance_too_fine(
        op: &'static str,
        tolerance: f64,
        precision: DType,
        remedy: &'static str,
    ) -> Error {
        Error::ToleranceTooFine { op, tolerance: format!("{tolerance:e}"), precision, remedy }
    }

    pub fn singular(op: &'static str, index: Vec<usize>) -> Error {
        Error::Singular { op, index }
    }

    pub fn not_positive_definite(op: &'static str, index: Vec<usize>) -> Error {
        Error::NotPositiveDefinite { op, index }
    }

    pub fn not_finite(op: &'static str, index: Vec<usize>) -> Error {
        Error::NotFinite { op, index }
    }

    pub fn no_convergence(op: &'static str, index: Vec<usize>) -> Error {
        Error::NoConvergence { op, index }
    }

    pub fn other_precision(found: DType, wanted: DType) -> Error {
        Error::OtherPrecision { found, wanted }
    }

    pub fn file(path: &Path, cause: impl ToString) -> Error {
        Error::File { path: path.to_owned(), cause: cause.to_string() }
    }

    pub fn capturing(op: &'static str, remedy: &'static str) -> Error {
        Error::Capturing { op, remedy }
    }

    pub fn cannot_wait(op: &'static str) -> Error {
        Error::CannotWait { op }
    }

    pub fn read(op: &'static str, cause: impl ToString) -> Error {
        Error::Read { op, cause: cause.to_string() }
    }
}
