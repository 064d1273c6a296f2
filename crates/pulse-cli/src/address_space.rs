//! Running under `ulimit -v`, which counts memory that is merely reserved.
//!
//! Each thread reserves far more than it uses, so on a machine with many cores a small index would
//! exhaust a generous cap.

use std::num::NonZero;
use std::thread;

use rustix::process::{Resource, getrlimit};

const BYTES_PER_THREAD: u64 = 256 << 20;

/// Limits the thread pool if `ulimit -v` is set. Must run before any thread starts.
pub(crate) fn fit_under_limit() {
    let Some(cap) = getrlimit(Resource::As).current else { return };
    let max_threads = usize::try_from(cap / BYTES_PER_THREAD).unwrap_or(usize::MAX).max(1);
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    #[cfg(target_env = "gnu")]
    share_one_arena();
    // Under Node an earlier command may have built the pool, which then stays as it is.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(cores.min(max_threads)).build_global();
}

/// The parsers allocate through glibc, which reserves 64 MiB for each thread.
#[cfg(target_env = "gnu")]
#[expect(unsafe_code, reason = "the allocator has no safe interface")]
fn share_one_arena() {
    // SAFETY: this only sets a number, under the allocator's own lock.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
}
