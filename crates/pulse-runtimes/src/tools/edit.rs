//! A change to one file, and the content that it would produce.

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    pub edit: Edit,
    pub moved_to: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Edit {
    Write(String),
    Replace(Vec<Replacement>),
    Patch(Vec<Hunk>),
    Delete,
    /// Replaces the whole file with content that the call does not give, as `> FILE` does.
    Overwrite,
    /// Changes part of the file in a way that the call does not spell out.
    Unspecified,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub all: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hunk {
    /// The text after `@@`: a line somewhere above the hunk.
    pub(super) anchor: Option<String>,
    /// Each line with its sign: `+`, `-`, or a space for context.
    pub(super) lines: Vec<(char, String)>,
    pub(super) at_end: bool,
}

impl Change {
    /// The file, and its new path if it is moved.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        [self.path.as_str()].into_iter().chain(self.moved_to.as_deref())
    }
}

impl Hunk {
    /// The lines that have one of `signs`.
    pub fn lines(&self, signs: &str) -> impl Iterator<Item = &str> {
        self.lines
            .iter()
            .filter(move |(sign, _)| signs.contains(*sign))
            .map(|(_, line)| line.as_str())
    }
}

impl Edit {
    /// The content after this edit, or why it cannot be known. Some runtimes guess where an inexact
    /// edit belongs; Pulse cannot predict the guess, so that is an error.
    pub fn applied_to(&self, content: &str) -> Result<String, &'static str> {
        match self {
            Self::Write(new) => Ok(new.clone()),
            Self::Delete => Ok(String::new()),
            Self::Replace(replacements) => {
                replacements.iter().try_fold(with_lf(content), |content, replacement| {
                    replacement.applied_to(&content)
                })
            }
            Self::Patch(hunks) => {
                patched(content, hunks).ok_or("the patch's lines are not in the file")
            }
            Self::Overwrite | Self::Unspecified => {
                Err("the call does not say what the file will hold")
            }
        }
    }
}

impl Replacement {
    fn applied_to(&self, content: &str) -> Result<String, &'static str> {
        let (old, new) = (with_lf(&self.old), with_lf(&self.new));
        match content.matches(&old).count() {
            _ if old.is_empty() && content.trim().is_empty() => Ok(new),
            _ if old.is_empty() => Err("the text to replace is empty"),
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
        if let Some(anchor) = &hunk.anchor {
            from = find(&lines, from, &[anchor])? + 1;
        }
        let [old, new] = [" -", " +"].map(|signs| hunk.lines(signs).collect::<Vec<_>>());
        let start = match old.as_slice() {
            [] => lines.len(),
            old if hunk.at_end => find(&lines, lines.len().checked_sub(old.len())?, old)?,
            old => find(&lines, from, old)?,
        };
        if !old.is_empty() {
            from = start + new.len();
        }
        lines.splice(start..start + old.len(), new);
    }
    Some(lines.join("\n") + "\n")
}

/// Searches as Codex does: exactly, then ignoring trailing space, then ignoring indentation too.
fn find(lines: &[&str], from: usize, wanted: &[&str]) -> Option<usize> {
    let trims: [fn(&str) -> &str; 3] = [|line| line, str::trim_end, str::trim];
    trims.iter().find_map(|trim| {
        let matches = |window: &[&str]| {
            window.iter().zip(wanted).all(|(line, wanted)| trim(line) == trim(wanted))
        };
        Some(from + lines.get(from..)?.windows(wanted.len()).position(matches)?)
    })
}

fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}
