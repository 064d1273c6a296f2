//! The whole command line, inside Node's process.

use std::ffi::OsString;
use std::{panic, thread};

use napi::Env;
use napi::bindgen_prelude::Object;
use napi_derive::napi;

/// The usual stack size of a main thread.
const STACK_BYTES: usize = 8 << 20;

/// Runs one command line, and resolves to its exit status.
///
/// It runs on its own thread, so that Node's main thread is free to run JavaScript plugins.
#[napi]
pub fn run(env: &Env, arguments: Vec<String>, executable: String) -> napi::Result<Object<'_>> {
    undo_nodes_process_setup();
    let arguments = arguments.into_iter().map(OsString::from).collect();
    let (deferred, promise) = env.create_deferred()?;
    thread::Builder::new().name("main".to_owned()).stack_size(STACK_BYTES).spawn(move || {
        let status = panic::catch_unwind(|| pulse_cli::run(arguments, executable.into()));
        deferred.resolve(move |_| Ok(u32::from(status.unwrap_or(1))));
    })?;
    Ok(promise)
}

/// Undoes two things that Node sets up: signal handlers that exit even if a command handles the
/// signal, and close-on-exec on the standard streams, which child processes need to inherit.
#[cfg(unix)]
#[expect(unsafe_code, reason = "system calls")]
fn undo_nodes_process_setup() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        // SAFETY: the default action runs no code of ours.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    for stream in [libc::STDIN_FILENO, libc::STDOUT_FILENO, libc::STDERR_FILENO] {
        // SAFETY: this only clears the close-on-exec flag of a descriptor that Node keeps open.
        unsafe { libc::fcntl(stream, libc::F_SETFD, 0) };
    }
}

/// On Windows, Node leaves Ctrl-C alone, and children are given copies of the streams.
#[cfg(not(unix))]
fn undo_nodes_process_setup() {}
