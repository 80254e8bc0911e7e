//! The primitives that only view or move elements, as far as CubeCL and Flex have them in common.

use core::ops::Range;

use argand_ops::Window;

use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, TensorMetadata};
use burn_core::tensor::Slice;

use super::compose::shown;
use super::execute::Execute;
use super::tensors::first;
use crate::call::MapSpec;
use crate::{ComplexOps, FramesSpec, SplitSpec, element_shape};

impl<B: ComplexOps> Execute<B> for SplitSpec {
    fn execute(self, inputs: Vec<FloatTensor<B>>) -> Vec<FloatTensor<B>> {
        let [tensor] = first(inputs);
        let windows = self.windows(&tensor.shape()).into_iter();
        windows.map(|window| shown::<B>(tensor.clone(), window, self.kind)).collect()
    }
}

impl<B: ComplexOps> Execute<B> for FramesSpec {
    fn execute(self, mut inputs: Vec<FloatTensor<B>>) -> Vec<FloatTensor<B>> {
        vec![B::float_unfold(inputs.remove(0), 1, self.size, self.hop)]
    }
}

/// A map that only copies a slice or a permutation of its input, as a view that shares its storage.
pub(crate) struct Alias {
    /// Of the stored numbers, unless it shows them all.
    ranges: Option<Vec<Range<usize>>>,
    axes: Vec<usize>,
}

impl Alias {
    /// `None` if Burn's views cannot show it. They cannot turn or step along the axis of the parts.
    pub(crate) fn of(spec: &MapSpec, input: &impl TensorMetadata) -> Option<Self> {
        let kind = spec.program.copied().filter(|_| input.dtype() == spec.dtype)?;
        let shape = element_shape(&input.shape(), kind);
        let window = spec.windows[0].clone().unwrap_or_else(|| Window::whole(&shape));
        let ((mut ranges, axes), last) = (window.as_block()?, shape.len() - 1);
        let is_whole = ranges.iter().map(ExactSizeIterator::len).eq(shape);
        ranges[last] = kind.parts() * ranges[last].start..kind.parts() * ranges[last].end;
        let ranges = (!is_whole).then_some(ranges);
        (window.shape() == spec.shape && axes[last] == last).then_some(Self { ranges, axes })
    }

    /// How many numbers of an input with this layout lie before it, and after it.
    #[cfg(feature = "cube")]
    pub(crate) fn margins(&self, shape: &[usize], strides: &[usize]) -> [usize; 2] {
        let axes = self.ranges.iter().flatten().zip(shape).zip(strides);
        axes.fold([0; 2], |[before, after], ((range, len), stride)| {
            [before + range.start * stride, after + (len - range.end) * stride]
        })
    }

    pub(crate) fn apply<B: Backend>(self, mut tensor: FloatTensor<B>) -> FloatTensor<B> {
        if let Some(ranges) = self.ranges {
            tensor =
                B::float_slice(tensor, &ranges.into_iter().map(Slice::from).collect::<Vec<_>>());
        }
        if self.axes.is_sorted() { tensor } else { B::float_permute(tensor, &self.axes) }
    }
}
