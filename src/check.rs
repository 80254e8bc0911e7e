//! The checks behind the panics on misuse. Each message starts with the op's name.

use argand_backends::Error;
use argand_backends::table::DispatchTable;
use burn_core::tensor::{AsIndex, DType, Device, FloatDType};

/// Where a tensor lives and in what precision, both known to be supported.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    pub(crate) device: Device,
    pub(crate) precision: FloatDType,
    pub(crate) table: &'static DispatchTable,
}

impl Placement {
    pub(crate) fn new(op: &'static str, device: Device, dtype: DType) -> Result<Self, Error> {
        let table = DispatchTable::of(&device)?;
        Ok(Self { precision: table.precision(op, dtype)?, device, table })
    }

    pub(crate) fn dtype(&self) -> DType {
        self.precision.into()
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
pub(crate) fn broadcast(op: &str, a: &[usize], b: &[usize]) -> Vec<usize> {
    let mut shape = a.to_vec();
    for (axis, (len, &other)) in shape.iter_mut().zip(b).enumerate() {
        if *len == 1 {
            *len = other;
        }
        assert!(
            other == *len || other == 1,
            "{op}: the shapes {a:?} and {b:?} do not broadcast along axis {axis}"
        );
    }
    shape
}

/// An axis of a tensor of `rank`, counted from the end if negative.
#[track_caller]
pub(crate) fn axis(op: &str, dim: impl AsIndex, rank: usize) -> usize {
    match dim.try_dim_index(rank) {
        Ok(axis) => axis,
        Err(_) => panic!("{op}: axis {dim:?} is out of range for rank {rank}"),
    }
}

/// The panicking form of a fallible op.
#[track_caller]
pub(crate) fn or_panic<T>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
