//! How anchored code has changed since it was verified, and in which commits.
//!
//! The verified version is found in git's history by its fingerprint. A stored commit id would not
//! survive a rebase or a squash, and code is often verified before it is committed.

use std::fmt::Write;

use pulse_base::{Git, decode};
use pulse_syntax::{mask_secrets, outline};
use serde::Serialize;
use similar::TextDiff;

use super::{Anchor, Verifications, read_code};
use crate::{Location, Record};

const MAX_COMMITS: &str = "--max-count=100";
const MAX_DIFF_LINES: usize = 200;
const CONTEXT_LINES: usize = 3;

/// What has happened to the code of one outdated anchor.
#[derive(Debug, Serialize)]
pub struct CodeChange {
    pub anchor: String,
    /// Unified, from the verified version to the working tree; `None` if that version is not found.
    pub diff: Option<String>,
    /// The commits that changed the code, newest first.
    pub commits: Vec<Commit>,
    /// Whether the working tree changes it too.
    pub uncommitted: bool,
}

#[derive(Debug, Serialize)]
pub struct Commit {
    pub id: String,
    pub date: String,
    pub author: String,
    pub subject: String,
}

/// A commit that touched the anchored file, with the file's object ids before and after.
struct Revision {
    commit: Commit,
    before: String,
    after: String,
}

struct History<'a> {
    git: Git,
    anchor: &'a Anchor,
}

impl Location {
    /// One change for each outdated anchor of `record`. Check its anchors first.
    pub(in crate::knowledge) fn code_changes(&self, record: &Record) -> Vec<CodeChange> {
        let verifications = self.project.knowledge().verifications(record);
        let change = |anchor: &Anchor| {
            let root = self.root_of(anchor)?;
            let history = History { git: Git::new(self.project.home().env(), root), anchor };
            Some(history.change(&verifications, read_code(root, &anchor.path).as_deref()))
        };
        record.anchors.iter().filter(|it| it.state.is_outdated()).filter_map(change).collect()
    }
}

impl Anchor {
    /// The fingerprint of this anchor's code as it was in `commit`.
    pub(in crate::knowledge) fn fingerprint_at(&self, git: &Git, commit: &str) -> Option<String> {
        let mut paths = self.paths();
        self.fingerprint_in(&paths.find_map(|path| read_object(git, &format!("{commit}:{path}")))?)
    }
}

impl History<'_> {
    fn change(&self, verifications: &Verifications, now: Option<&str>) -> CodeChange {
        let anchor = self.anchor;
        let is_verified = |revision: &Revision| {
            let fingerprint = self.fingerprint_of(&revision.after);
            fingerprint.is_some_and(|it| verifications.has_fingerprint(anchor, &it))
        };
        // With `-m`, the result of a merge is a version too.
        let verified = self.revisions(["-m", "HEAD"]).into_iter().find(is_verified);
        let mut since = verified.as_ref().map_or_else(Vec::new, |verified| {
            self.revisions(["--no-merges", &format!("{}..HEAD", verified.commit.id)])
        });
        since.retain(|it| self.fingerprint_of(&it.before) != self.fingerprint_of(&it.after));
        since.dedup_by(|one, other| one.commit.id == other.commit.id);

        let then = verified.and_then(|verified| read_object(&self.git, &verified.after));
        CodeChange {
            anchor: anchor.to_string(),
            diff: then.map(|then| diff(anchor, &then, now.unwrap_or_default())),
            commits: since.into_iter().map(|revision| revision.commit).collect(),
            uncommitted: anchor.fingerprint_at(&self.git, "HEAD")
                != now.and_then(|text| anchor.fingerprint_in(text)),
        }
    }

    fn revisions(&self, selection: [&str; 2]) -> Vec<Revision> {
        let mut arguments = vec!["--literal-pathspecs", "log", MAX_COMMITS, "--raw", "--no-abbrev"];
        arguments.extend(["--root", "-M", "--date=short", "--format=%x00%H%n%ad%n%an%n%s"]);
        arguments.extend(selection.into_iter().chain(["--"]));
        arguments.extend(self.anchor.paths().map(|path| path.as_str()));
        let log = self.git.text(arguments).unwrap_or_default();
        log.split('\0').filter_map(Revision::parse).collect()
    }

    fn fingerprint_of(&self, object: &str) -> Option<String> {
        self.anchor.fingerprint_in(&read_object(&self.git, object)?)
    }
}

impl Revision {
    fn parse(entry: &str) -> Option<Self> {
        let mut lines = entry.lines();
        let mut next = || lines.next().map(|line| mask_secrets(line).into_owned());
        let commit = Commit { id: next()?, date: next()?, author: next()?, subject: next()? };
        // `:MODE MODE BEFORE AFTER STATUS`
        let mut objects = lines.find(|line| line.starts_with(':'))?.split(' ').skip(2);
        Some(Self { commit, before: objects.next()?.into(), after: objects.next()?.into() })
    }
}

fn read_object(git: &Git, object: &str) -> Option<String> {
    decode(&git.bytes(["cat-file", "blob", object]).ok()?)
}

/// Compares only the anchored declaration, or the whole file if the anchor names none.
fn diff(anchor: &Anchor, then: &str, now: &str) -> String {
    let (then, now) = (mask_secrets(then), mask_secrets(now));
    let ((old_start, old), (new_start, new)) = match declaration(anchor, &then) {
        Some(old) => (old, declaration(anchor, &now).unwrap_or_default()),
        None => ((1, then.lines().collect()), (1, now.lines().collect())),
    };
    let diff = TextDiff::from_slices(&old, &new);
    let mut text = String::new();
    for hunk in diff.grouped_ops(CONTEXT_LINES) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let old = first.old_range().start..last.old_range().end;
        let new = first.new_range().start..last.new_range().end;
        let (from, to) = (old_start + old.start, new_start + new.start);
        let _ = writeln!(text, "@@ -{from},{} +{to},{} @@", old.len(), new.len());
        for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
            let _ = writeln!(text, "{}{}", change.tag(), change.value());
        }
    }
    let mut lines = text.split_inclusive('\n');
    let shown: String = lines.by_ref().take(MAX_DIFF_LINES).collect();
    match lines.count() {
        0 => shown,
        more => format!("{shown}… and {more} more\n"),
    }
}

/// The first line's number and the lines of the declarations that the anchor names.
fn declaration<'a>(anchor: &Anchor, text: &'a str) -> Option<(usize, Vec<&'a str>)> {
    let symbol = anchor.symbol.as_deref()?;
    let mut named = outline(anchor.path.as_str(), text);
    named.retain(|declaration| declaration.is_named(symbol));
    let (start, end) = (named.first()?.start_line as usize, named.last()?.end_line as usize);
    Some((start, text.lines().take(end).skip(start - 1).collect()))
}
