//! What an event means, whichever host sent it.

use jiff::Timestamp;
use pulse_base::{Error, Result};

use super::{CommandResult, Input};
use crate::runtime::{Moment, Runtime};

/// Sent by `doctor`, to see the installed hook work without starting a session.
pub(crate) const PROBE: &str = "PulseProbe";

pub(super) enum Event<'a> {
    Start(Beginning),
    /// Some hosts can speak only with a prompt, so a start waits for it.
    Prompt {
        start: Option<Beginning>,
        typed: Option<&'a str>,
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

impl<'a> Event<'a> {
    pub(super) fn of(runtime: &Runtime, input: &'a Input, now: Timestamp) -> Result<Self> {
        let (protocol, name) = (&runtime.protocol, input.hook_event_name.as_str());
        if name == PROBE {
            return Ok(Self::Probe);
        }
        let moment = runtime.moment_of(name).ok_or_else(|| {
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
        Ok(match moment {
            Moment::Start => Self::Start(beginning(input.source.as_deref().unwrap_or("startup"))),
            Moment::SubagentStart => Self::Start(Beginning::Nothing),
            Moment::Prompt => {
                let prompt = input.prompt.as_deref().or(input.extra["user_message"].as_str());
                let missing = || Error::new(format!("the hook's {name} event has no `prompt`"));
                let typed = (protocol.typed_part)(prompt.ok_or_else(missing)?);
                Self::Prompt { start: input.source.as_deref().map(beginning), typed }
            }
            Moment::Compression if input.trigger.as_deref().is_some_and(is_loss) => {
                Self::ContextLost
            }
            Moment::Compression => Self::Irrelevant,
            Moment::BeforeTool => Self::BeforeTool,
            Moment::AfterTool => Self::AfterTool((protocol.command_result)(input)),
            Moment::Idle => Self::Idle,
            Moment::End => Self::End,
        })
    }
}
