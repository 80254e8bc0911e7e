//! Plane-aggregated atomics, which CUDA calls warp-aggregated.
//!
//! Every unit of the plane must make each call, and a plane has at most 32 units.

use cubecl::prelude::*;

use crate::kernels::launch::ballot;
use crate::scalar::combiner::combine;
use crate::{Combiner, Complex, Real};

/// Fewer updates of one slot are quicker without aggregation.
const MIN_PEERS: u32 = 3;

/// The search for collisions ends after this many slots that had too few.
const MAX_MISSES: u32 = 2;

/// An update of the slot at `offset`, if it is active.
#[derive(CubeType, CubeTypeMut, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub(super) struct SlotUpdate<F: Real> {
    pub(super) offset: usize,
    pub(super) value: Complex<F>,
    pub(super) is_active: bool,
}

#[cube]
impl<F: Real> SlotUpdate<F> {
    pub(super) fn new(offset: usize, value: Complex<F>, is_active: bool) -> SlotUpdate<F> {
        SlotUpdate::<F> { offset, value, is_active }
    }

    /// Aggregates the updates of each contended slot in the first unit that has one.
    pub(super) fn aggregated(
        self,
        #[comptime] update: Combiner,
        #[comptime] size: u32,
    ) -> SlotUpdate<F> {
        let own_bit = 1u32 << UNIT_POS_PLANE;
        let mut own = self;
        let mut unseen = ballot(self.is_active);
        let mut misses = 0u32;
        while (unseen != 0) & (misses < MAX_MISSES) {
            let leader = (unseen ^ (unseen - 1)).count_ones() - 1;
            let peers = unseen & ballot(self.offset == plane_shuffle(self.offset, leader));
            if peers.count_ones() >= MIN_PEERS {
                let total = total_of::<F>(self.value, peers, update, size);
                own.value = Complex::<F>::choose(UNIT_POS_PLANE == leader, total, own.value);
                own.is_active &= (UNIT_POS_PLANE == leader) | (peers & own_bit == 0);
            } else {
                misses += 1;
            }
            unseen ^= peers;
        }
        own
    }

    /// Adds it to interleaved `parts`. Two neighbouring units add the two parts of one value, which
    /// coalesce.
    pub(super) fn add_in_pairs(self, parts: &[Atomic<F>]) {
        let side = UNIT_POS_PLANE & 1;
        let is_even = side == 0;
        let is_other_active = (ballot(self.is_active) >> (UNIT_POS_PLANE ^ 1)) & 1 == 1;
        let other_offset = plane_shuffle_xor(self.offset, 1);
        let other_part = plane_shuffle_xor(select(is_even, self.value.im, self.value.re), 1);
        let own_part = select(is_even, self.value.re, self.value.im);
        #[unroll]
        for owner in 0..2u32 {
            let is_own = side == owner;
            if (is_own & self.is_active) | (!is_own & is_other_active) {
                let offset = select(is_own, self.offset, other_offset) + side as usize;
                parts[offset].fetch_add(select(is_own, own_part, other_part));
            }
        }
    }
}

/// The combined `value` of the units in `peers`.
#[cube]
fn total_of<F: Real>(
    value: Complex<F>,
    peers: u32,
    #[comptime] update: Combiner,
    #[comptime] size: u32,
) -> Complex<F> {
    let mut total = value;
    let mut width = 1u32;
    while width < size {
        // Each unit holds the total of its own group of this width, if that has a peer.
        let group = UNIT_POS_PLANE & !(width - 1);
        let members = (1u32 << width) - 1;
        let has_own = (peers >> group) & members != 0;
        let has_other = (peers >> (group ^ width)) & members != 0;
        let other = Complex::<F>::new(
            plane_shuffle_xor(total.re, width),
            plane_shuffle_xor(total.im, width),
        );
        let both = Complex::<F>::choose(has_own, combine::<F>(total, other, update), other);
        total = Complex::<F>::choose(has_other, both, total);
        width *= 2;
    }
    total
}
