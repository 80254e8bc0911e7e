//! A running moment that several workers update.
//!
//! As in Burn's `RunningState`, the value is the mean of one update from each thread. Unlike there, a
//! record has the updates that are still to be averaged, and the mean is made by this crate's kernels.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use burn::module::{
    Content, Devices, Module, ModuleDisplay, ModuleDisplayDefault, ModuleMapper, ModuleVisitor,
    Param, ParamId,
};
use burn::tensor::{Device, Tensor};
use burn_core as burn;

use crate::ComplexTensor;

/// Clones share it. The last axis of its storage has an even length.
#[derive(Clone, Debug)]
pub(super) struct RunningMoment<const D: usize> {
    id: ParamId,
    /// Nothing is computed under its lock: a thread that waits for rayon may run a job that wants it.
    round: Arc<Mutex<Round<D>>>,
}

#[derive(Clone, Debug)]
struct Round<const D: usize> {
    /// What each update started from.
    start: ComplexTensor<D>,
    updates: Vec<(ThreadId, ComplexTensor<D>)>,
}

impl<const D: usize> Round<D> {
    fn new(start: Tensor<D>) -> Self {
        Self { start: ComplexTensor::from_interleaved(start), updates: Vec::new() }
    }

    /// The mean of the updates, if there are any.
    fn value(&self) -> ComplexTensor<D> {
        let (device, count) = (self.start.device(), self.updates.len());
        let terms =
            self.updates.iter().map(|(_, update)| update.clone().to_device(&device) / count);
        terms.reduce(|sum, term| sum + term).unwrap_or_else(|| self.start.clone())
    }
}

impl<const D: usize> RunningMoment<D> {
    pub(super) fn new(value: Tensor<D>) -> Self {
        Self::with_id(ParamId::new(), value)
    }

    pub(super) fn value(&self) -> Tensor<D> {
        let round = self.round().clone();
        round.value().into_interleaved()
    }

    /// Moves this `share` of the way to `target`. A thread's second update starts the next round.
    pub(super) fn update(&self, target: ComplexTensor<D>, share: f64) {
        let thread = thread::current().id();
        let start = loop {
            let round = self.round().clone();
            if round.updates.iter().all(|(other, _)| *other != thread) {
                break round.start;
            }
            let (next, mut current) = (round.value().into_interleaved(), self.round());
            // Another thread may have added an update, or started the next round, meanwhile.
            if current.updates.iter().map(|(id, _)| id).eq(round.updates.iter().map(|(id, _)| id)) {
                *current = Round::new(next);
            }
        };
        let target = target.without_autodiff().to_device(&start.device()).cast(start.dtype());
        let update = (start * (1.0 - share) + target * share).eval();
        self.round().updates.push((thread, update));
    }

    fn with_id(id: ParamId, value: Tensor<D>) -> Self {
        Self { id, round: Arc::new(Mutex::new(Round::new(value))) }
    }

    fn round(&self) -> MutexGuard<'_, Round<D>> {
        self.round.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn param(&self) -> Param<Tensor<D>> {
        Param::initialized(self.id, self.value())
    }
}

impl<const D: usize> Module for RunningMoment<D> {
    fn visit<V: ModuleVisitor>(&self, visitor: &mut V) {
        visitor.visit_float(&self.param());
    }

    fn map<M: ModuleMapper>(self, mapper: &mut M) -> Self {
        let (_, value, _) = mapper.map_float(self.param()).consume();
        *self.round() = Round::new(value.set_require_grad(false));
        self
    }

    fn to_device(self, device: &Device) -> Self {
        let mut round = self.round();
        round.start = round.start.clone().to_device(device);
        drop(round);
        self
    }

    fn fork(self, device: &Device) -> Self {
        self.to_device(device)
    }

    fn collect_devices(&self, devices: Devices) -> Devices {
        self.round().start.collect_devices(devices)
    }

    fn materialize(self) -> Self {
        self
    }

    fn valid(&self) -> Self {
        Self::with_id(self.id, self.value().without_autodiff())
    }

    fn train(self) -> Self {
        Self::with_id(self.id, self.value().autodiff())
    }
}

impl<const D: usize> ModuleDisplayDefault for RunningMoment<D> {
    fn content(&self, content: Content) -> Option<Content> {
        content.add_formatted(&"RunningState".to_owned()).optional()
    }
}

impl<const D: usize> ModuleDisplay for RunningMoment<D> {}
