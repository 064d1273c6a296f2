//! Running under `ulimit -v`, which counts memory that is merely reserved.
//!
//! Each thread reserves far more than it uses, so on a machine with many cores a small index would
//! exhaust a generous cap.

use std::num::NonZero;
use std::thread;

use rustix::process::{Resource, getrlimit};

const BYTES_A_THREAD: u64 = 256 << 20;

/// Does nothing unless there is a cap. It must run before any thread starts.
pub(crate) fn fit_under_cap() {
    let Some(cap) = getrlimit(Resource::As).current else { return };
    let affordable = usize::try_from(cap / BYTES_A_THREAD).unwrap_or(usize::MAX).max(1);
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    #[cfg(target_env = "gnu")]
    share_one_arena();
    // Under Node an earlier command may have built the pool, which then stays as it is.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(cores.min(affordable)).build_global();
}

/// The parsers allocate through glibc, which reserves 64 MiB for each thread.
#[cfg(target_env = "gnu")]
#[expect(unsafe_code, reason = "the allocator has no safe interface")]
fn share_one_arena() {
    // SAFETY: this only sets a number, under the allocator's own lock.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
}
