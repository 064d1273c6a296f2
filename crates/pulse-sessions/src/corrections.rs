//! Instructions that the user has had to give again, in another session.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use pulse_base::Result;
use regex::bytes::Regex;
use rustc_hash::FxHashSet;

use crate::Conversation;
use crate::conversation::{pattern, sentences};
use crate::formats::session_files;

/// A longer prompt is a plan, a template or pasted text.
const MAX_PROMPT_WORDS: u32 = 80;
/// The Jaccard similarity at which two sentences say the same.
const MIN_SIMILARITY: f64 = 0.5;
const MIN_TERMS: usize = 2;
const STEM_LETTERS: usize = 5;
const MAX_WORDINGS: usize = 3;
const FILLER: &str = "a also always an and any are be but do don't dont for i in instead is it make \
    never no not of ok on please remember should stop sure that the this to we you";

static INSTRUCTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\W*((no|nope|ok|okay|also|and|but|please|again|remember|actually|wait)\W+)*(don'?t | do not
        | never | always | stop \w+ing | use .*\b(instead|not) | you forgot | i told you
        | (you|we) (should |must )?(always|never) | you (should not|shouldn'?t|must not) | we (don'?t )?use)\b",
    )
});
/// Questions, and instructions that hold for one turn.
static PASSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\?$ | \b(yet|now|just|anything|any changes|this time|here|never ?mind|don'?t (know|think|see|worry))\b",
    )
});

/// One instruction, as it was given in several sessions.
#[derive(Debug)]
pub struct Correction {
    pub wordings: Vec<String>,
    /// The working directory of each of those sessions.
    pub folders: Vec<Option<PathBuf>>,
}

#[derive(Debug)]
pub struct Corrections {
    pub sessions_read: usize,
    /// The most repeated come first.
    pub corrections: Vec<Correction>,
}

struct Instruction {
    text: String,
    terms: BTreeSet<String>,
    session: usize,
    /// False in a session's first prompt, which corrects nothing.
    is_follow_up: bool,
}

/// Reads the session files at or under `paths`, if `is_wanted` accepts their working directory.
pub fn repeated_corrections(
    paths: &[PathBuf],
    is_wanted: impl Fn(Option<&Path>) -> bool,
) -> Result<Corrections> {
    let (mut folders, mut groups) = (Vec::new(), Vec::<Vec<Instruction>>::new());
    // A resumed or forked session repeats the prompts of its parent.
    let mut seen = FxHashSet::default();
    for path in paths {
        for conversation in conversations_at(path)?.filter(|it| is_wanted(it.folder.as_deref())) {
            for (number, (event, prompt)) in conversation.prompts().enumerate() {
                let is_new = seen.insert((event.at, event.message_id.clone(), prompt.text.clone()));
                let said =
                    sentences(&prompt.text).filter(|_| is_new && prompt.words <= MAX_PROMPT_WORDS);
                for new in said.filter_map(|it| Instruction::parse(it, folders.len(), number > 0)) {
                    match groups.iter_mut().find(|group| group[0].says_the_same(&new)) {
                        Some(group) => group.push(new),
                        None => groups.push(vec![new]),
                    }
                }
            }
            folders.push(conversation.folder);
        }
    }

    let mut corrections: Vec<_> =
        groups.iter().filter_map(|it| Correction::of(it, &folders)).collect();
    corrections.sort_by_key(|correction| Reverse(correction.folders.len()));
    Ok(Corrections { sessions_read: folders.len(), corrections })
}

/// A file that is named must be a session. In a folder, other files are passed over.
fn conversations_at(path: &Path) -> Result<impl Iterator<Item = Conversation>> {
    let (named, files) = match path.is_dir() {
        true => (None, session_files(path)?),
        false => (Some(Conversation::read(path)?), Vec::new()),
    };
    // A subagent's prompts are written by an agent.
    let own = files.into_iter().filter(|file| !file.iter().any(|part| part == "subagents"));
    Ok(named.into_iter().chain(own.filter_map(|file| Conversation::read(&file).ok())))
}

impl Instruction {
    fn parse(sentence: &str, session: usize, is_follow_up: bool) -> Option<Self> {
        let plain = sentence.replace('’', "'").to_lowercase();
        if !INSTRUCTION.is_match(plain.as_bytes()) || PASSING.is_match(plain.as_bytes()) {
            return None;
        }
        let words = plain.split(|c: char| !c.is_alphanumeric() && c != '\'');
        let words =
            words.filter(|word| !word.is_empty() && !FILLER.split(' ').any(|it| it == *word));
        let terms: BTreeSet<_> = words.map(|it| it.chars().take(STEM_LETTERS).collect()).collect();
        (terms.len() >= MIN_TERMS).then(|| Self {
            text: sentence.into(),
            terms,
            session,
            is_follow_up,
        })
    }

    fn says_the_same(&self, other: &Self) -> bool {
        let shared = self.terms.intersection(&other.terms).count();
        shared >= MIN_TERMS
            && shared as f64 >= MIN_SIMILARITY * self.terms.union(&other.terms).count() as f64
    }
}

impl Correction {
    fn of(group: &[Instruction], folders: &[Option<PathBuf>]) -> Option<Self> {
        let sessions: BTreeSet<_> = group.iter().map(|it| it.session).collect();
        let mut seen = FxHashSet::default();
        let wordings =
            group.iter().map(|it| it.text.clone()).filter(|it| seen.insert(it.to_lowercase()));
        (sessions.len() > 1 && group.iter().any(|it| it.is_follow_up)).then(|| Self {
            wordings: wordings.take(MAX_WORDINGS).collect(),
            folders: sessions.iter().map(|&session| folders[session].clone()).collect(),
        })
    }
}
