//! The globs that scope a rule to some of a repository's files.
//!
//! As in `.gitignore`, a glob without a slash matches at any depth, and one that matches a folder
//! covers everything in it.

use globset::{Glob, GlobBuilder};
use pulse_base::{Error, Result};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

use super::Record;

const MAX_GLOBS: usize = 100;
const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];

impl Record {
    /// Whether the record's `paths` cover the file at `path`, from the repository's root.
    pub fn covers(&self, path: &str) -> bool {
        self.paths.iter().any(|glob| covers(&from_root(glob), path))
    }

    /// Whether `folder` is inside a folder that the record's `paths` name, such as `web` in
    /// `web/**/*.ts`. A repository's root, which is the empty string, never is.
    pub fn is_for_folder(&self, folder: &str) -> bool {
        let names_it = |glob: &str| {
            let parent = glob.rsplit_once('/').map(|(parent, _)| parent.trim_end_matches("/**"));
            covers(glob, folder) || parent.is_some_and(|it| it != "**" && covers(it, folder))
        };
        !folder.is_empty() && self.paths.iter().any(|glob| names_it(&from_root(glob)))
    }

    /// Whether the record's `paths` could cover some file in `folder`.
    pub fn reaches_into(&self, folder: &str) -> bool {
        let folder = format!("{folder}/");
        let overlaps = |start: &str| start.starts_with(&folder) || folder.starts_with(start);
        folder == "/" || self.paths.iter().any(|glob| overlaps(literal_start(&from_root(glob))))
    }

    /// Fails if a glob cannot match anything in a repository.
    pub fn check_paths(&self) -> Result<()> {
        if self.paths.len() > MAX_GLOBS {
            return Err(Error::invalid("paths", format!("there are over {MAX_GLOBS} paths"))
                .hint("use wider globs, such as src/**"));
        }
        self.paths.iter().try_for_each(|glob| {
            let cause = match parse(glob) {
                Err(cause) => cause.kind().to_string(),
                Ok(_) if glob.starts_with('!') => "a glob cannot be negated".to_owned(),
                Ok(_) if glob.split('/').any(|part| part == "..") => "it has `..`".to_owned(),
                Ok(_) => return Ok(()),
            };
            Err(Error::invalid("paths", format!("{glob:?} is not a valid glob: {cause}"))
                .hint("write it from the repository's root, such as web/** or *.{ts,tsx}"))
        })
    }
}

/// Splits lists at their commas, except inside braces, and drops empty and repeated globs.
pub(super) fn tidy(lists: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut globs: Vec<String> = Vec::new();
    for list in lists {
        let mut depth = 0;
        let is_separator = |c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            c == ',' && depth <= 0
        };
        globs.extend(list.as_ref().split(is_separator).map(|glob| glob.trim().to_owned()));
    }
    let mut seen = std::collections::HashSet::new();
    globs.retain(|glob| !glob.is_empty() && seen.insert(glob.clone()));
    globs
}

/// A list, or one line with commas. Any other value is ignored: notes that were written before
/// `paths` had a meaning may use the key for something else.
pub(super) fn deserialize<'de, D: Deserializer<'de>>(reader: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Written {
        Line(String),
        List(Vec<String>),
        Other(IgnoredAny),
    }
    Ok(match Written::deserialize(reader)? {
        Written::Line(line) => tidy([line]),
        Written::List(list) => tidy(list),
        Written::Other(_) => Vec::new(),
    })
}

/// The same glob, written so that it is matched from the repository's root.
pub(super) fn from_root(glob: &str) -> String {
    let glob = glob.trim_end_matches('/');
    match glob.contains('/') {
        true => glob.trim_start_matches("./").trim_start_matches('/').to_owned(),
        false => format!("**/{glob}"),
    }
}

/// Compiling a glob is slow for a hook, so most are decided by their plain start and end.
fn covers(glob: &str, path: &str) -> bool {
    let folder_or_file = glob.trim_end_matches("/**");
    let start = literal_start(folder_or_file);
    let end = folder_or_file.rsplit(['*', '?', ']', '}', '\\', '/']).next().unwrap_or_default();
    let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    let mut candidates =
        folders.chain([path]).filter(|it| it.starts_with(start) && it.ends_with(end)).peekable();
    if start == folder_or_file {
        return candidates.any(|candidate| candidate == start);
    }
    candidates.peek().is_some()
        && parse(folder_or_file).is_ok_and(|glob| {
            let matcher = glob.compile_matcher();
            candidates.any(|candidate| matcher.is_match(candidate))
        })
}

fn literal_start(glob: &str) -> &str {
    glob.split(WILDCARDS).next().unwrap_or_default()
}

fn parse(glob: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(glob).literal_separator(true).build()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::knowledge::Kind;

    fn rule(paths: &str) -> Record {
        Record { paths: tidy([paths]), ..Record::new(Kind::Rule, "A rule", "Its text.") }
    }

    #[test]
    fn globs_cover_files_as_in_gitignore() {
        for (paths, covered, other) in [
            ("web/**", "web/src/a.ts", "website/a.ts"),
            ("./web/", "web/a.ts", "worker/web/a.ts"),
            ("web", "apps/web/a.ts", "apps/webs/a.ts"),
            ("*.{ts,tsx}, docs/*.md", "src/deep/a.tsx", "docs/deep/a.md"),
            ("/Makefile", "Makefile", "web/Makefile"),
            ("packages/*/src/**", "packages/a/src/b/c.rs", "packages/a/b/src/c.rs"),
            ("app/[[]slug[]]/**", "app/[slug]/page.tsx", "app/s/page.tsx"),
        ] {
            assert!(rule(paths).covers(covered), "{paths} should cover {covered}");
            assert!(!rule(paths).covers(other), "{paths} should not cover {other}");
        }
    }

    #[test]
    fn a_rule_is_for_the_folders_that_its_globs_name() {
        assert!(rule("web/**").is_for_folder("web"));
        assert!(rule("web/**/*.tsx").is_for_folder("web/src"));
        assert!(rule("**/migrations/*.sql").is_for_folder("db/migrations"));
        assert!(!rule("web/**").is_for_folder("worker"));
        assert!(!rule("*.ts").is_for_folder("web"));
        assert!(rule("*.ts").reaches_into("web") && rule("apps/web/**").reaches_into("apps"));
        assert!(!rule("web/**").reaches_into("worker"));
    }
}
