//! The host's memory. Rust aborts the process if an allocation fails, so results are allocated here.

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};

use burn_std::{AccessError, AccessPolicy, AllocationController, AllocationProperty, Bytes};
use bytemuck::Pod;

use super::pool::{Allocation, Word, on_huge_pages, release_idle};
use crate::table::host_memory::max_bytes;

/// A buffer starts at a cache line, so that no vector straddles two.
pub(super) const CACHE_LINE: usize = 64;

/// Numbers from the pool.
pub(super) struct Buffer<E> {
    allocation: Allocation,
    /// In bytes.
    start: usize,
    len: usize,
    numbers: PhantomData<E>,
}

impl<E: Pod> Buffer<E> {
    /// `len` numbers, which may hold what an earlier buffer did.
    pub(super) fn new(len: usize) -> Self {
        let words =
            len.saturating_mul(size_of::<E>()).saturating_add(CACHE_LINE) / size_of::<Word>();
        let allocation = Allocation::new(words).unwrap_or_else(|| out_of_memory::<E>(len));
        let start = allocation.words().as_ptr().addr().wrapping_neg() % CACHE_LINE;
        Self { allocation, start, len, numbers: PhantomData }
    }

    pub(super) fn zeros(len: usize) -> Self {
        let mut buffer = Self::new(len);
        buffer.fill(E::zeroed());
        buffer
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub(super) fn into_bytes(self) -> Bytes {
        let (len, Self { allocation, start, .. }) = (self.len * size_of::<E>(), self);
        let bytes = Buffer::<u8> { allocation, start, len, numbers: PhantomData };
        // SAFETY: the controller shows `len` bytes, and an allocation's are all initialised.
        unsafe { Bytes::from_controller(Box::new(bytes), len) }
    }
}

impl<E: Pod> Deref for Buffer<E> {
    type Target = [E];

    #[inline]
    fn deref(&self) -> &[E] {
        let bytes: &[u8] = bytemuck::cast_slice(self.allocation.words());
        bytemuck::cast_slice(&bytes[self.start..][..self.len * size_of::<E>()])
    }
}

impl<E: Pod> DerefMut for Buffer<E> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [E] {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(self.allocation.words_mut());
        bytemuck::cast_slice_mut(&mut bytes[self.start..][..self.len * size_of::<E>()])
    }
}

impl AllocationController for Buffer<u8> {
    fn alloc_align(&self) -> usize {
        align_of::<Word>()
    }

    fn property(&self) -> AllocationProperty {
        AllocationProperty::Native
    }

    fn memory(&self, _: AccessPolicy) -> Result<&[MaybeUninit<u8>], AccessError> {
        // SAFETY: `MaybeUninit<u8>` has the layout of `u8`.
        Ok(unsafe { core::slice::from_raw_parts(self.as_ptr().cast(), self.len) })
    }

    unsafe fn memory_mut(
        &mut self,
        _: AccessPolicy,
    ) -> Result<&mut [MaybeUninit<u8>], AccessError> {
        // SAFETY: as above, and the trait forbids the caller to write uninitialised bytes.
        Ok(unsafe { core::slice::from_raw_parts_mut(self.as_mut_ptr().cast(), self.len) })
    }
}

/// An empty vector with room for `len` items, for what cannot be a [`Buffer`].
pub(super) fn with_capacity<E>(len: usize) -> Vec<E> {
    let mut vector = Vec::<E>::new();
    if vector.try_reserve_exact(len).is_err() {
        release_idle();
        vector.try_reserve_exact(len).unwrap_or_else(|_| out_of_memory::<E>(len));
    }
    on_huge_pages(vector)
}

fn out_of_memory<E>(len: usize) -> ! {
    let (bytes, limit) = (len.saturating_mul(size_of::<E>()), max_bytes());
    panic!("Flex is out of memory: {bytes} more bytes do not fit its limit of {limit} bytes")
}
