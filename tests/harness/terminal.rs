//! A program in a pseudo-terminal, typed at as a person would.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::{TEST_TIMEOUT, wait_for};

/// Questions that line editors put to a terminal before they read a key, and the answers.
const QUERIES: [(&[u8], &[u8]); 3] =
    [(b"\x1b[6n", b"\x1b[1;1R"), (b"\x1b[c", b"\x1b[?1;2c"), (b"\x1b[0c", b"\x1b[?1;2c")];

type Keyboard = Arc<Mutex<Box<dyn Write + Send>>>;

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Keyboard,
    screen: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
    /// How much of the text earlier calls of `expect` have passed.
    seen: usize,
    _master: Box<dyn MasterPty + Send>,
}

impl Terminal {
    pub(crate) fn start(command: &Command) -> Self {
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(command.get_current_dir().unwrap());
        builder.env_clear();
        builder.env("TERM", "xterm-256color");
        for (name, value) in command.get_envs() {
            builder.env(name, value.unwrap_or_default());
        }
        let size = PtySize { rows: 40, cols: 120, ..PtySize::default() };
        let pair = native_pty_system().openpty(size).unwrap();
        let child = pair.slave.spawn_command(builder).unwrap();
        let keyboard = Arc::new(Mutex::new(pair.master.take_writer().unwrap()));
        let screen = Arc::<Mutex<Vec<u8>>>::default();
        let reader = thread::spawn({
            let (output, screen, keyboard) =
                (pair.master.try_clone_reader().unwrap(), screen.clone(), keyboard.clone());
            move || record(output, &screen, &keyboard)
        });
        Self { child, keyboard, screen, reader, seen: 0, _master: pair.master }
    }

    /// Types `keys`. Enter is `\r`.
    pub fn press(&mut self, keys: &str) {
        self.keyboard.lock().unwrap().write_all(keys.as_bytes()).unwrap();
    }

    /// Everything printed so far, escape sequences included.
    pub fn raw(&self) -> String {
        String::from_utf8_lossy(&self.screen.lock().unwrap()).into_owned()
    }

    /// Everything printed so far, as plain text.
    pub fn text(&self) -> String {
        strip_ansi_escapes::strip_str(self.raw())
    }

    /// Waits for `wanted` to appear after the last match, and returns the text up to its end.
    #[track_caller]
    pub fn expect(&mut self, wanted: &str) -> String {
        let started = Instant::now();
        loop {
            let ended = self.reader.is_finished();
            let text = self.text();
            let unseen = text.get(self.seen..).unwrap_or_default();
            if let Some(start) = unseen.find(wanted) {
                self.seen += start + wanted.len();
                return unseen[..start + wanted.len()].to_owned();
            }
            assert!(!ended && started.elapsed() < TEST_TIMEOUT, "never saw {wanted:?} in:\n{text}");
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// Waits for the program's end and the last of its output.
    #[track_caller]
    pub fn finish(&mut self) -> portable_pty::ExitStatus {
        let status = wait_for("the program to end", || self.child.try_wait().unwrap());
        wait_for("the output to end", || self.reader.is_finished().then_some(status.clone()))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}

fn record(mut output: impl Read, screen: &Mutex<Vec<u8>>, keyboard: &Keyboard) {
    let mut buffer = [0; 4096];
    while let Ok(read @ 1..) = output.read(&mut buffer) {
        let printed = &buffer[..read];
        screen.lock().unwrap().extend(printed);
        for (query, answer) in QUERIES {
            if printed.windows(query.len()).any(|window| window == query) {
                let _ = keyboard.lock().unwrap().write_all(answer);
            }
        }
    }
}
