//! Comments that warn: "do not", "keep in sync with", a workaround with a link.

use std::sync::LazyLock;

use pulse_sessions::{pattern, sentences};
use pulse_store::RepoPath;
use pulse_store::knowledge::Kind;
use pulse_syntax::{Family, Language, mask_secrets, outline};
use regex::bytes::Regex;

use super::cues::{REASONS, WARNINGS};
use super::{SourceTree, Suggestion, declaration_at};

const WORDS: std::ops::RangeInclusive<usize> = 10..=120;
const MIN_WARNING_SCORE: f32 = 2.0;
/// A mild warning reaches this only with its reason.
const MIN_SCORE: f32 = 3.0;

static NOT_A_WARNING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(todo|fixme|copyright|licen[cs]e|deprecated)\b | [@:](param|return|throws) | <param",
    )
});

/// One paragraph of a comment.
struct Paragraph {
    line: u32,
    text: String,
}

pub(super) fn ranked<'a>(trees: &'a [SourceTree]) -> impl Iterator<Item = Suggestion> + 'a {
    let mut found = Vec::new();
    for tree in trees {
        for path in &tree.files {
            let paragraphs = paragraphs(path, &tree.read(path).unwrap_or_default());
            found.extend(
                paragraphs.into_iter().filter_map(|it| Some((it.score()?, tree, path, it))),
            );
        }
    }
    found.sort_by(|one, other| other.0.total_cmp(&one.0));
    found.into_iter().filter_map(|(_, tree, path, paragraph)| paragraph.suggestion(tree, path))
}

/// The paragraphs of the comments that have lines of their own.
fn paragraphs(path: &RepoPath, code: &str) -> Vec<Paragraph> {
    let has_preprocessor = Language::of(path.as_str()).is_some_and(|it| it.family() == Family::C);
    let is_directive = |line: &str| has_preprocessor && line.trim_start().starts_with('#');
    let texts = code.lines().map(|line| if is_directive(line) { "" } else { comment_text(line) });
    let lines: Vec<_> = (1..).zip(texts).collect();
    let paragraph = |lines: &[(u32, &str)]| {
        let words: Vec<_> = lines.iter().flat_map(|(_, text)| text.split_whitespace()).collect();
        WORDS.contains(&words.len()).then(|| Paragraph { line: lines[0].0, text: words.join(" ") })
    };
    lines.split(|(_, text)| text.is_empty()).filter_map(paragraph).collect()
}

/// Empty unless `line` is a comment. A space must follow the marker, unlike in `*pointer`.
fn comment_text(line: &str) -> &str {
    let (marker, text) = line.trim().split_once([' ', '\t']).unwrap_or_default();
    let is_comment =
        ["//", "///", "//!", "/*", "/**", "*", "#", "##", "#:", "--"].contains(&marker);
    if is_comment { text.trim_end_matches(['\\', ' ']).trim_end_matches("*/").trim() } else { "" }
}

impl Paragraph {
    fn score(&self) -> Option<f32> {
        let warning = Some(WARNINGS.score(&self.text)).filter(|it| *it >= MIN_WARNING_SCORE)?;
        let score = warning + REASONS.score(&self.text);
        // Of two equal warnings, the longer explains more.
        let length = (self.text.len() as f32 / 400.0).min(1.0);
        (score >= MIN_SCORE && !NOT_A_WARNING.is_match(self.text.as_bytes()))
            .then_some(score + length)
    }

    fn suggestion(self, tree: &SourceTree, path: &RepoPath) -> Option<Suggestion> {
        let outline = outline(path.as_str(), &tree.read(path)?);
        let declaration = declaration_at(&outline, self.line);
        let subject = declaration.map_or(path.file_name(), |it| &it.qualified_name);
        let text = mask_secrets(&self.text).into_owned();
        let warning = sentences(&text).find(|it| WARNINGS.score(it) >= MIN_WARNING_SCORE);
        Some(Suggestion {
            kind: Kind::Fact,
            title: format!("{subject}: {}", warning.unwrap_or(&text).trim_end_matches('.')),
            repo: Some(tree.repo.clone()),
            anchors: vec![tree.anchor(path, declaration)],
            evidence: format!("the comment at {path}:{}", self.line),
            texts: vec![text.clone()],
            body: text,
        })
    }
}
