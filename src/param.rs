//! Complex tensors in Burn modules.

use burn::module::{
    Content, Devices, Module, ModuleDisplay, ModuleDisplayDefault, ModuleMapper, ModuleVisitor,
    Param, ParamId,
};
use burn::tensor::{Device, Tensor};
use burn_core as burn;

use crate::ComplexTensor;

/// A trainable complex tensor, for use in `#[derive(Module)]`.
///
/// It is a real parameter with the parts interleaved, so Burn's optimizers and records treat each
/// part as a weight of its own, as PyTorch's do.
#[derive(Module, Debug)]
pub struct ComplexParam<const D: usize> {
    interleaved: Param<Tensor<D>>,
}

impl<const D: usize> ComplexParam<D> {
    /// A parameter that starts at `value`.
    pub fn from_tensor(value: ComplexTensor<D>) -> Self {
        Self { interleaved: Param::from_tensor(value.detach().into_interleaved()) }
    }

    /// The current value.
    pub fn val(&self) -> ComplexTensor<D> {
        ComplexTensor::from_interleaved(self.interleaved.val())
    }

    /// The length of each axis, in complex elements.
    pub fn dims(&self) -> [usize; D] {
        let mut dims = self.interleaved.dims();
        dims[D - 1] /= 2;
        dims
    }

    /// The key of its gradient and of its optimizer state.
    pub fn id(&self) -> ParamId {
        self.interleaved.id
    }
}

/// A constant of the module, as a `Tensor` is: moved with it, but neither trained nor saved.
impl<const D: usize> Module for ComplexTensor<D> {
    fn visit<V: ModuleVisitor>(&self, _: &mut V) {}

    fn map<M: ModuleMapper>(self, _: &mut M) -> Self {
        self
    }

    fn to_device(self, device: &Device) -> Self {
        self.to_device(device)
    }

    fn fork(self, device: &Device) -> Self {
        self.to_device(device)
    }

    fn collect_devices(&self, mut devices: Devices) -> Devices {
        let device = self.device();
        if !devices.contains(&device) {
            devices.push(device);
        }
        devices
    }

    fn materialize(self) -> Self {
        self
    }

    fn valid(&self) -> Self {
        self.clone().without_autodiff()
    }

    fn train(self) -> Self {
        self.autodiff()
    }
}

impl<const D: usize> ModuleDisplayDefault for ComplexTensor<D> {
    fn content(&self, content: Content) -> Option<Content> {
        let text = format!("ComplexTensor {{rank: {D}, shape: {:?}}}", self.dims());
        content.add_single(&text).optional()
    }
}

impl<const D: usize> ModuleDisplay for ComplexTensor<D> {}
