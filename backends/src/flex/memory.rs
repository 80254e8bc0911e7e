//! The host's memory. Rust aborts the process if an allocation fails, so results are allocated here.

use bytemuck::Zeroable;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The most that one allocation can get: memory and swap, within the limits set on this process.
pub(crate) fn max_bytes() -> usize {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::everything());
    let system = System::new_with_specifics(memory);
    let total = system.cgroup_limits().map_or(system.total_memory(), |group| group.total_memory);
    // A system that is not known reports none.
    let machine = if total == 0 { u64::MAX } else { total + system.total_swap() };
    machine.min(address_space()).min(isize::MAX as u64) as usize
}

/// What `ulimit -v` allows.
fn address_space() -> u64 {
    #[cfg(target_os = "linux")]
    {
        let mut limit = libc::rlimit64 { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the call only fills in the struct that it is given.
        if unsafe { libc::getrlimit64(libc::RLIMIT_AS, &raw mut limit) } == 0 {
            return limit.rlim_cur;
        }
    }
    u64::MAX
}

pub(super) fn zeros<E: Zeroable>(len: usize) -> Vec<E> {
    bytemuck::try_zeroed_vec(len).unwrap_or_else(|()| out_of_memory::<E>(len))
}

/// An empty vector with room for `len` numbers. Linux is asked to back a large one with huge pages,
/// as NumPy does, since faulting it in a small page at a time takes longer than an FFT.
pub(super) fn room<E>(len: usize) -> Vec<E> {
    let mut room = Vec::<E>::new();
    room.try_reserve_exact(len).unwrap_or_else(|_| out_of_memory::<E>(len));
    #[cfg(target_os = "linux")]
    {
        const HUGE: usize = 2 << 20;
        let (start, bytes) = (room.as_ptr().cast::<u8>(), len * size_of::<E>());
        if bytes >= 2 * HUGE {
            let skipped = start.align_offset(HUGE);
            let first = start.wrapping_add(skipped).cast_mut().cast();
            // SAFETY: the pages lie within the allocation, and this advice changes no contents.
            unsafe { libc::madvise(first, (bytes - skipped) / HUGE * HUGE, libc::MADV_HUGEPAGE) };
        }
    }
    room
}

fn out_of_memory<E>(len: usize) -> ! {
    let (bytes, limit) = (len.saturating_mul(size_of::<E>()), max_bytes());
    panic!("Flex is out of memory: {bytes} more bytes do not fit its limit of {limit} bytes")
}
