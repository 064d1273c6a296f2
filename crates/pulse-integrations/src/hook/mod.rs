//! `pulse hook RUNTIME`: reads one event, prints at most one reply, and never fails.
//!
//! This file holds the error handling. Whatever goes wrong, the agent continues without Pulse, the
//! cause is logged for `doctor`, and a lasting fault is shown to the user once.

mod answer;
mod bare;
mod deadline;
mod event;
pub(crate) mod faults;
mod input;
mod reply;
mod tools;

use std::ffi::OsString;
use std::io::Read;
use std::sync::{Arc, OnceLock};

use pulse_base::{Code, Environment, Error};
use pulse_runtimes::EventKind;
use pulse_store::Home;
use pulse_syntax::Masked;

pub use self::bare::BareCall;
use self::deadline::Deadline;
pub(crate) use self::event::PROBE;
pub(crate) use self::input::{CommandResult, INTERRUPTED, Input, last_lines};
use self::reply::Reply;
use crate::Adapter;
use crate::adapters::claude::duplicates::Origin;

/// The hook's command line. Parsed by hand, because clap exits with status 2 on a mistake, and
/// Claude Code reads that as "block this event".
#[derive(Clone, Default)]
struct Arguments {
    runtime: String,
    home: Option<OsString>,
    project: Option<String>,
    origin: Origin,
    usage_error: Option<Error>,
}

/// One run of the hook. `input` is empty if it could not be read.
struct Call {
    home: Home,
    adapter: &'static Adapter,
    arguments: Arguments,
    input: Input,
}

/// Answers the event on `stdin`, given the arguments after `hook`. Returns what to print.
///
/// Work that missed the deadline may still be running, so the process should exit afterwards.
pub fn hook(
    arguments: &[OsString],
    env: &Environment,
    stdin: impl Read + Send + 'static,
) -> Option<Masked> {
    let deadline = Deadline::starting_now(env);
    let arguments = Arguments::parse(arguments);
    let env = arguments.home.as_ref().map_or(env.clone(), |home| env.with_var("PULSE_HOME", home));
    let Some(unread) = Call::before_input(arguments, &env) else {
        // An agent may take it for a failure if its event is not read.
        let _ = deadline.run(move || Input::read(stdin));
        return None;
    };
    let (unread, read) = (Arc::new(unread), Arc::new(OnceLock::new()));
    let outcome = deadline.run({
        let (unread, read) = (unread.clone(), read.clone());
        move || {
            let input = Input::read(stdin)?;
            let call = read.get_or_init(|| unread.with_input(input));
            call.arguments.usage_error.clone().map_or_else(|| call.answer(), Err)
        }
    });
    let call = read.get().unwrap_or(&unread);
    let reply = outcome.unwrap_or_else(|error| call.fail(&error));
    reply.render(call.adapter.protocol.reply_format, &call.input.hook_event_name)
}

impl Call {
    fn before_input(arguments: Arguments, env: &Environment) -> Option<Self> {
        let home = Home::locate(env).ok()?;
        let adapter = Adapter::named(&arguments.runtime)
            .inspect_err(|error| faults::record(&home, &arguments.runtime, "", error))
            .ok()?;
        Some(Self { home, adapter, arguments, input: Input::default() })
    }

    fn with_input(&self, mut input: Input) -> Self {
        (self.adapter.protocol.normalise)(&mut input);
        let (home, arguments) = (self.home.clone(), self.arguments.clone());
        Self { home, adapter: self.adapter, arguments, input }
    }

    fn fail(&self, error: &Error) -> Reply {
        if self.input.hook_event_name == PROBE {
            return Reply { notice: Some(error.to_string()), ..Reply::default() };
        }
        let may_be_a_tool = self.event_kind().is_none_or(|kind| kind == EventKind::BeforeTool);
        let denial = self.denial_for_fault(error).filter(|_| may_be_a_tool);
        Reply { notice: self.report_fault(error), ..denial.unwrap_or_default() }
    }

    /// Logs a fault, and returns a notice for the user if one is due.
    fn report_fault(&self, fault: &Error) -> Option<String> {
        let notify = self.should_notify(fault);
        faults::record(&self.home, self.adapter.name(), &self.input.session_id, fault);
        notify.then(|| format!("Pulse has a problem: {}. Run `pulse doctor`.", fault.message))
    }

    fn should_notify(&self, error: &Error) -> bool {
        let (kind, session) = (self.event_kind(), &self.input.session_id);
        if session.is_empty() || !matches!(kind, Some(EventKind::Start | EventKind::Prompt)) {
            return false;
        }
        // A timeout or a held lock is usually temporary, so report it only if it happens again.
        let met_before =
            || faults::recent(&self.home).iter().any(|fault| fault.session == *session);
        (error.code != Code::Busy || met_before())
            && faults::is_first_notice(&self.home, session)
                .unwrap_or(kind == Some(EventKind::Start))
    }

    fn event_kind(&self) -> Option<EventKind> {
        self.adapter.runtime.event_kind(&self.input.hook_event_name)
    }
}

impl Arguments {
    fn parse(words: &[OsString]) -> Self {
        let mut parsed = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let word = word.to_string_lossy();
            let (flag, attached) =
                word.split_once('=').map_or((&*word, None), |(a, b)| (a, Some(b)));
            let mut value = || attached.map(OsString::from).or_else(|| words.next().cloned());
            match flag {
                "--home" => parsed.home = value(),
                "--project" => parsed.project = value().and_then(|id| id.into_string().ok()),
                "--scope" => {
                    parsed.origin = Origin::named(&value().unwrap_or_default().to_string_lossy())
                }
                name if parsed.runtime.is_empty() && !name.starts_with('-') => {
                    parsed.runtime = name.to_owned();
                }
                _ => {
                    let error = Error::new(format!("the hook does not know the argument `{word}`"));
                    parsed.usage_error = Some(error.hint("run `pulse integration install` again"));
                }
            }
        }
        parsed
    }
}
