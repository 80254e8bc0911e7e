//! Laying a tensor among zeros, which pads, dilates and crops it at once.

use argand_ops::Window;
use argand_ops::expr::Kind::Complex;
use burn_core::backend::TensorMetadata;
use burn_core::backend::tensor::FloatTensor;

use crate::extension::{apply, shown, zeros};
use crate::{AssignSpec, ComplexOps, element_shape};

/// Element `i` of an axis goes to `offset + i * step`, if that is from zero up to `len`.
#[derive(Clone, Copy)]
pub(super) struct Embedding {
    pub(super) offset: isize,
    pub(super) step: usize,
    pub(super) len: usize,
}

/// Embeds each axis after the first two. If that would only drop last elements, they stay.
pub(super) fn embedded<B: ComplexOps>(
    tensor: FloatTensor<B>,
    axes: impl Iterator<Item = Embedding> + Clone,
) -> FloatTensor<B> {
    let own = element_shape(&tensor.shape(), Complex);
    let axes = (2..).zip(axes);
    if axes.clone().all(|(axis, to)| (to.offset, to.step) == (0, 1) && to.len <= own[axis]) {
        return tensor;
    }
    let shape: Vec<usize> =
        own[..2].iter().copied().chain(axes.clone().map(|(_, to)| to.len)).collect();
    let (mut kept, mut window) = (Window::whole(&own), Window::whole(&shape));
    let all = zeros::<B>(shape, Complex, &tensor);
    for (axis, Embedding { offset, step, len }) in axes {
        let before =
            |place: usize| place.saturating_add_signed(-offset).div_ceil(step).min(own[axis]);
        let inside = before(0)..before(len);
        if inside.is_empty() {
            return all;
        }
        let place = |element: usize| (element * step).wrapping_add_signed(offset);
        window = window.sliced(axis, place(inside.start)..place(inside.end - 1) + 1, step as isize);
        kept = kept.sliced(axis, inside, 1);
    }
    apply::<B>(AssignSpec { window, kind: Complex }, [all, shown::<B>(tensor, kept, Complex)])
}
