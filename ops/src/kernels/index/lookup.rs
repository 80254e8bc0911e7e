//! Following an index tensor: what gather and scatter have in common.

use cubecl::prelude::*;

use crate::kernels::launch::{Buffer, View, coordinates, offset, sizes, strides};
use crate::layout::{Strides, Walk, dense_strides};

/// Pairs each element of one array with an element of an indexed array: the one at the same
/// coordinates, but along `dim` at the element's index.
#[derive(Clone, Copy)]
pub struct Indexing<'a> {
    /// They broadcast to the first array's shape.
    pub indices: &'a View,
    pub dim: usize,
    /// An `i32` that is set to 1 if an index is out of range.
    pub flag: Option<&'a View>,
}

impl Indexing<'_> {
    /// Plans the walk over `elements`.
    ///
    /// # Panics
    ///
    /// If the shapes differ along another axis than `dim`.
    pub(super) fn lookup(&self, elements: &View, indexed: &View) -> LookupLaunch {
        let strides = elements.strides_over(&elements.shape);
        self.plan(
            (&elements.shape, strides),
            (&indexed.shape, indexed.strides_over(&indexed.shape)),
        )
    }

    /// [`Self::lookup`] for dense complex arrays of these shapes.
    pub(super) fn dense_lookup(&self, shape: &[usize], indexed: &[usize]) -> LookupLaunch {
        self.plan((shape, dense_strides(shape, 2)), (indexed, dense_strides(indexed, 2)))
    }

    fn plan(
        &self,
        (shape, element_strides): (&[usize], Strides),
        (indexed, mut layer_strides): (&[usize], Strides),
    ) -> LookupLaunch {
        assert!((0..shape.len()).all(|axis| axis == self.dim || shape[axis] == indexed[axis]));
        let dim_stride = core::mem::take(&mut layer_strides[self.dim]);
        let index_strides = self.indices.strides_over(shape);
        let walk = Walk::new(shape, &[index_strides, element_strides, layer_strides]);
        LookupLaunch::new(
            self.indices.buffer(),
            self.flag.map(View::buffer).into_iter().collect(),
            sizes(&walk.shape),
            strides(&walk.strides[0]),
            strides(&walk.strides[1]),
            strides(&walk.strides[2]),
            dim_stride as usize,
            indexed[self.dim],
            walk.count(),
        )
    }
}

#[derive(CubeType, CubeLaunch)]
pub(super) struct Lookup {
    indices: Buffer,
    /// At most one.
    flags: Sequence<Buffer>,
    shape: Sequence<usize>,
    index_strides: Sequence<usize>,
    element_strides: Sequence<usize>,
    indexed_strides: Sequence<usize>,
    dim_stride: usize,
    bound: usize,
    pub(super) count: usize,
}

#[derive(CubeType)]
pub(super) struct OffsetPair {
    pub(super) element: usize,
    /// Must not be touched unless `in_range`.
    pub(super) indexed: usize,
    pub(super) in_range: bool,
}

#[cube]
impl Lookup {
    /// The pair at `position`, which must be below the count.
    pub(super) fn pair(&mut self, position: usize) -> OffsetPair {
        let at = coordinates(position, &self.shape);
        let index = self.indices.read_index(offset(&at, &self.index_strides), self.bound);
        #[unroll]
        for own in 0..self.flags.len() {
            // Units that race here all store the same value.
            if index >= self.bound {
                let flag = &mut self.flags[own];
                flag.write_one::<i32>(0usize, 1i32);
            }
        }
        OffsetPair {
            element: offset(&at, &self.element_strides),
            indexed: offset(&at, &self.indexed_strides) + index * self.dim_stride,
            in_range: index < self.bound,
        }
    }
}
