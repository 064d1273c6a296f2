//! Names and paths that are validated when they are created, so later code can trust them.

use std::borrow::Borrow;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use pulse_base::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

const MAX_NAME_BYTES: usize = 64;

macro_rules! validated_string {
    ($(#[$about:meta])* $name:ident, $check:expr) => {
        $(#[$about])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
        #[serde(transparent)]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn new(text: impl AsRef<str>) -> Result<Self> {
                $check(text.as_ref()).map(Self)
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                Self::new(text)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
                pulse_base::lenient::parsed(reader)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }
    };
}

validated_string!(
    /// Names a project on the command line and in the home. Safe as a folder's name.
    ProjectId,
    |text| check_name("id", "project id", text)
);
validated_string!(
    /// Names a repository within its project. Safe as a folder's name.
    RepoName,
    |text| check_name("name", "repository name", text)
);
validated_string!(
    /// Names a component within its project.
    ComponentName,
    |text| check_name("name", "component name", text)
);
validated_string!(
    /// Names an agent that owns repositories. Safe as a folder's name.
    AgentName,
    |text| check_name("name", "agent name", text)
);
validated_string!(
    /// A path inside a repository: relative, with `/`, and with no `..` to leave by.
    RepoPath,
    check_path
);

impl ProjectId {
    /// Makes a valid id from a folder's name or a title.
    pub fn suggest(text: &str) -> Self {
        Self(to_valid_name(&text.to_lowercase(), "project"))
    }
}

impl RepoName {
    /// Makes a valid name from a folder's name.
    pub fn suggest(text: &str) -> Self {
        Self(to_valid_name(text, "repo"))
    }
}

impl ComponentName {
    /// Makes a valid name from a folder's name or path.
    pub fn suggest(text: &str) -> Self {
        Self(to_valid_name(text, "component"))
    }
}

impl RepoPath {
    /// Where `path` lies inside `root`; `None` if it is outside, or is not Unicode.
    pub fn inside(root: &Path, path: &Path) -> Option<Self> {
        let parts = path.strip_prefix(root).ok()?.components().map(|part| match part {
            Component::Normal(name) => name.to_str(),
            _ => None,
        });
        Self::new(parts.collect::<Option<Vec<_>>>()?.join("/")).ok()
    }

    /// The file's full path in the checkout at `root`.
    pub fn under(&self, root: &Path) -> PathBuf {
        let mut path = root.to_owned();
        path.extend(self.0.split('/'));
        path
    }

    /// Whether `path` is this one, or lies below it.
    pub fn contains(&self, path: &str) -> bool {
        path.strip_prefix(&*self.0).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or(&self.0)
    }
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.')
}

fn check_name(field: &str, what: &str, text: &str) -> Result<Arc<str>> {
    let is_valid = text.starts_with(char::is_alphanumeric)
        && !text.ends_with('.')
        && text.chars().all(is_name_char)
        && text.len() <= MAX_NAME_BYTES;
    if is_valid {
        return Ok(text.into());
    }
    Err(Error::invalid(field, format!("{text:?} is not a valid {what}")).hint(format!(
        "start with a letter or digit, and use at most {MAX_NAME_BYTES} letters, digits, \"-\", \"_\" \
         and \".\", as in {:?}",
        to_valid_name(text, "shop")
    )))
}

fn to_valid_name(text: &str, fallback: &str) -> Arc<str> {
    let words: Vec<_> = text.split(|c| !is_name_char(c)).filter(|word| !word.is_empty()).collect();
    let name = words.join("-");
    let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)]
        .trim_matches(|c: char| !c.is_alphanumeric());
    if name.is_empty() { fallback } else { name }.into()
}

fn check_path(text: &str) -> Result<Arc<str>> {
    let is_separator = |c| c == '/' || (cfg!(windows) && c == '\\');
    let parts: Vec<_> =
        text.split(is_separator).filter(|part| !matches!(*part, "" | ".")).collect();
    let escapes = text.starts_with(is_separator)
        || parts.iter().any(|part| *part == ".." || (cfg!(windows) && part.contains(':')));
    if parts.is_empty() || escapes || text.contains('\0') {
        return Err(Error::invalid("path", format!("{text:?} is not a path inside a repository"))
            .hint("give it from the repository's root, as in src/token.ts"));
    }
    Ok(parts.join("/").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_could_leave_a_folder_are_refused() {
        for text in ["", ".", "..", "../x", "a/b", "a\\b", "-x", "a b", "a:b", "a."] {
            assert!(ProjectId::new(text).is_err(), "{text:?}");
        }
    }

    #[test]
    fn suggested_names_are_valid() {
        assert_eq!(RepoName::suggest("My App (old)").as_str(), "My-App-old");
        for text in ["", "...", ".dotfiles", "日本語", &"é".repeat(100)] {
            assert!(RepoName::new(RepoName::suggest(text)).is_ok(), "{text:?}");
        }
    }

    #[test]
    fn paths_are_normalised_and_stay_inside() {
        assert_eq!(RepoPath::new("./src//a.rs").unwrap().as_str(), "src/a.rs");
        for text in ["", "/etc/hosts", "../a", "a/../../b"] {
            assert!(RepoPath::new(text).is_err(), "{text:?}");
        }
    }
}
