//! Parts of a tensor, and tensors made of parts, on any backend.
//!
//! None of this goes through Burn's fusion as Burn's own slices, reshapes or `cat`. It would fuse those
//! with a neighbouring op on an empty tensor, and then run neither.

use argand_ops::Window;
use argand_ops::expr::{Kind, Program};
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Backend, TensorMetadata};
use burn_core::tensor::Slice;

use crate::{AxisSpec, ComplexOps, MapSpec, Tensors, element_shape};

/// The elements that `window` shows.
pub(crate) fn shown<B: ComplexOps>(
    tensor: FloatTensor<B>,
    window: Window,
    kind: Kind,
) -> FloatTensor<B> {
    let copy = MapSpec::through(window, kind, tensor.dtype());
    B::complex_map(Tensors::floats([tensor]), copy).into_single()
}

/// [`ComplexOps::complex_split`], a piece at a time.
pub(crate) fn split<B: ComplexOps>(
    tensor: FloatTensor<B>,
    sizes: &[usize],
    along: AxisSpec,
) -> Tensors<B> {
    let windows = along.windows(element_shape(&tensor.shape(), along.kind), sizes);
    Tensors::floats(windows.map(|window| shown::<B>(tensor.clone(), window, along.kind)))
}

/// Writes the `pieces` one after another into `whole`, which they fill.
#[cfg(any(feature = "cube", feature = "flex"))]
pub(crate) fn joined<B: ComplexOps>(
    whole: FloatTensor<B>,
    pieces: Vec<FloatTensor<B>>,
    along: AxisSpec,
) -> FloatTensor<B> {
    let (kind, sizes) = (along.kind, along.sizes(&pieces));
    let windows = along.windows(element_shape(&whole.shape(), kind), &sizes);
    pieces.into_iter().zip(windows).fold(whole, |whole, (piece, window)| {
        B::complex_assign(whole, piece, crate::AssignSpec { window, kind })
    })
}

/// A map that only copies a slice or a permutation of its input, as a view that shares its storage.
pub(crate) struct Alias {
    slices: Option<Vec<Slice>>,
    axes: Vec<usize>,
}

#[cfg_attr(not(any(feature = "cube", feature = "flex")), allow(dead_code))]
impl Alias {
    /// `None` if Burn's views cannot show it. They cannot turn or step along the axis of the parts.
    pub(crate) fn of(spec: &MapSpec, input: &impl TensorMetadata) -> Option<Self> {
        let kind = spec.program.input_kinds()[0];
        let is_copy = spec.program.cost() == 0 && *spec.program == Program::copy(kind);
        if !is_copy || input.dtype() != spec.dtype || spec.shape.contains(&0) {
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
