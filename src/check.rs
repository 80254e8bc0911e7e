//! The checks behind the panics on misuse. Each message starts with the op's name.

use argand_backends::table::{MAX_RANK, Table};
use argand_backends::{Error, raise};
pub(crate) use argand_backends::{MAX_ELEMENTS, is_countable};
use argand_ops::expr::Kind;
use argand_ops::layout::Dims;
use burn_core::tensor::{AsIndex, DType, Device, FloatDType};

/// Where a tensor lives and in what precision, both known to be supported.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    pub(crate) device: Device,
    pub(crate) precision: FloatDType,
    pub(crate) table: &'static Table,
}

impl Placement {
    pub(crate) fn new(op: &'static str, device: Device, dtype: DType) -> Result<Self, Error> {
        let table = Table::of(&device)?;
        Ok(Self { precision: table.precision(op, dtype)?, device, table })
    }

    pub(crate) fn dtype(&self) -> DType {
        self.precision.into()
    }

    /// Refuses elements that one buffer of the device cannot hold.
    pub(crate) fn holds(&self, op: &'static str, shape: &[usize], kind: Kind) -> Result<(), Error> {
        self.table.check_size(op, shape, kind.parts() * self.dtype().size())
    }

    /// The placement of a result, which has autodiff if either operand has.
    #[track_caller]
    pub(crate) fn joined<'a>(&'a self, op: &str, other: &'a Self) -> &'a Self {
        same_device(op, &self.device, &other.device);
        assert!(
            self.precision == other.precision,
            "{op}: the precisions {} and {} differ; cast one of the tensors",
            self.dtype().name(),
            other.dtype().name(),
        );
        if other.device.is_autodiff() { other } else { self }
    }
}

#[track_caller]
pub(crate) fn same_device(op: &str, a: &Device, b: &Device) {
    assert!(a == b, "{op}: the devices {a:?} and {b:?} differ; move one tensor with `to_device`");
}

/// The shape that both broadcast to.
#[track_caller]
pub(crate) fn broadcast(op: &str, a: &[usize], b: &[usize]) -> Dims {
    let mut shape = Dims::from_slice(a);
    for (axis, (len, &other)) in shape.iter_mut().zip(b).enumerate() {
        if *len == 1 {
            *len = other;
        }
        assert!(
            other == *len || other == 1,
            "{op}: the shapes {a:?} and {b:?} do not broadcast along axis {axis}"
        );
    }
    limits(op, &shape);
    shape
}

/// The limits that hold on every device.
#[track_caller]
pub(crate) fn limits(op: &str, shape: &[usize]) {
    let rank = shape.len();
    assert!((1..=MAX_RANK).contains(&rank), "{op}: a tensor has 1 to {MAX_RANK} axes, not {rank}");
    assert!(
        is_countable(shape.iter().map(|&len| len as u64)),
        "{op}: the shape {shape:?} is past the limit of {MAX_ELEMENTS} elements"
    );
}

/// The rank that the caller `asked` for must be that of the result.
#[track_caller]
pub(crate) fn rank(op: &str, result: &[usize], asked: usize) {
    limits(op, result);
    let rank = result.len();
    assert!(
        rank == asked,
        "{op}: the result has the shape {result:?}, of rank {rank}, not {asked}"
    );
}

/// For an op on the last two axes.
#[track_caller]
pub(crate) fn matrices(op: &str, shape: &[usize]) -> [usize; 2] {
    match shape {
        &[.., rows, columns] => [rows, columns],
        _ => panic!("{op}: the shape {shape:?} has fewer than two axes"),
    }
}

/// An axis of a tensor of `rank`, counted from the end if negative.
#[track_caller]
pub(crate) fn axis(op: &str, dim: impl AsIndex, rank: usize) -> usize {
    match dim.try_dim_index(rank) {
        Ok(axis) => axis,
        Err(_) => panic!("{op}: axis {dim:?} is out of range for rank {rank}"),
    }
}

/// Distinct axes, in the order given.
#[track_caller]
pub(crate) fn axes(op: &str, dims: &[impl AsIndex], rank: usize) -> Vec<usize> {
    let mut axes = Vec::new();
    for &dim in dims {
        let axis = axis(op, dim, rank);
        assert!(!axes.contains(&axis), "{op}: {dims:?} names axis {axis} twice");
        axes.push(axis);
    }
    axes
}

/// The panicking form of a fallible op.
#[track_caller]
pub(crate) fn or_panic<T>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

/// An op that reads from the device asks this first, since the read would panic inside Burn's `capture`.
pub(crate) fn outside_capture(
    op: &'static str,
    table: &Table,
    remedy: &'static str,
) -> Result<(), Error> {
    if table.is_capturing() { Err(raise::capturing(op, remedy)) } else { Ok(()) }
}
