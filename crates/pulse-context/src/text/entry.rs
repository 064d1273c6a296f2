//! One entry of a packet or map, and the mark by which the ledger remembers it.

use std::collections::HashMap;

use xxhash_rust::xxh3::xxh3_64;

use super::{FRAME_END, FRAME_START, inert};

const BULLET: &str = "- ";
const INDENT: &str = "\n  ";

/// In the order in which they are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Project,
    Broken,
    Failure,
    Edited,
    Knowledge,
    Pointers,
    Repositories,
    Components,
    Purposes,
    Relationships,
    Rules,
}

impl Section {
    pub(super) fn heading(self) -> Option<&'static str> {
        match self {
            Self::Project => None,
            Self::Broken => {
                Some("Your edits removed or renamed something that other code still uses:")
            }
            Self::Failure => Some("The developer's latest failing command:"),
            Self::Edited => Some("Files that were being edited before the compaction:"),
            Self::Knowledge => Some("Team knowledge that may bear on this:"),
            Self::Pointers => Some("Places that may matter:"),
            Self::Repositories => Some("Repositories:"),
            Self::Components => Some("Components:"),
            Self::Purposes => Some("Purposes:"),
            Self::Relationships => Some("Relationships:"),
            Self::Rules => Some("Rules:"),
        }
    }
}

/// A first line that is never cut, and a body that is shortened to fit the budget.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub(crate) section: Section,
    head: String,
    /// Each of its lines starts with [`INDENT`], so none can pass for a first line.
    body: String,
}

impl Entry {
    /// An entry whose mark is a hash of its first line.
    pub(crate) fn new(section: Section, head: &str) -> Self {
        let words: Vec<_> =
            head.split(['\n', '\r']).map(str::trim).filter(|part| !part.is_empty()).collect();
        let mut head = format!("{BULLET}{}", inert(&words.join(" ")));
        // Otherwise text that ends in brackets would be read as a mark.
        if head.ends_with(']') {
            head.push('.');
        }
        Self { section, head, body: String::new() }
    }

    /// An entry that ends in an explicit `mark`, so that its wording may change.
    pub(crate) fn marked(section: Section, head: &str, mark: &Mark) -> Self {
        let mut entry = Self::new(section, head);
        entry.head += &format!(" [{}]", inert(&mark.to_string()).replace('\n', " "));
        entry
    }

    pub(crate) fn with_body(self, body: &str) -> Self {
        let lines = inert(body.trim());
        let lines = lines.lines().map(str::trim_end).filter(|line| !line.is_empty());
        Self { body: lines.flat_map(|line| [INDENT, line]).collect(), ..self }
    }

    /// Puts a sentence of Pulse's own in front of a marked entry.
    pub(crate) fn after(self, sentence: &str) -> Self {
        Self { head: self.head.replacen(BULLET, &format!("{BULLET}{sentence} "), 1), ..self }
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark::of_line(&self.head)
    }

    pub(super) fn body_len(&self) -> usize {
        self.body.len()
    }

    /// The entry with at most `bytes` of body.
    pub(crate) fn cut_to(&self, bytes: usize) -> Self {
        let body = shorten(&self.body, bytes);
        let body = if body.starts_with(INDENT) { body } else { String::new() };
        Self { section: self.section, head: self.head.clone(), body }
    }

    pub(super) fn write(&self, text: &mut String) {
        text.extend([&self.head, &self.body, "\n"]);
    }
}

/// At most `bytes` of `text`, ending at a word and an ellipsis if anything was cut.
pub(crate) fn shorten(text: &str, bytes: usize) -> String {
    const ELLIPSIS: &str = "…";
    if text.len() <= bytes {
        return text.to_owned();
    }
    let kept = &text[..text.floor_char_boundary(bytes.saturating_sub(ELLIPSIS.len()))];
    let last_word = kept.rfind(char::is_whitespace).filter(|&start| start > kept.len() / 2);
    match kept[..last_word.unwrap_or(kept.len())].trim_end() {
        "" => String::new(),
        kept => format!("{kept}{ELLIPSIS}"),
    }
}

/// What the ledger keeps of an entry. It is read from the entry's first line, so the ledger of a
/// forked conversation can be recovered from the text alone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Mark {
    pub(crate) subject: String,
    /// Empty when the subject already stands for its content.
    pub(crate) revision: String,
}

impl Mark {
    pub(crate) fn new(subject: &str) -> Self {
        Self { subject: subject.to_owned(), revision: String::new() }
    }

    /// A subject whose content can change. A newer revision replaces the one delivered before.
    pub(crate) fn revised(subject: &str, content: &str) -> Self {
        Self {
            revision: format!("{:06x}", xxh3_64(content.as_bytes()) >> 40),
            ..Self::new(subject)
        }
    }

    /// Reads `subject` or `subject@revision`.
    pub(crate) fn parse(text: &str) -> Self {
        let (subject, revision) = text.rsplit_once('@').unwrap_or((text, ""));
        Self { subject: subject.to_owned(), revision: revision.to_owned() }
    }

    /// The marks of all entries in text that Pulse once delivered, oldest first.
    pub(crate) fn all_in(text: &str) -> Vec<Self> {
        let lines = text
            .lines()
            .map(|line| line.trim_start_matches(FRAME_START).trim_end_matches(FRAME_END));
        lines.filter(|line| line.starts_with(BULLET)).map(Self::of_line).collect()
    }

    fn of_line(line: &str) -> Self {
        match line.strip_suffix(']').and_then(|line| line.rsplit_once(" [")) {
            Some((_, mark)) => Self::parse(mark),
            None => Self::new(&format!("{:016x}", xxh3_64(line.as_bytes()))),
        }
    }
}

impl std::fmt::Display for Mark {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.revision.as_str() {
            "" => f.write_str(&self.subject),
            revision => write!(f, "{}@{revision}", self.subject),
        }
    }
}

/// The marks of the entries that the model still has in its context.
#[derive(Debug, Clone, Default)]
pub(crate) struct Delivered(HashMap<String, String>);

impl Delivered {
    pub(crate) fn has(&self, entry: &Entry) -> bool {
        self.has_mark(&entry.mark())
    }

    pub(crate) fn has_mark(&self, mark: &Mark) -> bool {
        self.0.get(&mark.subject) == Some(&mark.revision)
    }

    /// The ids of the records among them, and of whatever else can be revised.
    pub(crate) fn revised_subjects(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, revision)| !revision.is_empty()).map(|(id, _)| id.as_str())
    }

    /// True if an older revision of this entry was delivered.
    pub(crate) fn has_older_revision(&self, entry: &Entry) -> bool {
        let Mark { subject, revision } = entry.mark();
        self.0.get(&subject).is_some_and(|held| *held != revision)
    }
}

impl FromIterator<Mark> for Delivered {
    fn from_iter<I: IntoIterator<Item = Mark>>(marks: I) -> Self {
        Self(marks.into_iter().map(|mark| (mark.subject, mark.revision)).collect())
    }
}
