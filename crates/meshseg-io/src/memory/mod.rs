//! Refuses work that cannot fit, where an allocation would abort or the system would kill us.

#[cfg(target_os = "linux")]
mod cgroup;

use std::fmt;

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// A job that needs more memory than this process can still get.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "this needs {} of memory, but only {} is left of {limit}; \
     {}",
    readable(*.needed), readable(*.available), Self::REMEDY
)]
pub struct NotEnoughMemory {
    /// The bytes asked for.
    pub needed: u64,
    /// The bytes left under the tightest limit.
    pub available: u64,
    limit: &'static str,
}

impl NotEnoughMemory {
    /// What a user can do about it.
    pub const REMEDY: &str =
        "use fewer frames (--frames), objects (--object), samples or threads, or a smaller mesh";
}

fn readable(bytes: u64) -> String {
    match bytes as f64 {
        bytes @ ..1e9 => format!("{:.0} MB", bytes / 1e6),
        bytes => format!("{:.1} GB", bytes / 1e9),
    }
}

/// The room that one limit on memory leaves this process. Other processes are not counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Headroom {
    /// The bytes left, on top of what the process holds now.
    pub available: u64,
    limit: &'static str,
}

impl Headroom {
    /// Under physical memory or the limit of the process's control group, whichever is less.
    fn resident() -> Option<Self> {
        let mut system = System::new();
        system.refresh_memory();
        let limits = [
            (Some(system.total_memory()).filter(|&total| total > 0), "this machine's memory"),
            #[cfg(target_os = "linux")]
            (cgroup::limit("/proc/self".as_ref()), "the job's or container's limit (cgroup)"),
        ];
        let known = limits.into_iter().filter_map(|(total, limit)| Some((total?, limit)));
        let (total, limit) = known.min()?;
        Some(Self { available: total.saturating_sub(own_use(Process::memory)), limit })
    }

    /// Under the limit on address space, which also counts what is mapped but never touched.
    pub fn mapped() -> Option<Self> {
        let available = address_space_limit()?.saturating_sub(own_use(Process::virtual_memory));
        Some(Self { available, limit: "the limit on address space (ulimit -v)" })
    }

    /// Under whichever limit leaves least.
    fn tightest() -> Option<Self> {
        Self::resident().into_iter().chain(Self::mapped()).min_by_key(|room| room.available)
    }

    fn check(self, needed: u64) -> Result<(), NotEnoughMemory> {
        let Self { available, limit } = self;
        if needed > available { Err(NotEnoughMemory { needed, available, limit }) } else { Ok(()) }
    }
}

impl fmt::Display for Headroom {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the {} left of {}", readable(self.available), self.limit)
    }
}

/// Checks that `bytes` more fit in physical memory, the limit of the process's control group and
/// the limit on address space.
pub fn check_memory(bytes: u64) -> Result<(), NotEnoughMemory> {
    // Asking the system takes longer than reading a small file.
    const NEGLIGIBLE: u64 = 1 << 22;
    if bytes <= NEGLIGIBLE {
        return Ok(());
    }
    Headroom::tightest().map_or(Ok(()), |room| room.check(bytes))
}

/// Checks that `bytes` more can be mapped, for what mostly stays untouched, such as stacks.
pub fn check_address_space(bytes: u64) -> Result<(), NotEnoughMemory> {
    Headroom::mapped().map_or(Ok(()), |room| room.check(bytes))
}

/// This process's bytes by one measure, or 0 if the system does not tell.
fn own_use(measure: fn(&Process) -> u64) -> u64 {
    let Ok(id) = sysinfo::get_current_pid() else { return 0 };
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory);
    system.process(id).map_or(0, measure)
}

#[cfg(unix)]
fn address_space_limit() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(unix))]
fn address_space_limit() -> Option<u64> {
    None
}
