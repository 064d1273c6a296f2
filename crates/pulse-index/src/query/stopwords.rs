//! Stopwords and conversational filler.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// English function words that NLTK's list of stopwords lacks.
const MORE_ENGLISH: &str = "also cannot could either else etc however might must shall since \
    though thus us via whether whose within without would";
/// Its list includes English words.
const MIXED_LANGUAGE: &str = "hinglish";
/// One stopword of another language may be a name in the code.
const MIN_STOPWORDS_OF_A_LANGUAGE: usize = 2;

/// Words of everyday conversation with an agent. They are searched for, since any may be a name,
/// but do not count towards the relevance threshold.
const FILLER: &str = "\
    absolutely actually add added agree agreed ahead almost already alright always amazing \
    another answer anything anyway apply approach approved ask asked awesome back bad best \
    better big bit brilliant bye carry change changed changes check cheers clean code come commit \
    continue cool correct create day definitely diff different done easy else enough error \
    everything exactly excellent explain fair feel fine finish finished first fix forget get git \
    give go goes going gonna good got great guess handle handled handles handling happened hello \
    help hey hi hmm hold idea interesting keep know last later leave left let lets lgtm like list \
    little look looking looks lot love main make makes maybe mean meant merge mind minute moment \
    morning move name need never nevermind new next nice night nope note nothing oh ok okay one \
    ones oops open option options part perfect plan please pr previous proceed pull push put \
    question quick quite ready really rebase redo remove removed rest retry revert right run \
    said say second see seems sense ship shorter show simpler skip something sorry sounds start \
    step still stop stuff suggest summarise summarize summary sure take talk tell test tests \
    thank thanks thing things think third thx time today tomorrow try two understand undo use \
    wait want way well work worked working works wow write wrong yeah yep yes yesterday yet";

/// Stopwords are searched for only if a query has no other words.
pub(super) fn is_stopword(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        stop_words::get("en").iter().copied().chain(MORE_ENGLISH.split(' ')).collect()
    });
    WORDS.contains(word)
}

/// Whether `word`, in lower case, is a stopword of any language.
pub fn is_stopword_anywhere(word: &str) -> bool {
    is_stopword(word) || other_languages().any(|list| list.contains(&word))
}

/// The stopwords of the language that `words` are in, unless that is English. The language with
/// the most of its stopwords among them wins.
pub(super) fn of_other_language(words: &[String]) -> Option<&'static [&'static str]> {
    let english = words.iter().filter(|word| is_stopword(word) && word.len() > 2).count();
    let others = words.iter().filter(|word| !is_stopword(word) && !is_filler(word));
    let others: FxHashSet<&str> = others.map(String::as_str).filter(|it| it.len() > 1).collect();
    if english >= MIN_STOPWORDS_OF_A_LANGUAGE || others.len() < MIN_STOPWORDS_OF_A_LANGUAGE {
        return None;
    }
    let found = |list: &[&str]| list.iter().filter(|word| others.contains(**word)).count();
    let (count, list) = other_languages().map(|list| (found(list), list)).max_by_key(|it| it.0)?;
    (count >= MIN_STOPWORDS_OF_A_LANGUAGE).then_some(list)
}

fn other_languages() -> impl Iterator<Item = &'static [&'static str]> {
    let codes = stop_words::available_languages().iter();
    codes.filter(|code| !["en", MIXED_LANGUAGE].contains(code)).map(stop_words::get)
}

pub(super) fn is_filler(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| FILLER.split(' ').collect());
    WORDS.contains(word)
}
