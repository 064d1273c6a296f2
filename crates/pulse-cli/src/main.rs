use std::env;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    allow_huge_pages();

    let executable = env::current_exe().unwrap_or_else(|_| "pulse".into());
    ExitCode::from(pulse_cli::run(env::args_os().skip(1).collect(), executable))
}

/// mimalloc disables transparent huge pages for the process, and child processes would inherit that.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "a system call")]
fn allow_huge_pages() {
    let off: libc::c_ulong = 0;
    // SAFETY: this option takes numbers, and touches none of the process's memory.
    unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, off, off, off, off) };
}
