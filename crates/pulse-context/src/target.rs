//! Finds the code that a path, a place or a symbol means. Only indexed files can be found, so no
//! target reaches a file that is excluded, holds credentials or lies outside the project.

use std::path::Path;

use pulse_base::{Error, Result};
use pulse_index::{FileText, Index, IndexedFile, Lines, Passage, Role};
use pulse_store::RepoName;

use crate::{Hit, Pulse, org};

const MAX_TARGET_BYTES: usize = 1000;
/// A name that more files may declare is too common to fetch by.
const MAX_FILES_READ: usize = 200;

pub(crate) struct Located {
    pub(crate) passage: Passage,
    pub(crate) is_whole_file: bool,
    /// The ids of the other places that the target fits.
    pub(crate) others: Vec<String>,
}

/// The part of a file that is wanted.
#[derive(Clone, Copy)]
enum Part<'a> {
    Whole,
    /// The declaration around one line.
    Around(u32),
    Range(Lines),
    Symbol(&'a str),
}

/// `target` is `PATH`, `PATH:LINE`, `PATH:START-END`, `PATH#SYMBOL` or `SYMBOL`, each with an
/// optional `REPO:` in front. Production code and the current repository are preferred.
pub(crate) fn locate(pulse: &Pulse, index: &Index, target: &str) -> Result<Option<Located>> {
    if target.len() > MAX_TARGET_BYTES {
        return Ok(None);
    }
    let (repo, rest) = split_repo(target, |name, _| Some(&pulse.project().repo(name).ok()?.name));
    locate_in(pulse, index, repo, rest)
}

/// Like [`locate`], among the repositories on the organisation's cluster. Also finds a record.
pub(crate) fn locate_remote(
    pulse: &Pulse,
    target: &str,
) -> Result<Option<(Hit, String, Vec<String>)>> {
    let target =
        target.strip_prefix(org::ID_PREFIX).filter(|_| is_remote_id(target)).unwrap_or(target);
    let (repo, rest) = split_repo(target, |name, rest| {
        // In `tax.ts:10`, the part before the colon is a file.
        let is_lines = rest.split(['-', ':']).all(|it| it.parse::<u32>().is_ok());
        RepoName::new(name).ok().filter(|_| !is_lines)
    });
    let repo = repo.as_ref();
    let name = symbol_in(rest).and_then(|name| name.rsplit(['.', ':']).next());
    let (index, published) = org::look_up(pulse, repo, split_part(rest).0, name)?;

    let found = match published.record(&format!("{}{target}", org::ID_PREFIX)) {
        Some(record) => Some((Hit::of_record(&record), record.body, Vec::new())),
        None => locate_in(pulse, &index, repo, rest)?.map(|Located { passage, others, .. }| {
            let others = others.iter().map(|id| format!("{}{id}", org::ID_PREFIX)).collect();
            (Hit::of_passage(&passage, passage.lines), passage.text, others)
        }),
    };
    Ok(found.map(|(mut hit, text, others)| {
        let lines = hit.path.as_ref().and(hit.end_line);
        published.mark(&mut hit);
        hit.id.extend(lines.map(|end| format!("-{end}")));
        (hit, text, others)
    }))
}

/// `@billing:src/tax.ts`, but not the path `@types/node/index.d.ts:10`.
pub fn is_remote_id(target: &str) -> bool {
    let named = target.strip_prefix(org::ID_PREFIX).and_then(|rest| rest.split_once(':'));
    named.is_some_and(|(name, _)| RepoName::new(name).is_ok())
}

fn symbol_in(target: &str) -> Option<&str> {
    (!target.contains(|it: char| it.is_whitespace() || it == '/'))
        .then(|| target.trim_end_matches("()"))
}

fn locate_in(
    pulse: &Pulse,
    index: &Index,
    repo: Option<&RepoName>,
    target: &str,
) -> Result<Option<Located>> {
    let (path, mut part) = split_part(target);
    let mut files = files_at(pulse, index, repo, path)?;
    if let Some(name) = symbol_in(target).filter(|_| files.is_empty()) {
        (files, part) = (index.files_declaring(name, &pulse.viewpoint())?, Part::Symbol(name));
        files.retain(|file| repo.is_none_or(|repo| *repo == file.repo));
    }
    files.sort_by_key(|file| (file.role != Role::Main, Some(&file.repo) != pulse.repo()));

    let (mut passages, mut line_count) = (Vec::new(), None);
    for file in files.iter().take(MAX_FILES_READ) {
        if let Some(text) = index.read(&file.repo, &file.path, &pulse.viewpoint())? {
            line_count.get_or_insert(text.line_count());
            passages.extend(part.cut_from(&text, file));
        }
    }
    let mut passages = passages.into_iter();
    match (passages.next(), part, line_count) {
        (Some(passage), ..) => {
            let others = passages.map(|other| other.id).collect();
            Ok(Some(Located { passage, is_whole_file: matches!(part, Part::Whole), others }))
        }
        (None, Part::Around(_) | Part::Range(_), Some(count)) => {
            Err(Error::invalid("id", format!("{target} is not within the file"))
                .hint(format!("give lines from 1 to {count}, the first one first")))
        }
        _ => Ok(None),
    }
}

impl Part<'_> {
    fn cut_from(self, text: &FileText, file: &IndexedFile) -> Vec<Passage> {
        let all = Lines { start: 1, end: text.line_count() };
        match self {
            Self::Whole => vec![text.whole()],
            Self::Around(line) if all.contains(line) => {
                vec![text.enclosing(Lines { start: line, end: line })]
            }
            Self::Range(lines) if all.contains(lines.start) && lines.start <= lines.end => {
                vec![text.passage(lines)]
            }
            Self::Around(_) | Self::Range(_) => Vec::new(),
            Self::Symbol(name) => {
                // Qualifiers may be modules, as in `auth::refresh` and `shop.Cart.total`.
                let mut modules: Vec<_> = file.path.as_str().split(['/', '.']).collect();
                modules.push(file.repo.as_str());
                let parts: Vec<_> = name.split(['.', ':']).filter(|it| !it.is_empty()).collect();
                let starts = (1..parts.len()).filter(|&at| modules.contains(&parts[at - 1]));
                let names =
                    [name.to_owned()].into_iter().chain(starts.map(|at| parts[at..].join(".")));
                let mut found = names.map(|name| text.declarations_named(&name));
                found.find(|passages| !passages.is_empty()).unwrap_or_default()
            }
        }
    }
}

/// Takes off a leading `REPO:`, if `repo` accepts the text before and after the colon.
fn split_repo<R>(target: &str, repo: impl Fn(&str, &str) -> Option<R>) -> (Option<R>, &str) {
    let split = target.split_once(':').filter(|(_, rest)| !rest.starts_with(':'));
    let found = split.and_then(|(name, rest)| Some((repo(name, rest)?, rest)));
    found.map_or((None, target), |(repo, rest)| (Some(repo), rest.trim_start()))
}

/// Ignores what follows the lines, such as a column or the title that a result shows there.
fn split_part(target: &str) -> (&str, Part<'_>) {
    let mut marks = target.match_indices(':').chain(target.match_indices("#L"));
    let numbered = marks.find_map(|(at, mark)| {
        let lines = target[at + mark.len()..].split([' ', ':']).next()?;
        let part = match lines.split_once('-') {
            Some((start, end)) => Part::Range(Lines {
                start: start.parse().ok()?,
                end: end.trim_start_matches('L').parse().ok()?,
            }),
            None => Part::Around(lines.parse().ok()?),
        };
        Some((&target[..at], part))
    });
    // Test runners and tracebacks write `PATH::SYMBOL` and `PATH:SYMBOL`.
    let named = || {
        let by_colon = || target.split_once(':').filter(|(path, _)| path.contains('.'));
        let (path, name) =
            target.split_once('#').or_else(by_colon).filter(|it| !it.1.contains('/'))?;
        Some((path, Part::Symbol(name.trim_start_matches(':'))))
    };
    numbered.or_else(named).unwrap_or((target, Part::Whole))
}

/// The file that `path` opens from the working directory, or else those whose paths are, or end
/// in, `path`.
fn files_at(
    pulse: &Pulse,
    index: &Index,
    repo: Option<&RepoName>,
    path: &str,
) -> Result<Vec<IndexedFile>> {
    let Some(name) = Path::new(path).file_name() else { return Ok(Vec::new()) };
    let mut files = index.files_ending_with(&name.to_string_lossy(), &pulse.viewpoint())?;
    files.retain(|file| repo.is_none_or(|repo| *repo == file.repo));
    let from_here = dunce::canonicalize(pulse.env().absolute(path)).ok();
    let fit = |file: &IndexedFile| {
        let is_from_here = from_here.is_some()
            && file.root.as_ref().map(|root| file.path.under(root)) == from_here;
        let inside = Path::new(file.path.as_str());
        let is_from_root = inside == Path::new(path);
        [is_from_root && repo.is_some(), is_from_here, is_from_root, inside.ends_with(path)]
            .iter()
            .position(|fits| *fits)
    };
    let best = files.iter().filter_map(fit).min();
    files.retain(|file| best.is_some() && fit(file) == best);
    Ok(files)
}
