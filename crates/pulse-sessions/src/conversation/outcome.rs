//! How a tool call went.

use std::borrow::Cow;
use std::sync::LazyLock;

use pulse_syntax::output;
use regex::bytes::Regex;
use serde_json::Value;

use super::{Action, clip, digest, pattern};

/// How much of the end of the output to search. Test runners and compilers put their summary there.
const SUMMARY_BYTES: usize = 3000;

static DECLINED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\W*(the user doesn't want to|request interrupted by user|operation cancelled)
        | (command|operation) (was )?aborted\s*$",
    )
});

static NOT_FOUND: LazyLock<Regex> = LazyLock::new(|| pattern("not found | no such"));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Succeeded,
    Failed,
    /// The user refused or stopped the call, which says nothing about the call itself.
    Declined,
}

#[derive(Debug, Clone)]
pub(crate) struct Outcome {
    pub status: Status,
    pub digest: u64,
    /// The line that best explains a failure; empty otherwise.
    pub error: Box<str>,
}

/// What a tool returned. Most output is only ever hashed, so JSON stays undecoded until needed.
#[derive(Debug, Clone)]
pub(crate) enum Output<'a> {
    Json(&'a str),
    Plain(Cow<'a, str>),
}

impl Outcome {
    /// `flagged` is whether the runtime marked the result as an error.
    pub(crate) fn judge(action: Action, output: &Output, flagged: bool) -> Self {
        let digest = digest(output.bytes());
        let failed = flagged
            || match action {
                Action::Check => output::check_failed(&output.end()),
                Action::Run => output::command_failed(&output.end()),
                _ => false,
            };
        if !failed {
            return Self { status: Status::Succeeded, digest, error: Box::default() };
        }
        let text = output.text();
        let declined = DECLINED.is_match(text.as_bytes());
        let status = if declined { Status::Declined } else { Status::Failed };
        Self { status, digest, error: explanation(&text) }
    }
}

impl Output<'_> {
    fn bytes(&self) -> &str {
        match self {
            Self::Json(json) => json,
            Self::Plain(text) => text,
        }
    }

    fn end(&self) -> Cow<'_, str> {
        let all = self.bytes();
        let end = &all[all.floor_char_boundary(all.len().saturating_sub(SUMMARY_BYTES))..];
        // Patterns only need to see where lines begin, so the JSON is not fully decoded.
        match self {
            Self::Json(_) => Cow::Owned(end.replace("\\n", "\n").replace('"', "\n")),
            Self::Plain(_) => Cow::Borrowed(end),
        }
    }

    pub(crate) fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Plain(text) => Cow::Borrowed(text),
            Self::Json(json) => serde_json::from_str(json)
                .map_or(Cow::Borrowed(*json), |value| Cow::Owned(text_of_json(&value))),
        }
    }
}

/// The text of a string, of a list of content blocks, or of a provider's wrapper around either.
pub(crate) fn text_of_json(value: &Value) -> String {
    const WRAPPERS: [&str; 7] =
        ["text", "content", "functionResponse", "response", "error", "output", "message"];
    match value {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(text_of_json).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => {
            let mut inner = WRAPPERS.iter().filter_map(|key| fields.get(*key)).map(text_of_json);
            inner.find(|text| !text.is_empty()).unwrap_or_default()
        }
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// For runtimes that set no error flag: whether a result starts with an error, or is JSON with one.
pub(crate) fn looks_like_error(text: &str) -> bool {
    let text = text.trim_start();
    if ["Error:", "ERROR:", "<tool_use_error>"].iter().any(|start| text.starts_with(start)) {
        return true;
    }
    let Ok(Value::Object(result)) = serde_json::from_str(text) else { return false };
    let has_error = result.get("error").is_some_and(|error| match error {
        Value::String(message) => !message.is_empty(),
        other => other.is_object(),
    });
    has_error || result.get("exit_code").and_then(Value::as_i64).is_some_and(|code| code != 0)
}

fn explanation(text: &str) -> Box<str> {
    let text =
        if text.starts_with('{') { Output::Json(text).text().into_owned() } else { text.into() };
    let text = strip_ansi_escapes::strip_str(&text);
    let lines = || text.lines().filter(|line| !line.trim().is_empty());
    let stated = output::stated_error(&text);
    let line = (lines().find(|line| output::is_check_failure(line)))
        .or(stated.as_deref())
        .or_else(|| lines().rfind(|line| NOT_FOUND.is_match(line.as_bytes())))
        .or_else(|| lines().find(|line| !output::command_failed(line)))
        .or_else(|| lines().next());
    let line = line.unwrap_or("failed with no output");
    clip(&line.replace("<tool_use_error>", "").replace("</tool_use_error>", ""), 160)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(action: Action, json: &str, flagged: bool) -> (Status, String) {
        let outcome = Outcome::judge(action, &Output::Json(json), flagged);
        (outcome.status, outcome.error.into())
    }

    #[test]
    fn a_check_that_was_piped_fails_by_its_summary() {
        let summary = r#""ok\nTests: 2 failed, 7 passed\nDone""#;
        assert_eq!(
            judge(Action::Check, summary, false),
            (Status::Failed, "Tests: 2 failed, 7 passed".into())
        );
        assert_eq!(judge(Action::Check, r#""7 passed; 0 failed""#, false).0, Status::Succeeded);
        assert_eq!(judge(Action::Read, summary, false).0, Status::Succeeded);
    }

    #[test]
    fn a_refusal_by_the_user_is_not_a_failure() {
        let refusal = r#"[{"type":"text","text":"The user doesn't want to proceed"}]"#;
        assert_eq!(judge(Action::Edit, refusal, true).0, Status::Declined);
    }

    #[test]
    fn errors_wrapped_in_json_are_recognised() {
        assert!(looks_like_error(r#"{"output":"","exit_code":2,"error":null}"#));
        assert!(!looks_like_error(r#"{"output":"Error: in a log","exit_code":0,"error":null}"#));
    }
}
