//! What an event means, whichever host sent it.

use jiff::Timestamp;
use pulse_base::{Error, Result};
use pulse_runtimes::EventKind;

use super::{CommandResult, Input};
use crate::Adapter;

/// Sent by `doctor`, to see the installed hook work without starting a session.
pub(crate) const PROBE: &str = "PulseProbe";

pub(super) enum Event {
    Start(Beginning),
    /// Some hosts can speak only with a prompt, so a start waits for it.
    Prompt {
        start: Option<Beginning>,
        typed: Option<String>,
    },
    ContextLost,
    BeforeTool,
    AfterTool(Option<CommandResult>),
    Idle,
    End,
    Probe,
    Irrelevant,
}

/// What the model holds when a session starts.
pub(super) enum Beginning {
    Nothing,
    /// All that this session was told.
    Everything,
    /// A copy of what another session was told.
    Copy(String),
}

impl Event {
    pub(super) fn of(adapter: &Adapter, input: &Input, now: Timestamp) -> Result<Self> {
        let (protocol, name) = (&adapter.protocol, input.hook_event_name.as_str());
        if name == PROBE {
            return Ok(Self::Probe);
        }
        let kind = adapter.runtime.event_kind(name).ok_or_else(|| {
            Error::new(format!("the hook was sent an event that it does not know: `{name:.60}`"))
        })?;
        if input.session_id.is_empty() {
            return Err(Error::new(format!("the hook's {name} event has no `session_id`")));
        }
        let is_loss = |cause: &str| protocol.context_lost_on.contains(&cause);
        let beginning = |source| match source {
            _ if is_loss(source) => Beginning::Nothing,
            "resume" => Beginning::Everything,
            "fork" => Beginning::Copy((protocol.held_by_fork)(input, now).unwrap_or_default()),
            _ => Beginning::Nothing,
        };
        Ok(match kind {
            EventKind::Start => {
                Self::Start(beginning(input.source.as_deref().unwrap_or("startup")))
            }
            EventKind::SubagentStart => Self::Start(Beginning::Nothing),
            EventKind::Prompt => {
                let prompt = input.prompt.as_deref().or(input.extra["user_message"].as_str());
                let missing = || Error::new(format!("the hook's {name} event has no `prompt`"));
                let typed = adapter.runtime.typed_part(prompt.ok_or_else(missing)?);
                Self::Prompt { start: input.source.as_deref().map(beginning), typed }
            }
            EventKind::Compaction if input.trigger.as_deref().is_some_and(is_loss) => {
                Self::ContextLost
            }
            EventKind::Compaction => Self::Irrelevant,
            EventKind::BeforeTool => Self::BeforeTool,
            EventKind::AfterTool => Self::AfterTool((protocol.command_result)(input)),
            EventKind::Idle => Self::Idle,
            EventKind::End => Self::End,
        })
    }
}
