//! Follow-ups that carry the work on to another file without naming it: "now add a test for it",
//! and "same in the JS SDK".

use pulse_base::Result;
use pulse_index::{Index, Kind, Match, Query, Role, Scored, SearchOptions, subject_of_file};
use pulse_store::{Repo, RepoName};
use pulse_syntax::Language;

use super::subject::is_in;
use crate::Pulse;
use crate::conversation::{Conversation, ProjectFile};
use crate::search::search_options;

const CANDIDATES: usize = 32;
/// A longer prompt, or one with more topical words, has a subject of its own.
const MAX_WORDS: usize = 16;
const MAX_TOPICAL_WORDS: usize = 3;
/// How many of the latest files "it" may refer to.
const MAX_ANTECEDENTS: usize = 3;
const MAX_REPLY_BYTES: usize = 2_000;

const TEST_NOUNS: &str = "test tests spec specs";
const TEST_VERBS: &str = "add write create need cover extend update missing";
const REPEAT_WORDS: &str = "same also too likewise similarly port mirror equivalent well";
const PREPOSITIONS: &str = "in for to on";

/// The file that `prompt` means, with the reason, if it is such a follow-up.
pub(super) fn find(
    pulse: &Pulse,
    index: &Index,
    prompt: &str,
    conversation: &Conversation,
) -> Result<Option<(Match, String)>> {
    let words: Vec<_> = prompt.split_whitespace().take(MAX_WORDS + 1).collect();
    let has = |list| words.iter().any(|word| is_in(list, word));
    let wants_test = has(TEST_NOUNS) && has(TEST_VERBS) && !names_another_subject(&words);
    if !(wants_test || has(REPEAT_WORDS))
        || words.len() > MAX_WORDS
        || Query::new(prompt, &[]).topical_words() > MAX_TOPICAL_WORDS
    {
        return Ok(None);
    }
    let finder = Finder { pulse, index, conversation };
    for source in conversation.working_set.by_focus().take(MAX_ANTECEDENTS) {
        let found = match wants_test {
            true => finder.test_of(source)?.zip(Some("the test of")),
            false => finder.counterpart_of(source, &words)?.zip(Some("the counterpart of")),
        };
        if let Some((found, relation)) = found {
            return Ok(Some((found, format!("{relation} {}:{}", source.repo, source.path))));
        }
    }
    Ok(None)
}

/// True of "add a test for refunds", and false of "add a test for it" and "add some tests".
fn names_another_subject(words: &[&str]) -> bool {
    let after = words.iter().skip_while(|word| !is_in("for of", word)).nth(1);
    after.is_some_and(|word| !is_in("it this that these those them", word))
}

struct Finder<'a> {
    pulse: &'a Pulse,
    index: &'a Index,
    conversation: &'a Conversation,
}

impl Finder<'_> {
    /// The test that is named after `source`. Of several, the one whose path is most like its own.
    fn test_of(&self, source: &ProjectFile) -> Result<Option<Match>> {
        let subject = subject_of_file(source.path.as_str());
        let query = format!("tests for {}", source.path.as_str().replace(['/', '.'], " "));
        self.best(&query, Some(&source.repo), |file| {
            let is_its_test = file.role == Role::Test && subject_of_file(file.path) == subject;
            is_its_test.then(|| shared_folders(file.path, source.path.as_str()))
        })
    }

    /// The file most like `source` in the repository or folder that the prompt describes.
    fn counterpart_of(&self, source: &ProjectFile, words: &[&str]) -> Result<Option<Match>> {
        let place = words.iter().skip_while(|word| !is_in(PREPOSITIONS, word));
        let place: Vec<_> = place.flat_map(|word| name_words(word)).collect();
        let place: Vec<_> =
            place.iter().filter(|it| !pulse_index::is_stopword_anywhere(it)).collect();
        let repos = self.pulse.project().repos();
        let fit = |repo: &Repo, path: &str| {
            let known = place_words(repo, path);
            place.iter().filter(|word| known.contains(word)).count()
        };
        let own = self.pulse.project().repo(source.repo.as_str())?;
        let named = repos.iter().filter(|repo| fit(repo, "") > fit(own, ""));
        let only_repo = named.max_by_key(|repo| fit(repo, "")).map(|repo| &repo.name);

        let subject = subject_of_file(source.path.as_str());
        let fit_of_source = fit(own, source.path.as_str());
        self.best(&self.describe(source)?, only_repo, |file| {
            let repo = repos.iter().find(|repo| Some(&repo.name) == file.repo)?;
            let (fit, has_its_name) = (fit(repo, file.path), subject_of_file(file.path) == subject);
            let is_elsewhere = only_repo.is_some() || fit > fit_of_source;
            let is_alike = has_its_name || file.evidence >= 0 || only_repo.is_some();
            (file.role == Role::Main && is_elsewhere && is_alike)
                .then_some(2 * fit + usize::from(has_its_name))
        })
    }

    /// A query for files like `source`: its name, what the agent said of it, and its declarations.
    fn describe(&self, source: &ProjectFile) -> Result<String> {
        let viewpoint = self.pulse.viewpoint();
        let titles = self.index.titles_of(&source.repo, &source.path, &viewpoint)?;
        let reply = &self.conversation.last_reply;
        let name = source.path.file_name().split('.').next().unwrap_or_default();
        let reply = &reply[..reply.floor_char_boundary(MAX_REPLY_BYTES)];
        Ok(format!("{name}\n{reply}\n{}", titles.join(" ")))
    }

    /// The match to which `merit` gives the most, and among equals the best ranked.
    fn best(
        &self,
        query: &str,
        only_repo: Option<&RepoName>,
        merit: impl Fn(&Scored) -> Option<usize>,
    ) -> Result<Option<Match>> {
        let options = SearchOptions {
            one_per_file: true,
            only_repo: only_repo.cloned(),
            ..search_options(self.pulse, CANDIDATES)
        };
        let ranking = self.index.rank(&Query::new(query, &[]), &options)?;
        let files = ranking.scored.iter().enumerate().filter(|(_, it)| it.kind != Kind::Knowledge);
        let merits = files.rev().filter_map(|(position, file)| Some((position, merit(file)?)));
        let best = merits.max_by_key(|(_, merit)| *merit);
        best.map(|(position, _)| ranking.read(position)).transpose()
    }
}

fn shared_folders(one: &str, other: &str) -> usize {
    one.split('/').filter(|name| other.split('/').any(|it| it == *name)).count()
}

/// The words by which someone might describe where `path` is: those of its repository, its
/// folders and its language.
fn place_words(repo: &Repo, path: &str) -> Vec<String> {
    let (folders, _) = path.rsplit_once('/').unwrap_or_default();
    let language = Language::of(path).map_or("", Language::name);
    let (_, ending) = path.rsplit_once('.').unwrap_or_default();
    let names = [repo.name.as_str(), folders, language, ending].into_iter();
    names.chain(repo.tags.iter().map(String::as_str)).flat_map(name_words).collect()
}

/// In lower case, with one word for each language whatever it was called.
fn name_words(name: &str) -> impl Iterator<Item = String> {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| {
        let word = word.to_lowercase();
        let language = Language::of(format!("file.{word}")).filter(|it| it.is_program());
        match language.map_or(word, |language| language.name().to_lowercase()) {
            // People say "the JS SDK" of one that is written in TypeScript.
            name if is_in("typescript tsx node", &name) => "javascript".to_owned(),
            name => name,
        }
    })
}
