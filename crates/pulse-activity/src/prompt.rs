//! Tells a prompt that points at a failure ("fix that") from one with a subject of its own.

/// Beginnings of words that say that something is wrong.
const TROUBLE: &[&str] = &[
    "break",
    "broke",
    "bug",
    "crash",
    "debug",
    "diagnos",
    "error",
    "exception",
    "fail",
    "fix",
    "green",
    "happen",
    "investigat",
    "panic",
    "pass",
    "problem",
    "repair",
    "resolv",
    "solv",
    "stack",
    "traceback",
    "troubleshoot",
    "wrong",
];
/// The same for fix, error, fail and broken in other languages, whatever their ending. In order:
/// French, Spanish, Portuguese and Italian; German and Dutch; Polish, Russian and Turkish; Chinese,
/// Japanese and Korean.
const TROUBLE_IN_OTHER_LANGUAGES: &str = "corrig corrij corregg répar repara arregl consert aggiust \
    erreur errore erro échou échec falla fallo falló falha fallis cassé \
    beheb reparier korrigier fehler fehlschl kaputt repareer herstel foutmelding \
    napraw błąd błęd исправ почин ошибк падает сломал düzelt hata \
    修复 修復 修正 错误 錯誤 报错 失败 失敗 直して エラー 고쳐 수정 오류 에러 실패";
/// Short for "that", which the lists of stopwords lack.
const DEMONSTRATIVES: &[&str] =
    &["ça", "ca", "cela", "ceci", "bitte", "favor", "это", "이거", "그거"];
/// In a script without spaces, a longer run of letters has a subject of its own.
const MAX_UNSPACED_LETTERS: usize = 9;
const ENDINGS: &[&str] = &["", "d", "e", "ed", "es", "ing", "n", "s", "trace", "ure", "ures"];
/// Words that only mean trouble after a negation, as in "it does not work".
const SUCCESS: &[&str] = &["build", "building", "compile", "compiling", "run", "work", "working"];
const NEGATIONS: &[&str] = &["cant", "didnt", "doesnt", "dont", "isnt", "not", "stopped", "wont"];
/// Words that give a prompt no subject.
const FILLER: &str = "a about above again ahead all also am an any are at back be been can cause \
    caused causes causing check ci code come command compiler could current did do does down \
    earlier explain figure find for from get getting give go going got had has have hello help \
    here hey hi hmm how i im in into is issue issues it its ive just keep keeps last latest let \
    lets look looks make me mean means message my need no now of off oh ok okay on one ones oops \
    our out output please pls previous quick quickly ran really recent right root saw script see \
    seeing seems shell should so something still suite take tell terminal test tests thank \
    thanks that thats the them there these thing think this those to trace try ugh up us want \
    was we went were what whats where which why will with would yes you";
/// What follows one of these is a condition or a further step, not the subject.
const CONNECTIVES: &[&str] = &["and", "before", "but", "then", "using", "without"];
const INDEFINITE: &[&str] = &["a", "an"];
/// The subject of a prompt is in its opening, however much was pasted below.
const OPENING: usize = 400;

/// A quick test of whether `prompt` could refer to any failure, before the history is read.
pub fn speaks_of_trouble(prompt: &str) -> bool {
    is_troubled(&words(&opening(prompt)))
}

/// Whether `prompt` asks about trouble without naming any, or names only what is in `failure`,
/// a text of the command and its error.
pub(crate) fn points_at(prompt: &str, failure: &str) -> bool {
    let opening = opening(prompt);
    let failure = words(&failure.to_lowercase());
    let (mut troubled, mut announced) = (false, false);
    for sentence in opening.split([',', ';', '!', '?', '\n']).flat_map(|part| part.split(". ")) {
        let words = words(sentence);
        for clause in words.split(|word| CONNECTIVES.contains(&word.as_str())) {
            let on_topic = clause.iter().all(|word| is_vague(word) || failure.contains(word));
            if !on_topic {
                return troubled && !announced;
            }
            troubled |= is_troubled(clause);
            // "There is a bug" and "fix this:" are about whatever comes next.
            announced |= sentence.trim_end().ends_with(':')
                || clause
                    .windows(2)
                    .any(|pair| INDEFINITE.contains(&&*pair[0]) && is_trouble(&pair[1]));
        }
    }
    troubled
}

fn opening(prompt: &str) -> String {
    prompt[..prompt.floor_char_boundary(OPENING)].to_lowercase()
}

fn words(text: &str) -> Vec<String> {
    let text = text.replace(['\'', '’'], "");
    let words = text.split(|character: char| !character.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn is_troubled(clause: &[String]) -> bool {
    let has = |list: &[&str]| clause.iter().any(|word| list.contains(&word.as_str()));
    let is_denied = |position: usize| position > 0 && clause[position - 1] == "no";
    clause.iter().enumerate().any(|(position, word)| is_trouble(word) && !is_denied(position))
        || has(NEGATIONS) && has(SUCCESS)
}

fn is_trouble(word: &str) -> bool {
    TROUBLE.iter().filter_map(|stem| word.strip_prefix(stem)).any(|end| ENDINGS.contains(&end))
        || TROUBLE_IN_OTHER_LANGUAGES.split(' ').any(|stem| {
            match stem.starts_with(|it| it > '\u{3000}') {
                true => word.contains(stem) && word.chars().count() <= MAX_UNSPACED_LETTERS,
                false => word.starts_with(stem),
            }
        })
}

fn is_vague(word: &str) -> bool {
    is_trouble(word)
        || SUCCESS.contains(&word)
        || NEGATIONS.contains(&word)
        || FILLER.split(' ').any(|filler| filler == word)
        || DEMONSTRATIVES.contains(&word)
        || pulse_index::is_stopword_anywhere(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FAILURE: &str = "pytest tests/test_cart.py ZeroDivisionError: division by zero";

    #[test]
    fn vague_prompts_point_at_the_failure() {
        for prompt in [
            "fix that",
            "Why is this failing?",
            "what went wrong",
            "ugh, it doesn’t work",
            "Can you make the tests pass please",
            "fix it and commit the change",
            "fix that without changing the public API",
            "why does pytest crash?",
            "fix the cart test",
            "explain this stack trace",
            "I got an error",
            "corrige ça",
            "¿por qué falla esto?",
            "bitte behebe den Fehler",
            "исправь это",
            "修复这个错误",
        ] {
            assert!(points_at(prompt, FAILURE), "{prompt}");
        }
    }

    #[test]
    fn prompts_with_a_subject_or_no_trouble_do_not() {
        for prompt in [
            "fix the login timeout",
            "The export is slow. Fix it.",
            "how are errors reported to Sentry?",
            "add a test fixture",
            "how does the cart work",
            "thanks",
            "corrige le calcul des remises",
            "No problem, add a README",
            "There is a bug, the login page is blank",
            "Fix this:\nKeyError: 'currency'",
            "",
        ] {
            assert!(!points_at(prompt, FAILURE), "{prompt}");
        }
    }
}
