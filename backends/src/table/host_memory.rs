//! How much memory the host has.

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
