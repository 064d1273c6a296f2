//! The part of a prompt that is worth searching for.

use pulse_runtimes::UserMessage;

/// A longer prompt is a task that mentions git, not a chore.
const MAX_CHORE_BYTES: usize = 240;
const CONJUNCTIONS: &str = "and then also afterwards";
/// Words that may come before the verb of a request.
const OPENERS: &str = "can could go great it just let's lets let now ok okay please pls s so sure \
    thanks us we would yeah yes you ahead";
/// Verbs that are a git chore when one of [`OBJECTS`] follows.
const GIT_VERBS: &str = "amend cherry-pick commit rebase squash stash";
/// Verbs that are a git chore only together with one of [`GIT_NOUNS`].
const GENERAL_VERBS: &str = "checkout create delete fetch make merge open pull push raise resolve \
    switch sync tag update";
const OBJECTS: &str =
    "all as everything it my on onto our that the them these this those to what with";
const GIT_NOUNS: &str = "branch branches changes commit commits conflicts develop main master mr \
    origin pr remote request upstream";

/// `prompt` without an app's preamble, a slash command's name, and requests for git chores.
pub(super) fn subject_of(prompt: &str) -> String {
    let UserMessage::Typed(typed) = UserMessage::parse(prompt) else { return String::new() };
    let text = without_slash_command(&typed);
    if text.len() > MAX_CHORE_BYTES {
        return text.to_owned();
    }
    let words: Vec<_> = text.split_whitespace().collect();
    let ends_clause = |word: &&str| word.ends_with([',', '.', ';']) || is_in(CONJUNCTIONS, word);
    let clauses = || words.split_inclusive(ends_clause);
    if !clauses().any(is_git_chore) {
        return text.to_owned();
    }
    let kept = clauses().filter(|clause| !is_git_chore(clause));
    kept.flatten().copied().collect::<Vec<_>>().join(" ")
}

/// Whether a short prompt speaks of version control at all.
pub(super) fn mentions_git(text: &str) -> bool {
    let is_git_word = |word| is_in(GIT_VERBS, word) || is_in("branch merge pr push", word);
    text.len() <= MAX_CHORE_BYTES && text.split_whitespace().any(is_git_word)
}

/// `/review the cart` gives `the cart`. A path such as `/src/cart.ts` is no command.
fn without_slash_command(text: &str) -> &str {
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c));
    if first.strip_prefix('/').is_some_and(is_name) { rest.trim_start() } else { text }
}

fn is_git_chore(clause: &[&str]) -> bool {
    let words = clause.iter().filter(|word| !is_in(CONJUNCTIONS, word));
    let words: Vec<_> = words.skip_while(|word| is_in(OPENERS, word)).collect();
    let Some((verb, rest)) = words.split_first() else { return false };
    let is_git_noun = |word: &&&str| is_in(GIT_NOUNS, word);
    if is_in(GIT_VERBS, verb) {
        return rest.first().is_none_or(|next| is_in(OBJECTS, next) || is_git_noun(next));
    }
    // "Push it to main" is a chore. "Update the main menu" only shares a word with one.
    let is_about_git = rest.last().is_none_or(|last| is_git_noun(last) || is_in(OBJECTS, last));
    let says_nothing_else = || rest.iter().filter(|it| !is_git_noun(it)).count() <= 3;
    is_in("git", verb) || is_in(GENERAL_VERBS, verb) && is_about_git && says_nothing_else()
}

pub(super) fn is_in(list: &str, word: &str) -> bool {
    let word = word.trim_matches(|c: char| !c.is_alphanumeric());
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::subject_of;

    #[test]
    fn chores_and_command_names_are_dropped() {
        for (prompt, subject) in [
            ("commit the refund fix", ""),
            ("Rebase onto main and push it to origin.", ""),
            ("create a new PR", ""),
            ("commit this, then fix the refund total", "then fix the refund total"),
            ("/review-pr", ""),
            ("/team:plan refunds", "refunds"),
        ] {
            assert_eq!(subject_of(prompt), subject, "{prompt}");
        }
    }

    #[test]
    fn tasks_that_share_a_word_with_git_are_kept() {
        for prompt in [
            "push notifications arrive twice",
            "merge the two parsers",
            "commit hooks time out",
            "update the main menu",
            "/src/cart.ts is slow",
        ] {
            assert_eq!(subject_of(prompt), prompt);
        }
    }
}
