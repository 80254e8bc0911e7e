//! The host's memory. Rust aborts the process if an allocation fails, so results are allocated here.

use bytemuck::Zeroable;

use crate::table::host_memory::max_bytes;

pub(super) fn zeros<E: Zeroable>(len: usize) -> Vec<E> {
    bytemuck::try_zeroed_vec(len).unwrap_or_else(|()| out_of_memory::<E>(len))
}

/// An empty vector with room for `len` numbers, [on huge pages](on_huge_pages).
pub(super) fn with_capacity<E>(len: usize) -> Vec<E> {
    let mut vector = Vec::<E>::new();
    vector.try_reserve_exact(len).unwrap_or_else(|_| out_of_memory::<E>(len));
    on_huge_pages(vector)
}

/// Asks Linux to back a large vector with huge pages, as NumPy does, since faulting it in a small page
/// at a time takes longer than an FFT.
pub(super) fn on_huge_pages<E>(vector: Vec<E>) -> Vec<E> {
    #[cfg(target_os = "linux")]
    {
        const HUGE: usize = 2 << 20;
        let (start, bytes) = (vector.as_ptr().cast::<u8>(), vector.capacity() * size_of::<E>());
        if bytes >= 2 * HUGE {
            let skipped = start.align_offset(HUGE);
            let first = start.wrapping_add(skipped).cast_mut().cast();
            // SAFETY: the pages lie within the allocation, and this advice changes no contents.
            unsafe { libc::madvise(first, (bytes - skipped) / HUGE * HUGE, libc::MADV_HUGEPAGE) };
        }
    }
    vector
}

fn out_of_memory<E>(len: usize) -> ! {
    let (bytes, limit) = (len.saturating_mul(size_of::<E>()), max_bytes());
    panic!("Flex is out of memory: {bytes} more bytes do not fit its limit of {limit} bytes")
}
