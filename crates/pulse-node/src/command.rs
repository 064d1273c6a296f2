//! The whole command line, inside Node's process.

use std::ffi::OsString;
use std::{panic, thread};

use napi::Env;
use napi::bindgen_prelude::Object;
use napi_derive::napi;

/// What a program's main thread gets.
const STACK_BYTES: usize = 8 << 20;

/// Runs one command line, and resolves to its exit status.
///
/// It gets a thread of its own, which leaves Node's free to run JavaScript plugins.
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

/// Node ends the process on these signals even when a command handles them, and it closes the
/// standard streams in every program that a command starts.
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
