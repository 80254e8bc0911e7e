//! The rules of each runtime. The first rule that fits is used.

use burn_core::tensor::FloatDType::{self, BF16, F16, F32, F64};

use super::{Primitive, Primitive::*, Runtime, Strategy, Strategy::*};

pub(super) const PRECISIONS: &[FloatDType] = &[F16, BF16, F32, F64];

const ELEMENTWISE: &[Primitive] = &[Map, Gather];
const SCATTERS: &[Primitive] = &[Assign, Add, Mul, MaxMin];

/// Past this many updates to a slot, a GPU's CAS loops spend their time failing: 65,536 into one
/// slot take hundreds of milliseconds.
const CROWDED: usize = 256;

/// A strategy for some primitives. It gives a row for each precision in which the device can do
/// it safely.
pub(super) struct Rule {
    pub(super) primitives: &'static [Primitive],
    pub(super) precisions: &'static [FloatDType],
    /// The most updates to a slot, on average, for which the rule is chosen.
    pub(super) max_load: Option<usize>,
    pub(super) strategy: Strategy,
}

const fn rule(primitives: &'static [Primitive], strategy: Strategy) -> Rule {
    Rule { primitives, precisions: PRECISIONS, max_load: None, strategy }
}

/// CUDA, and SPIR-V through wgpu.
const GPU: &[Rule] = &[
    rule(ELEMENTWISE, Vectors),
    rule(&[Add], AtomicParts),
    rule(&[Assign], AtomicWord),
    Rule { max_load: Some(CROWDED), ..rule(&[Add, Mul, MaxMin], AtomicWord) },
    rule(SCATTERS, SortedSegments),
];

/// WGSL has no CAS that can be relied on; see [`super::Atomics`].
const WGSL: &[Rule] =
    &[rule(ELEMENTWISE, Vectors), rule(&[Add], AtomicParts), rule(SCATTERS, SortedSegments)];

/// A CPU's float atomic is itself a CAS loop, so one CAS for both parts comes first.
const CPU: &[Rule] = &[
    rule(ELEMENTWISE, Chunks),
    rule(SCATTERS, AtomicWord),
    Rule { precisions: &[F64], ..rule(&[Add], AtomicParts) },
    rule(SCATTERS, SortedSegments),
];

const FLEX: &[Rule] = &[rule(ELEMENTWISE, HostLoop), rule(SCATTERS, HostLoop)];

pub(super) fn rules(runtime: Runtime) -> &'static [Rule] {
    match runtime {
        Runtime::Cuda | Runtime::Spirv | Runtime::OtherGpu => GPU,
        Runtime::Wgsl => WGSL,
        Runtime::Cpu => CPU,
        Runtime::Flex => FLEX,
    }
}
