//! Follows a file, or some of its lines, back through the commits that changed it.

use pulse_base::Result;
use pulse_store::RepoPath;
use rustc_hash::FxHashSet;

use super::log::{Commit, Log, SEPARATOR};
use crate::Lines;

/// How many commits of one file are examined.
const MAX_COMMITS: usize = 200;
/// By convention, this file lists the commits that only reformatted.
const IGNORED_COMMITS: &str = "HEAD:.git-blame-ignore-revs";

#[derive(Debug, Default)]
pub struct Trace {
    /// The commits that did more than reformat or rename, newest first.
    pub commits: Vec<Commit>,
    /// What could not be looked at.
    pub gaps: Vec<String>,
}

impl Log {
    /// `lines` are numbered as in the working tree.
    pub fn trace(&self, path: &RepoPath, lines: Option<Lines>) -> Result<Trace> {
        let (path, mut gaps) = (path.as_str(), Vec::new());
        let uncommitted = |what: String| Ok(Trace { commits: Vec::new(), gaps: vec![what] });
        if self.run(&["cat-file", "-e", &format!("HEAD:{path}")]).is_err() {
            return uncommitted(format!("{path} is not committed yet"));
        }
        let count = format!("--max-count={MAX_COMMITS}");
        let options = ["--format=%x01%H", "--no-merges", "-M", &count];
        let mut last_changed = Vec::new();
        let patches = match lines {
            None => self.log(&[&options[..], &["--follow", "-p", "-U0", "--", path]].concat())?,
            Some(lines) => {
                let Some(Lines { start, end }) = self.as_committed(path, lines)? else {
                    return uncommitted("these lines are not committed yet".to_owned());
                };
                // Unlike the log, blame follows lines that were moved here from another file.
                last_changed = self.blame(path, &format!("-L{start},{end}"));
                self.log(&[&options[..], &[&format!("-L{start},{end}:{path}")]].concat())?
            }
        };

        let patches = format!("\n{patches}");
        let separator = format!("\n{SEPARATOR}");
        let patches: Vec<_> = patches
            .split(&separator)
            .skip(1)
            .map(|it| it.split_once('\n').unwrap_or((it, "")))
            .collect();
        if patches.len() == MAX_COMMITS {
            gaps.push(format!("only the last {MAX_COMMITS} commits of {path} were read"));
        }
        let ignored = self.run(&["cat-file", "blob", IGNORED_COMMITS]).unwrap_or_default();
        let mut seen: FxHashSet<_> = ignored.split_whitespace().collect();
        seen.extend(patches.iter().filter(|(_, patch)| is_cosmetic(patch)).map(|(hash, _)| *hash));
        let hashes =
            patches.iter().map(|(hash, _)| *hash).chain(last_changed.iter().map(String::as_str));
        let hashes: Vec<_> = hashes.filter(|hash| seen.insert(hash)).collect();
        Ok(Trace { commits: self.commits(&hashes)?, gaps })
    }

    /// The commits that last changed each line of `range`. It only adds to the log, so a failure
    /// is an empty answer.
    fn blame(&self, path: &str, range: &str) -> Vec<String> {
        let blame =
            ["blame", "-w", "-C", "--no-textconv", "--incremental", range, "HEAD", "--", path];
        let output = self.run(&blame).unwrap_or_default();
        let first_words = output.lines().filter_map(|line| line.split(' ').next());
        let is_hash =
            |word: &&str| word.len() >= 40 && word.bytes().all(|it| it.is_ascii_hexdigit());
        first_words.filter(is_hash).map(str::to_owned).collect()
    }

    /// Where `lines` of the working tree are in the last commit. `None` if they are all new.
    fn as_committed(&self, path: &str, lines: Lines) -> Result<Option<Lines>> {
        let diff = self.run(&["diff-index", "-p", "-U0", "HEAD", "--", path])?;
        let (mut start, mut end) = (lines.start, lines.end);
        for [old, new] in diff.lines().filter_map(hunk) {
            if new.end <= lines.start {
                start = lines.start - new.end + old.end;
            } else if new.start <= lines.start {
                start = old.start;
            }
            if new.end <= lines.end {
                end = lines.end - new.end + old.end;
            } else if new.start <= lines.end {
                end = old.end - 1;
            }
        }
        Ok((start <= end).then_some(Lines { start, end }))
    }
}

/// The old and new lines of a header such as `@@ -3,2 +3 @@`.
fn hunk(line: &str) -> Option<[std::ops::Range<u32>; 2]> {
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    let range = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        let (start, count): (u32, u32) = (start.parse().ok()?, count.parse().ok()?);
        // An empty range is given by the line before it.
        let start = start + u32::from(count == 0);
        Some(start..start + count)
    };
    Some([range(old)?, range(new)?])
}

/// True if a patch changes nothing but what a formatter does: spacing, line breaks, the style of
/// quotes, and separators at the end of a list or statement.
fn is_cosmetic(patch: &str) -> bool {
    let side = |sign: char| {
        let hunks = patch.lines().skip_while(|line| !line.starts_with("@@"));
        let lines = hunks.filter_map(move |line| line.strip_prefix([sign, ' ']));
        lines.flat_map(str::chars).filter(|it| !it.is_whitespace() && !"'\",;".contains(*it))
    };
    side('-').eq(side('+'))
}
