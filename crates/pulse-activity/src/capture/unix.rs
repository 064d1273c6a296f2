//! Relays a command's output without changing how the command behaves.
//!
//! An output that is a terminal is replaced by a pseudo-terminal, and any other by a pipe. Input
//! is left alone, except when all three streams are the terminal: the command may then be
//! interactive, so it gets the pseudo-terminal as its own and every key is passed on.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};

use pulse_base::Environment;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, FdFlags};
use rustix::process::{self, Pid, Signal};
use rustix::pty::{self, OpenptFlags};
use rustix::stdio::{stderr, stdin, stdout};
use rustix::termios::{self, OptionalActions, OutputModes, Termios};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;

use super::Tail;

const BUFFER_SIZE: usize = 16 * 1024;
/// Enough to drain a full pipe after the command exits, without waiting for its background jobs.
const MAX_FINAL_READS: usize = 256;

type Signals = SignalDelivery<UnixStream, SignalOnly>;

/// Returns the command's status as a shell would report it.
pub(super) fn run(words: &[OsString], env: &Environment, tail: &mut Tail) -> io::Result<i32> {
    let mut command = env.command(&words[0]);
    command.args(&words[1..]);
    let (read, write) = UnixStream::pair()?;
    let handled = [SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH];
    let signals = Signals::with_pipe(read, write, SignalOnly, handled)?;

    let (streams, keyboard) = connect(&mut command)?;
    let child = command.spawn()?;
    // `command` holds the child's ends of the streams, which would otherwise never close.
    drop(command);
    Relay { child, streams, keyboard, signals }.until_exit(tail)
}

fn connect(command: &mut Command) -> io::Result<(Vec<Stream>, Option<Keyboard>)> {
    // One stream for both keeps their lines in order.
    if !is_same_file(stdout(), stderr()) {
        let ((out, out_end), (err, err_end)) = (Stream::to(stdout())?, Stream::to(stderr())?);
        command.stdout(out_end).stderr(err_end);
        return Ok((vec![out, err], None));
    }
    let (both, end) = Stream::to(stdout())?;
    let interactive = is_same_file(stdin(), stdout()) && is_in_foreground(stdin());
    let keyboard = interactive.then(|| Keyboard::attach(&both, &end, command)).transpose()?;
    command.stdout(end.try_clone()?).stderr(end);
    Ok((vec![both], keyboard))
}

/// One of the command's outputs, and where it really goes.
struct Stream {
    from: File,
    to: File,
}

impl Stream {
    /// Returns the stream and the end that the command writes to.
    fn to(output: BorrowedFd) -> io::Result<(Self, OwnedFd)> {
        let (from, end) = if output.is_terminal() {
            terminal_like(output)?
        } else {
            io::pipe().map(|(from, end)| (from.into(), end.into()))?
        };
        let stream = Self { from: from.into(), to: output.try_clone_to_owned()?.into() };
        stream.match_size();
        Ok((stream, end))
    }

    fn match_size(&self) {
        // A pipe has no size.
        let _ = termios::tcgetwinsize(&self.to)
            .and_then(|size| termios::tcsetwinsize(&self.from, size));
    }

    /// Forwards one read of output. Returns false once either end has closed.
    fn forward(&mut self, tail: &mut Tail) -> bool {
        let mut buffer = [0; BUFFER_SIZE];
        let Ok(read @ 1..) = self.from.read(&mut buffer) else { return false };
        tail.push(&buffer[..read]);
        self.to.write_all(&buffer[..read]).is_ok()
    }
}

/// Both ends of a new pseudo-terminal with the modes of `real`.
fn terminal_like(real: BorrowedFd) -> io::Result<(OwnedFd, OwnedFd)> {
    let outer = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&outer, FdFlags::CLOEXEC)?;
    pty::grantpt(&outer)?;
    pty::unlockpt(&outer)?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let inner = rustix::fs::open(pty::ptsname(&outer, [])?, flags, Mode::empty())?;
    let mut modes = termios::tcgetattr(real)?;
    // The real terminal already translates line endings; this one must not do it again.
    modes.output_modes -= OutputModes::OPOST;
    termios::tcsetattr(&inner, OptionalActions::Now, &modes)?;
    Ok((outer, inner))
}

/// The user's terminal in raw mode, with its keys going to the command. Restored when dropped.
struct Keyboard {
    to: File,
    modes: Termios,
}

impl Keyboard {
    #[expect(
        unsafe_code,
        reason = "the child must take its controlling terminal between fork and exec"
    )]
    fn attach(stream: &Stream, end: &OwnedFd, command: &mut Command) -> io::Result<Self> {
        let keyboard = Self { to: stream.from.try_clone()?, modes: termios::tcgetattr(stdin())? };
        termios::tcsetattr(end, OptionalActions::Now, &keyboard.modes)?;
        let take_terminal =
            || Ok(process::setsid().and_then(|_| process::ioctl_tiocsctty(stdin()))?);
        // SAFETY: the closure makes two system calls, and neither allocates nor locks.
        unsafe { command.stdin(end.try_clone()?).pre_exec(take_terminal) };

        let mut raw = keyboard.modes.clone();
        raw.make_raw();
        termios::tcsetattr(stdin(), OptionalActions::Drain, &raw)?;
        Ok(keyboard)
    }

    fn forward(&mut self) -> bool {
        let mut keys = [0; 256];
        let Ok(read @ 1..) = rustix::io::read(stdin(), &mut keys) else { return false };
        self.to.write_all(&keys[..read]).is_ok()
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        // This fails only if the terminal has gone.
        let _ = termios::tcsetattr(stdin(), OptionalActions::Drain, &self.modes);
    }
}

struct Relay {
    child: Child,
    streams: Vec<Stream>,
    keyboard: Option<Keyboard>,
    signals: Signals,
}

impl Relay {
    fn until_exit(mut self, tail: &mut Tail) -> io::Result<i32> {
        let status = loop {
            self.forward_signals();
            match self.child.try_wait()? {
                Some(status) => break status,
                None => self.forward(tail, None)?,
            };
        };
        for _ in 0..MAX_FINAL_READS {
            if !self.forward(tail, Some(&Timespec::default()))? {
                break;
            }
        }
        Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1))
    }

    /// Waits for output, a key or a signal, and returns true if there was output.
    fn forward(&mut self, tail: &mut Tail, timeout: Option<&Timespec>) -> io::Result<bool> {
        let outputs = self.streams.iter().map(|stream| stream.from.as_fd());
        let others = self.keyboard.iter().map(|_| stdin()).chain([self.signals.get_read().as_fd()]);
        let mut waiting: Vec<_> =
            outputs.chain(others).map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        match poll(&mut waiting, timeout) {
            Err(Errno::INTR) => return Ok(true),
            polled => polled?,
        };
        let ready: Vec<_> = waiting.iter().map(|fd| !fd.revents().is_empty()).collect();
        let had_output = ready[..self.streams.len()].contains(&true);

        let mut ready = ready.into_iter();
        // Dropping a stream whose reader has left gives the command its SIGPIPE.
        self.streams.retain_mut(|stream| ready.next() != Some(true) || stream.forward(tail));
        // Keys typed after the command has ended are meant for the shell.
        let has_keys = timeout.is_none() && ready.next() == Some(true);
        self.keyboard.take_if(|keyboard| has_keys && !keyboard.forward());
        Ok(had_output)
    }

    fn forward_signals(&mut self) {
        let shares_terminal = self.keyboard.is_none()
            && [stdin(), stdout(), stderr()].into_iter().any(is_in_foreground);
        for signal in self.signals.pending() {
            match (signal, Signal::from_named_raw(signal)) {
                (SIGWINCH, _) => self.streams.iter().for_each(Stream::match_size),
                // The terminal has sent these to the command as well.
                (SIGINT | SIGQUIT, _) if shares_terminal => {}
                (SIGCHLD, _) | (_, None) => {}
                // This fails only if the command has just exited.
                (_, Some(signal)) => {
                    _ = process::kill_process(Pid::from_child(&self.child), signal)
                }
            }
        }
    }
}

fn is_same_file(a: BorrowedFd, b: BorrowedFd) -> bool {
    let identity = |fd| rustix::fs::fstat(fd).ok().map(|stat| (stat.st_dev, stat.st_ino));
    identity(a).is_some_and(|a| Some(a) == identity(b))
}

fn is_in_foreground(terminal: BorrowedFd) -> bool {
    termios::tcgetpgrp(terminal) == Ok(process::getpgrp())
}
