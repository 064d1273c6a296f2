//! The English phrases that mark a text as stating a constraint, each with a weight.

use std::sync::LazyLock;

use pulse_sessions::pattern;
use regex::bytes::Regex;

pub(super) struct Cues(Vec<(f32, Regex)>);

/// What a comment warns of.
pub(super) static WARNINGS: LazyLock<Cues> = LazyLock::new(|| {
    Cues::new(&[
        (
            3.5,
            r"\b(keep|kept|(must|should|to) (stay|remain|be)) (\w+ ){0,4}in sync\b
            | \b(this|these|values?|list|order) (must|has to|needs to) (match|mirror|agree with)\b
            | \b(if you|when|whenever) (chang|add|modif|updat|renam|remov)\w+ .{0,80}\b(also|remember to|be sure to|make sure to) (update|change|add)",
        ),
        (
            2.5,
            r"(^|[.:;!-] |please |so )(do not|don'?t|never) (remove|change|use|call|rename|reorder
            | modify|move|import|inline|replace|touch|log|close|hold|cache)\b",
        ),
        (
            3.0,
            r"\bwork(s|ing)?[- ]?around\b.*(https?://|#\d\d) | https?://.*\bwork[- ]?around
            | \b(hack|bug in)\b.*https?://",
        ),
        (
            2.0,
            r"\b(must|has to|needs? to) (always |only )?(be|come|run|happen|stay) (\w+ ){0,3}(before|after|first|last)\b
            | \bmust (not|never)\b | \border (matters|is important)",
        ),
        (2.0, r"\b(intentionally|deliberately|on purpose|purposely|purposefully)\b"),
        (1.0, r"(?-i)\b(WARNING|IMPORTANT|CAUTION|CRITICAL|SECURITY|NOT|NEVER)\b"),
    ])
});

/// What a commit message says must stay as it is.
pub(super) static CONSTRAINTS: LazyLock<Cues> = LazyLock::new(|| {
    Cues::new(&[
        (
            2.5,
            r"\bmust (not|never|always|stay|remain|keep|come|be (kept|called|held|done))\b
            | \b(should|can) never\b | \b(not|n't|never) safe\b | \bunsafe to\b
            | \bwe (can'?t|cannot|must) (\w+ )?(use|rely|assume|remove|change|call|drop)\b",
        ),
        (
            2.5,
            r"\b(intentionally|deliberately|on purpose|by design|trade-?off|(we|i) (decided|chose))\b",
        ),
        (1.5, r"\b(relies|rely|relying) on\b | \binvariant\b | \bturns out\b"),
        (
            1.0,
            r"\b(backwards?[- ]compat\w*|race|deadlock\w*|data loss|security|attacker\w*|leak\w*)\b",
        ),
        (0.5, r"\b(instead of|rather than|alternative\w*|tried)\b"),
    ])
});

/// A constraint is worth far more with its reason.
pub(super) static REASONS: LazyLock<Cues> = LazyLock::new(|| {
    Cues::new(&[(
        1.5,
        r"\b(because|otherwise|since|or else|so that|would|the reason|due to
        | to (avoid|prevent|preserve) | caus(es?|ed|ing) | breaks? | broke | deadlocks? | still needed)\b",
    )])
});

impl Cues {
    fn new(cues: &[(f32, &str)]) -> Self {
        Self(cues.iter().map(|&(weight, phrases)| (weight, pattern(phrases))).collect())
    }

    /// The sum of the weights of the cues in `text`, which is on one line.
    pub(super) fn score(&self, text: &str) -> f32 {
        self.0
            .iter()
            .filter(|(_, cue)| cue.is_match(text.as_bytes()))
            .map(|(weight, _)| weight)
            .sum()
    }
}
