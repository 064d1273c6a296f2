//! Tells what a person typed from what a runtime sends in the user's role.

use std::borrow::Cow;

use crate::Runtime;

/// The best known of the tags in which apps that drive a runtime wrap their own instructions.
const APP_TAGS: [&str; 2] = ["system_instruction", "system-instruction"];
/// Such apps name their tags freely, but nearly always with one of these words.
const APP_TAG_WORDS: [&str; 7] =
    ["system", "instruction", "instructions", "context", "environment", "metadata", "preamble"];

/// How to recognise the text that a runtime writes itself.
#[derive(Debug)]
pub(crate) struct MachineText {
    /// Elements that it inserts before, after or within the person's words.
    pub inserted_tags: &'static [&'static str],
    /// A message that opens with one of these tags holds nothing that a person typed.
    pub notice_tags: &'static [&'static str],
    /// The same for messages that open with these words.
    pub notice_prefixes: &'static [&'static str],
    pub interruption_prefixes: &'static [&'static str],
    /// Whether it puts quotes around a prompt that was given on its command line.
    pub quotes_prompts: bool,
}

impl MachineText {
    pub(crate) const NONE: Self = Self {
        inserted_tags: &[],
        notice_tags: &[],
        notice_prefixes: &[],
        interruption_prefixes: &[],
        quotes_prompts: false,
    };

    fn tags(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.inserted_tags.iter().chain(self.notice_tags).copied()
    }
}

/// What a message in the user's role turns out to be.
#[derive(Debug, PartialEq, Eq)]
pub enum UserMessage {
    /// The part that a person wrote, which may be empty.
    Typed(String),
    /// The runtime's record that the user stopped the agent.
    Interruption,
    /// Written by the runtime alone.
    Notice,
}

impl UserMessage {
    /// Parses a message from any runtime. Prefer [`Runtime::typed_part`] if the runtime is known.
    pub fn parse(message: &str) -> Self {
        let known: Vec<_> = Runtime::all().map(|runtime| &runtime.machine_text).collect();
        Self::parse_with(message, &known)
    }

    fn parse_with(message: &str, known: &[&MachineText]) -> Self {
        let inserted = known.iter().flat_map(|text| text.inserted_tags);
        let rest = inserted.fold(Cow::Borrowed(message), |rest, tag| without_elements(rest, tag));
        let rest = without_app_preamble(rest.trim());
        let opens_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| rest.starts_with(prefix));
        if known.iter().any(|text| opens_with(text.interruption_prefixes)) {
            return Self::Interruption;
        }
        let Some(rest) = unwrap_slash_command(rest) else { return Self::Notice };
        let first_tag = rest.strip_prefix('<').and_then(|tag| tag.split(['>', ' ', '\n']).next());
        let is_notice = known.iter().any(|text| {
            opens_with(text.notice_prefixes) || text.tags().any(|tag| Some(tag) == first_tag)
        });
        if is_notice { Self::Notice } else { Self::Typed(rest.to_owned()) }
    }
}

impl Runtime {
    /// The part of `prompt` that a person wrote. `None` if the runtime wrote the whole message.
    pub fn typed_part(&self, prompt: &str) -> Option<String> {
        let unquoted = prompt.strip_prefix('"').and_then(|inside| inside.strip_suffix('"'));
        // Left in place, the quotes would turn the whole prompt into an exact phrase to search for.
        let prompt = unquoted.filter(|_| self.machine_text.quotes_prompts).unwrap_or(prompt);
        match UserMessage::parse_with(prompt, &[&self.machine_text]) {
            UserMessage::Typed(text) => Some(text),
            UserMessage::Interruption | UserMessage::Notice => None,
        }
    }
}

/// The names of all tags that runtimes put around their own text. Models trust these, so text from
/// a repository must not be able to open or close one.
pub fn machine_tags() -> impl Iterator<Item = &'static str> {
    Runtime::all().flat_map(|runtime| runtime.machine_text.tags()).chain(APP_TAGS)
}

/// Removes the elements that an app has put before or after the person's words.
fn without_app_preamble(text: &str) -> &str {
    let is_app_tag = |name: &&str| {
        let is_known = |word: &str| APP_TAG_WORDS.iter().any(|it| word.eq_ignore_ascii_case(it));
        name.contains(['_', '-']) && name.split(['_', '-']).any(is_known)
    };
    let after_first = |text| {
        let name = str::strip_prefix(text, '<')?.split(['>', ' ']).next().filter(is_app_tag)?;
        Some(text.split_once(&format!("</{name}>"))?.1)
    };
    let before_last = |text| {
        let name = Some(str::strip_suffix(text, '>')?.rsplit_once("</")?.1).filter(is_app_tag)?;
        Some(text.rsplit_once(&format!("<{name}>"))?.0)
    };
    let mut rest = text;
    while let Some(shorter) = after_first(rest).or_else(|| before_last(rest)) {
        rest = shorter.trim();
    }
    rest
}

/// Removes every complete `<tag>…</tag>`.
fn without_elements<'a>(text: Cow<'a, str>, tag: &str) -> Cow<'a, str> {
    let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
    if !text.contains(&open) {
        return text;
    }
    let (mut kept, mut rest) = (String::new(), &*text);
    while let Some((before, inside)) = rest.split_once(&open)
        && let Some((_, after)) = inside.split_once(&close)
    {
        kept += before;
        rest = after;
    }
    Cow::Owned(kept + rest)
}

/// Claude Code records a slash command as elements, of which the person wrote only the arguments.
fn unwrap_slash_command(message: &str) -> Option<&str> {
    if !message.starts_with("<command-") {
        return Some(message);
    }
    Some(message.split_once("<command-args>")?.1.split_once("</command-args>")?.0.trim())
}

#[cfg(test)]
mod tests {
    use crate::RuntimeId::{Claude, Gemini, Opencode, Pi};

    #[test]
    fn only_what_the_person_wrote_is_kept() {
        for (id, prompt, typed) in [
            (Claude, "<system-reminder>a</system-reminder>\nFix it", Some("Fix it")),
            (Claude, "<teammate-message from=\"a\">Fix it</teammate-message>", None),
            (Claude, "<command-name>/a</command-name><command-args> b </command-args>", Some("b")),
            (
                Pi,
                "<system_instruction>a</system_instruction>\n<app-context id=1>b</app-context> c",
                Some("c"),
            ),
            (Pi, "Fix it\n<environment_details>a</environment_details>", Some("Fix it")),
            (Pi, "<my-button>a</my-button> is red", Some("<my-button>a</my-button> is red")),
            (Claude, "<div> is misplaced", Some("<div> is misplaced")),
            (Gemini, "<hook_context>a</hook_context><hook_context>b</hook_context> c", Some("c")),
            (Gemini, "<hook_context>never closed", None),
            (Opencode, "\"fix the login\"", Some("fix the login")),
            (Pi, "\"fix the login\"", Some("\"fix the login\"")),
        ] {
            assert_eq!(id.runtime().typed_part(prompt).as_deref(), typed, "{prompt}");
        }
    }
}
