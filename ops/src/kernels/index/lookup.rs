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
        self.guarded_lookup(elements, indexed, None)
    }

    /// [`Self::lookup`] with a [`super::Scatter::guard`].
    pub(super) fn guarded_lookup(
        &self,
        elements: &View,
        indexed: &View,
        guard: Option<(&View, i32)>,
    ) -> LookupLaunch {
        let strides = elements.strides_over(&elements.shape);
        self.plan(
            (&elements.shape, strides),
            (&indexed.shape, indexed.strides_over(&indexed.shape)),
            guard,
        )
    }

    /// [`Self::lookup`] for dense complex arrays of these shapes.
    pub(super) fn dense_lookup(&self, shape: &[usize], indexed: &[usize]) -> LookupLaunch {
        self.plan((shape, dense_strides(shape, 2)), (indexed, dense_strides(indexed, 2)), None)
    }

    fn plan(
        &self,
        (shape, element_strides): (&[usize], Strides),
        (indexed, mut layer_strides): (&[usize], Strides),
        guard: Option<(&View, i32)>,
    ) -> LookupLaunch {
        assert!((0..shape.len()).all(|axis| axis == self.dim || shape[axis] == indexed[axis]));
        let dim_stride = core::mem::take(&mut layer_strides[self.dim]);
        let index_strides = self.indices.strides_over(shape);
        let walk = Walk::new(shape, &[index_strides, element_strides, layer_strides]);
        LookupLaunch::new(
            self.indices.buffer(),
            self.flag.map(View::buffer).into_iter().collect(),
            guard
                .map(|(counts, most)| GuardLaunch::new(counts.buffer(), most))
                .into_iter()
                .collect(),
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
struct Guard {
    counts: Buffer,
    most: i32,
}

#[derive(CubeType, CubeLaunch)]
pub(super) struct Lookup {
    indices: Buffer,
    /// At most one of each.
    flags: Sequence<Buffer>,
    guards: Sequence<Guard>,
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
    /// The index at `position`, which must be below the count.
    pub(super) fn index(&self, position: usize) -> usize {
        let at = coordinates(position, &self.shape);
        self.indices.read_index(offset(&at, &self.index_strides), self.bound)
    }

    /// Sets the flag if `index` is out of range.
    pub(super) fn check(&mut self, index: usize) {
        #[unroll]
        for own in 0..self.flags.len() {
            // Units that race here all store the same value.
            if index >= self.bound {
                let flag = &mut self.flags[own];
                flag.write_one::<i32>(0usize, 1i32);
            }
        }
    }

    /// The pair at `position`, whose index it checks.
    pub(super) fn pair(&mut self, position: usize) -> OffsetPair {
        let (at, index) = (coordinates(position, &self.shape), self.index(position));
        self.check(index);
        let mut in_range = index < self.bound;
        #[unroll]
        for own in 0..self.guards.len() {
            let guard = &self.guards[own];
            let count = guard.counts.read_run::<i32>(1usize, 1usize);
            in_range &= count[0] <= guard.most;
        }
        OffsetPair {
            element: offset(&at, &self.element_strides),
            indexed: offset(&at, &self.indexed_strides) + index * self.dim_stride,
            in_range,
        }
    }
}
