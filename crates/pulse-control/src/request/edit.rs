//! A change to one file, and the content that it would produce.

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Change {
    pub path: String,
    pub edit: Edit,
    pub moved_to: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Edit {
    Write(String),
    Replace(Vec<Replacement>),
    Patch(Vec<Hunk>),
    Delete,
    /// Changes the file in a way that cannot be worked out from the call.
    Unspecified,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Replacement {
    pub old: String,
    pub new: String,
    pub all: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Hunk {
    /// A line that comes somewhere before the old ones.
    pub after: Option<String>,
    pub old: Vec<String>,
    pub new: Vec<String>,
    pub at_end: bool,
}

impl Edit {
    /// What would become of `content`, or why that cannot be told. Several agents fall back on
    /// guessing where an inexact edit goes; a guess cannot be judged.
    pub(crate) fn applied_to(&self, content: &str) -> Result<String, &'static str> {
        match self {
            Self::Write(new) => Ok(new.clone()),
            Self::Delete => Ok(String::new()),
            Self::Replace(replacements) => replacements
                .iter()
                .try_fold(unix(content), |content, replacement| replacement.applied_to(&content)),
            Self::Patch(hunks) => {
                patched(content, hunks).ok_or("the patch's lines are not in the file")
            }
            Self::Unspecified => Err("the call does not say what the file will hold"),
        }
    }
}

impl Replacement {
    fn applied_to(&self, content: &str) -> Result<String, &'static str> {
        let (old, new) = (unix(&self.old), unix(&self.new));
        if old.is_empty() {
            return if content.trim().is_empty() {
                Ok(new)
            } else {
                Err("the text to replace is empty")
            };
        }
        match content.matches(&old).count() {
            0 => Err("the text to replace is not in the file exactly as given"),
            2.. if !self.all => Err("the text to replace occurs more than once"),
            _ => Ok(content.replace(&old, &new)),
        }
    }
}

fn patched(content: &str, hunks: &[Hunk]) -> Option<String> {
    let mut lines: Vec<&str> = content.lines().collect();
    let mut from = 0;
    for hunk in hunks {
        if let Some(anchor) = &hunk.after {
            from = find(&lines, from, std::slice::from_ref(anchor))? + 1;
        }
        let start = match hunk.old.as_slice() {
            [] => lines.len(),
            old if hunk.at_end => find(&lines, lines.len().checked_sub(old.len())?, old)?,
            old => find(&lines, from, old)?,
        };
        lines.splice(start..start + hunk.old.len(), hunk.new.iter().map(String::as_str));
        if !hunk.old.is_empty() {
            from = start + hunk.new.len();
        }
    }
    Some(lines.join("\n") + "\n")
}

/// As Codex looks for a hunk: exactly, then ignoring trailing space, then any space around a line.
fn find(lines: &[&str], from: usize, wanted: &[String]) -> Option<usize> {
    let leniencies: [fn(&str) -> &str; 3] = [|line| line, str::trim_end, str::trim];
    leniencies.iter().find_map(|trim| {
        let matches = |window: &[&str]| {
            window.iter().zip(wanted).all(|(line, wanted)| trim(line) == trim(wanted))
        };
        Some(from + lines.get(from..)?.windows(wanted.len()).position(matches)?)
    })
}

fn unix(text: &str) -> String {
    text.replace("\r\n", "\n")
}
