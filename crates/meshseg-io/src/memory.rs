//! Refuses work that cannot fit, where an allocation would abort or the system would kill us.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// A job that needs more memory than this process can still get.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "this needs {} of memory, but only {} is left of {limit}; \
     use fewer frames (--frames), objects (--object) or samples, or a smaller mesh",
    readable(*.needed), readable(*.available)
)]
pub struct NotEnoughMemory {
    /// The bytes asked for.
    pub needed: u64,
    /// The bytes left under the tightest limit.
    pub available: u64,
    limit: &'static str,
}

fn readable(bytes: u64) -> String {
    match bytes as f64 {
        bytes @ ..1e9 => format!("{:.0} MB", bytes / 1e6),
        bytes => format!("{:.1} GB", bytes / 1e9),
    }
}

/// Checks that `bytes` more, on top of what the process holds now, fit in physical memory, the
/// container's limit and the limit on address space. Other processes are not counted.
pub fn check_memory(bytes: u64) -> Result<(), NotEnoughMemory> {
    // Asking the system takes longer than reading a small file.
    const NEGLIGIBLE: u64 = 1 << 22;
    if bytes <= NEGLIGIBLE {
        return Ok(());
    }
    let mut system = System::new();
    system.refresh_memory();
    let (resident, mapped) = own_use(&mut system).unwrap_or_default();
    let limits = [
        ("this machine's memory", Some(system.total_memory()).filter(|&total| total > 0), resident),
        ("the container's limit", system.cgroup_limits().map(|group| group.total_memory), resident),
        ("the limit on address space (ulimit -v)", address_space_limit(), mapped),
    ];
    let tightest = (limits.into_iter())
        .filter_map(|(limit, total, used)| Some((limit, total?.saturating_sub(used))))
        .min_by_key(|&(_, available)| available);
    match tightest {
        Some((limit, available)) if bytes > available => {
            Err(NotEnoughMemory { needed: bytes, available, limit })
        }
        _ => Ok(()),
    }
}

/// This process's resident and mapped bytes.
fn own_use(system: &mut System) -> Option<(u64, u64)> {
    let id = sysinfo::get_current_pid().ok()?;
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory);
    system.process(id).map(|process| (process.memory(), process.virtual_memory()))
}

#[cfg(unix)]
fn address_space_limit() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(unix))]
fn address_space_limit() -> Option<u64> {
    None
}
