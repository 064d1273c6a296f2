//! Which files an imported rule is about, as its own agent understands it.

use std::path::Path;

use pulse_base::yaml;
use pulse_runtimes::folder_governed_by;
use serde::Deserialize;

use crate::RepoPath;
use crate::knowledge::{Kind, globs};

/// The keys in which Cursor, Copilot and Claude Code list a rule's globs.
const GLOB_KEYS: [&str; 3] = ["globs", "applyTo", "paths"];
const EVERY_FILE: [&str; 3] = ["**/*", "**/**", "**/*.*"];

/// The globs for a rule with this `frontmatter`, kept at `file` if that is in a repository. None
/// means the whole repository.
pub(super) fn paths_of(frontmatter: &str, file: Option<&RepoPath>) -> Vec<String> {
    let is_always = value_of(frontmatter, "alwaysApply").is_some_and(|value| {
        value.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("true"))
    });
    let values = GLOB_KEYS.iter().filter_map(|key| value_of(frontmatter, key));
    let mut listed: Vec<_> = values.flat_map(|value| globs_in(&value)).collect();
    // Dropping an exclusion only widens the rule.
    listed.retain(|glob| !glob.starts_with('!'));
    if is_always || listed.iter().any(|glob| EVERY_FILE.contains(&&*globs::from_root(glob))) {
        listed.clear();
    }

    // Where any other document is kept says nothing about what it applies to.
    let file = file.filter(|file| super::kind_of(file) == Some(Kind::Rule));
    let folder = file.map_or("", |file| folder_governed_by(file.as_str()));
    if folder.is_empty() {
        return listed;
    }
    // A comma in the folder's name would otherwise split the glob in two.
    let folder = globset::escape(folder).replace(',', "?") + "/";
    if listed.is_empty() {
        return vec![format!("{folder}**")];
    }
    let inside = |glob: &String| globs::from_root(glob).trim_start_matches(&folder).to_owned();
    listed.iter().map(|glob| format!("{folder}{}", inside(glob))).collect()
}

/// The text of one top-level key. Each is read alone, since Cursor's frontmatter is seldom valid
/// YAML as a whole.
fn value_of(frontmatter: &str, key: &str) -> Option<String> {
    let mut lines = frontmatter.lines();
    let first = lines.find_map(|line| {
        let (name, value) = line.split_once(':')?;
        name.trim_end().eq_ignore_ascii_case(key).then_some(value)
    })?;
    let rest = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
    Some([first].into_iter().chain(rest).map(str::trim).collect::<Vec<_>>().join("\n "))
}

fn globs_in(value: &str) -> Vec<String> {
    #[derive(Deserialize)]
    struct Listed {
        #[serde(deserialize_with = "globs::deserialize")]
        globs: Vec<String>,
    }
    match yaml::parse::<Listed>(&format!("globs: {value}"), Path::new("")) {
        Ok(Listed { globs }) if !globs.is_empty() => globs,
        _ if matches!(value.trim(), "null" | "~") => Vec::new(),
        // An unquoted `*.ts` is an alias in YAML, and `{a,b}` is a map.
        _ => {
            let value = value.trim();
            let list = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            let lines = list.unwrap_or(value).lines().map(|line| {
                let line = line.split(" #").next().unwrap_or_default();
                line.trim().trim_start_matches("- ").replace(['"', '\''], "")
            });
            globs::tidy(lines)
        }
    }
}
