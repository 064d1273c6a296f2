//! The reasons for which a file is left out.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum Skip {
    Gitignore,
    Pulseignore,
    Excluded,
    Secret,
    Dependency,
    Generated,
    Minified,
    Binary,
    TooLarge,
    Unsupported,
    Symlink,
    NestedRepository,
    EmptySubmodule,
    Worktree,
    Unreadable,
    Knowledge,
}

impl Skip {
    /// How to have the file indexed after all, where that is possible.
    pub(crate) fn remedy(self, path: &str) -> Option<String> {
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
            Self::Unreadable => "check its name, owner and permissions".into(),
            _ => return None,
        })
    }
}

/// Reads well after a count, and after "left out:".
impl Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gitignore => "ignored by git",
            Self::Pulseignore => "in .pulseignore",
            Self::Excluded => "excluded by settings",
            Self::Secret => "secret",
            Self::Dependency => "dependency",
            Self::Generated => "generated",
            Self::Minified => "minified",
            Self::Binary => "binary",
            Self::TooLarge => "over 256 KiB",
            Self::Unsupported => "not source, docs or config",
            Self::Symlink => "symlink",
            Self::NestedRepository => "nested repository",
            Self::EmptySubmodule => "empty submodule",
            Self::Worktree => "worktree",
            Self::Unreadable => "unreadable",
            Self::Knowledge => "read as knowledge instead",
        })
    }
}
