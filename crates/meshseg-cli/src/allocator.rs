//! Ends the command cleanly when memory runs out, wherever that is and whatever was estimated.
#![allow(unsafe_code, reason = "stable Rust has no other hook for a failed allocation")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;
use std::sync::{Once, OnceLock};

use meshseg::io::{Headroom, NotEnoughMemory, discard_staged_files};

/// Made in advance, while there is memory to make it with.
static LAST_WORDS: OnceLock<String> = OnceLock::new();

/// The system's allocator. Once [`run`](crate::run) has begun, a failed allocation discards
/// unfinished output, prints an error and exits with status 1.
pub struct Allocator;

/// Call this before any threads start.
pub fn prepare() {
    let room = Headroom::mapped();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Some(room) = room {
        limit_arenas(room);
    }
    LAST_WORDS.get_or_init(|| {
        let room = room.map_or("the system will give".into(), |room| room.to_string());
        format!("error: this needs more memory than {room}; {}\n", NotEnoughMemory::REMEDY)
    });
}

/// glibc reserves 64 MB of address space for each thread's arena, which `ulimit -v` counts.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn limit_arenas(room: Headroom) {
    const BYTES_PER_ARENA: u64 = 1 << 30;
    let arenas = (1 + room.available / BYTES_PER_ARENA).try_into().unwrap_or(i32::MAX);
    // SAFETY: it takes two integers, and sets a number that malloc reads.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas) };
}

#[cold]
fn exit(last_words: &str) -> ! {
    static FIRST_THREAD: Once = Once::new();
    thread_local!(static IS_EXITING: Cell<bool> = const { Cell::new(false) });
    // Cleaning up may itself run out of memory. Other threads that do wait here for the end.
    if !IS_EXITING.replace(true) {
        FIRST_THREAD.call_once(|| {
            std::io::stderr().write_all(last_words.as_bytes()).ok();
            discard_staged_files();
        });
    }
    signal_hook::low_level::exit(crate::FAILED.into())
}

#[inline(always)]
fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null()
        && let Some(last_words) = LAST_WORDS.get()
    {
        exit(last_words);
    }
    block
}

// SAFETY: each method hands its arguments to `System`, and returns its result or never returns.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
