//! The reasons for which a file is left out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

/// The display names are worded to follow a count, or "left out:".
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, Display,
)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "lowercase")]
pub enum Skip {
    #[strum(to_string = "ignored by git")]
    Gitignore,
    #[strum(to_string = "in .pulseignore")]
    Pulseignore,
    #[strum(to_string = "excluded by settings")]
    Excluded,
    Secret,
    Dependency,
    Generated,
    Minified,
    Binary,
    #[strum(to_string = "over maxFileSize")]
    TooLarge,
    #[strum(to_string = "not source, docs or config")]
    Unsupported,
    Symlink,
    #[strum(to_string = "nested repository")]
    NestedRepository,
    #[strum(to_string = "empty submodule")]
    EmptySubmodule,
    Worktree,
    Unreadable,
    #[strum(to_string = "read as knowledge instead")]
    Knowledge,
}

impl Skip {
    /// How to have the file indexed after all, where that is possible.
    pub fn hint(self, path: &str) -> Option<String> {
        Some(match self {
            Self::Gitignore => "track it with `git add --force`, or change the rule".into(),
            Self::Pulseignore => "change the rule in .pulseignore".into(),
            Self::Excluded => "remove the pattern with `pulse settings` or `pulse config`".into(),
            Self::Dependency | Self::Generated | Self::NestedRepository => {
                format!("to include it, add the line `!/{path}` to .pulseignore")
            }
            Self::EmptySubmodule => "to include it, run `git submodule update --init`".into(),
            Self::Unsupported => {
                let name = path.rsplit('/').next()?;
                let ending = name.rfind('.').map_or(name, |dot| &name[dot..]);
                format!("to include such files, run `pulse settings add extensions {ending}`")
            }
            Self::TooLarge => "to include it, run `pulse settings set maxFileSize BYTES`".into(),
            Self::Unreadable => "check its name, owner and permissions".into(),
            _ => return None,
        })
    }
}
