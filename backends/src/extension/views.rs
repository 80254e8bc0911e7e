//! The primitives that only view or move elements, as far as CubeCL and Flex have them in common.

use argand_ops::Window;
use argand_ops::expr::Program;
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, TensorMetadata};
use burn_core::tensor::Slice;

use super::compose::{apply, shown};
use super::execute::Execute;
use super::tensors::first;
use crate::call::{CatSpec, MapSpec};
use crate::{AssignSpec, ComplexOps, FramesSpec, SplitSpec, element_shape};

impl<B: ComplexOps> Execute<B> for SplitSpec {
    fn execute(self, inputs: Vec<FloatTensor<B>>) -> Vec<FloatTensor<B>> {
        let ([tensor], kind) = (first(inputs), self.along.kind);
        let windows = self.along.windows(element_shape(&tensor.shape(), kind), &self.sizes);
        windows.map(|window| shown::<B>(tensor.clone(), window, kind)).collect()
    }
}

impl<B: ComplexOps> Execute<B> for FramesSpec {
    fn execute(self, mut inputs: Vec<FloatTensor<B>>) -> Vec<FloatTensor<B>> {
        vec![B::float_unfold(inputs.remove(0), 1, self.size, self.hop)]
    }
}

/// Writes the `pieces` one after another into `whole`, which they fill.
pub(crate) fn joined<B: ComplexOps>(
    whole: FloatTensor<B>,
    pieces: Vec<FloatTensor<B>>,
    along: CatSpec,
) -> FloatTensor<B> {
    let (kind, sizes) = (along.kind, along.sizes(&pieces));
    let windows = along.windows(element_shape(&whole.shape(), kind), &sizes);
    pieces.into_iter().zip(windows).fold(whole, |whole, (piece, window)| {
        apply::<B>(AssignSpec { window, kind }, [whole, piece])
    })
}

/// A map that only copies a slice or a permutation of its input, as a view that shares its storage.
pub(crate) struct Alias {
    slices: Option<Vec<Slice>>,
    axes: Vec<usize>,
}

impl Alias {
    /// `None` if Burn's views cannot show it. They cannot turn or step along the axis of the parts.
    pub(crate) fn of(spec: &MapSpec, input: &impl TensorMetadata) -> Option<Self> {
        let kind = spec.program.input_kinds()[0];
        let is_copy = spec.program.cost() == 0 && *spec.program == Program::copy(kind);
        if !is_copy || input.dtype() != spec.dtype {
            return None;
        }
        let shape = element_shape(&input.shape(), kind);
        let window = spec.windows[0].clone().unwrap_or_else(|| Window::whole(&shape));
        let ((mut ranges, axes), last) = (window.as_block()?, shape.len() - 1);
        let is_whole = ranges.iter().map(ExactSizeIterator::len).eq(shape);
        ranges[last] = kind.parts() * ranges[last].start..kind.parts() * ranges[last].end;
        let slices = (!is_whole).then(|| ranges.into_iter().map(Slice::from).collect());
        (window.shape() == spec.shape && axes[last] == last).then_some(Self { slices, axes })
    }

    /// Whether it leaves some elements out.
    #[cfg(feature = "cube")]
    pub(crate) fn is_slice(&self) -> bool {
        self.slices.is_some()
    }

    pub(crate) fn apply<B: Backend>(self, mut tensor: FloatTensor<B>) -> FloatTensor<B> {
        if let Some(slices) = &self.slices {
            tensor = B::float_slice(tensor, slices);
        }
        if self.axes.is_sorted() { tensor } else { B::float_permute(tensor, &self.axes) }
    }
}
