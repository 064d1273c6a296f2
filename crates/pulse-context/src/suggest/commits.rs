//! Reverts that give their reason, and commits that explain a constraint at length.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use pulse_base::{Checkout, Environment, Git};
use pulse_sessions::pattern;
use pulse_store::RepoPath;
use pulse_store::knowledge::Kind;
use pulse_syntax::outline;
use regex::bytes::Regex;

use super::cues::{CONSTRAINTS, REASONS};
use super::{SourceTree, Suggestion, declaration_at};

const MAX_COMMITS: &str = "--max-count=10000";
const MIN_WORDS: usize = 40;
const MIN_REVERT_WORDS: usize = 12;
const MAX_WORDS: usize = 350;
const MIN_CONSTRAINT_SCORE: f32 = 2.5;
const REVERT_SCORE: f32 = 2.5;
/// Reached only with a reason, or with several constraints.
const MIN_SCORE: f32 = 3.5;
/// A commit that changes more files, or lists more items, is about more than one thing.
const MAX_FILES: usize = 4;
const MAX_LIST_ITEMS: usize = 4;
const MAX_ANCHORS: usize = 2;
/// Shorter lines, such as a closing brace, are found everywhere.
const MIN_LINE_BYTES: usize = 20;

static REVERT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\S+: )?revert\b"));
static CHORE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(bump|release|upgrade|docs?|typos?|deps|tests?|ci|lint|style)\b"));
/// Trailers, and the headings and checklists of a pull request's template.
static BOILERPLATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^([a-z]+-)+[a-z]+:\s | ^this reverts commit [0-9a-f]+\.?$ | ^(#+\s|---|<!--) | ^\s*[-*] \[",
    )
});

struct Commit<'a> {
    id: &'a str,
    date: &'a str,
    subject: &'a str,
    message: &'a str,
}

/// A commit whose message is worth a record, if its code is still there.
struct Candidate<'a> {
    score: f32,
    tree: &'a SourceTree<'a>,
    id: String,
    is_revert: bool,
    suggestion: Suggestion,
}

pub(super) fn ranked<'a>(
    env: &'a Environment,
    trees: &'a [SourceTree],
    warnings: &mut Vec<String>,
) -> impl Iterator<Item = Suggestion> + use<'a> {
    let mut found = Vec::new();
    for tree in trees {
        if Checkout::at(tree.root).is_some_and(|it| it.common_dir.join("shallow").exists()) {
            warnings.push(format!(
                "{} is a shallow clone, so its older commits were not read",
                tree.repo
            ));
        }
        let format = "--format=%x00%H%n%ad%n%s%n%b";
        let arguments = [
            "log",
            MAX_COMMITS,
            "--no-merges",
            "--date=short",
            format,
            "--ignore-missing",
            "HEAD",
            "--",
        ];
        match Git::new(env, tree.root).text(arguments) {
            Ok(log) => found.extend(candidates(tree, &log)),
            Err(cause) => warnings.push(cause.to_string()),
        }
    }
    found.sort_by(|one, other| other.score.total_cmp(&one.score));
    found.into_iter().filter_map(|candidate| candidate.anchored(env))
}

fn candidates<'a>(tree: &'a SourceTree, log: &str) -> Vec<Candidate<'a>> {
    let commits: Vec<_> = log.split('\0').filter_map(Commit::parse).collect();
    let scored = commits.iter().enumerate().filter_map(|(at, commit)| {
        let candidate = commit.candidate(tree)?;
        let is_undone = commits[..at].iter().any(|later| later.undoes(commit));
        (!is_undone).then_some(candidate)
    });
    scored.collect()
}

impl<'a> Commit<'a> {
    fn parse(entry: &'a str) -> Option<Self> {
        let mut parts = entry.splitn(4, '\n');
        Some(Self {
            id: parts.next()?,
            date: parts.next()?,
            subject: parts.next()?,
            message: parts.next()?,
        })
    }

    /// Whether this reverts `earlier`, or applies again what that reverted.
    fn undoes(&self, earlier: &Self) -> bool {
        let reverted = earlier.subject.split('"').nth(1).filter(|_| earlier.is_revert());
        self.message.contains(earlier.id) && self.is_revert()
            || reverted.is_some_and(|subject| self.subject.contains(subject))
    }

    fn is_revert(&self) -> bool {
        REVERT.is_match(self.subject.as_bytes())
    }

    fn candidate<'t>(&self, tree: &'t SourceTree) -> Option<Candidate<'t>> {
        let lines: Vec<_> =
            self.message.lines().filter(|it| !BOILERPLATE.is_match(it.as_bytes())).collect();
        let words: Vec<_> = lines.iter().flat_map(|line| line.split_whitespace()).collect();
        let items = lines.iter().filter(|line| line.starts_with("* ") || line.starts_with("- "));
        let is_revert = self.is_revert();
        let min_words = if is_revert { MIN_REVERT_WORDS } else { MIN_WORDS };
        if !(min_words..=MAX_WORDS).contains(&words.len())
            || items.count() > MAX_LIST_ITEMS
            || CHORE.is_match(self.subject.as_bytes())
        {
            return None;
        }
        let text = words.join(" ");
        let constraint = CONSTRAINTS.score(&text) + if is_revert { REVERT_SCORE } else { 0.0 };
        let score = constraint + REASONS.score(&text);
        if constraint < MIN_CONSTRAINT_SCORE || score < MIN_SCORE {
            return None;
        }
        let paragraphs = lines.split(|line| line.trim().is_empty()).filter(|it| !it.is_empty());
        let suggestion = Suggestion {
            kind: Kind::Decision,
            title: self.subject.to_owned(),
            body: paragraphs.map(|lines| lines.join("\n")).collect::<Vec<_>>().join("\n\n"),
            repo: Some(tree.repo.clone()),
            anchors: Vec::new(),
            evidence: format!("commit {:.10} of {}", self.id, self.date),
            texts: vec![text],
        };
        Some(Candidate { score, tree, id: self.id.to_owned(), is_revert, suggestion })
    }
}

impl Candidate<'_> {
    /// Anchors the suggestion where the commit's lines are now. `None` if most of them are gone.
    fn anchored(self, env: &Environment) -> Option<Suggestion> {
        let files = self.added_lines(env)?;
        let added: usize = files.iter().map(|(_, lines)| lines.len()).sum();
        let (mut surviving, mut lines_by_anchor) = (0, HashMap::new());
        for (path, mut lines) in files.iter().cloned() {
            let Some(text) = self.tree.read(&path) else { continue };
            let outline = outline(path.as_str(), &text);
            for (number, _) in (1..).zip(text.lines()).filter(|(_, line)| lines.remove(line.trim()))
            {
                surviving += 1;
                if let Some(declaration) = declaration_at(&outline, number) {
                    *lines_by_anchor
                        .entry(self.tree.anchor(&path, Some(declaration)))
                        .or_insert(0) += 1;
                }
            }
        }
        let mut anchors: Vec<(String, i32)> = lines_by_anchor.into_iter().collect();
        anchors.sort_by_key(|(anchor, lines)| (-lines, anchor.clone()));
        let mut anchors: Vec<_> = anchors.into_iter().take(MAX_ANCHORS).map(|it| it.0).collect();
        if anchors.is_empty() {
            anchors.push(self.tree.anchor(&files.first()?.0, None));
        }
        // A revert may only delete.
        let is_current = surviving * 2 >= added && (added > 0 || self.is_revert);
        is_current.then_some(Suggestion { anchors, ..self.suggestion })
    }

    /// The lines that the commit added to each file of production code that still exists.
    fn added_lines(&self, env: &Environment) -> Option<Vec<(RepoPath, HashSet<String>)>> {
        let options =
            ["--format=", "-U0", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv"];
        let git = Git::new(env, self.tree.root);
        let patch = git.text(["show"].into_iter().chain(options).chain([&*self.id])).ok()?;
        let file = |patch: &str| {
            let mut lines = patch.lines();
            let path = RepoPath::new(lines.next()?.trim_end()).ok()?;
            let added = lines.filter_map(|line| line.strip_prefix('+')).map(str::trim);
            let added = added.filter(|line| line.len() >= MIN_LINE_BYTES).map(Into::into);
            self.tree.files.binary_search(&path).is_ok().then(|| (path, added.collect()))
        };
        let files: Vec<_> = patch.split("\n+++ ").skip(1).filter_map(file).collect();
        (files.len() <= MAX_FILES).then_some(files)
    }
}
