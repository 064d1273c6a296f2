//! Where a file is that is known only from an organisation's cluster.

use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use crate::RepoPath;

/// The published commit of a repository.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Publication {
    pub commit: String,
    /// The address of a line, with `{commit}`, `{path}` and `{line}` to fill in.
    pub link: Option<String>,
}

/// A place in a repository that is not on this machine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Remote {
    pub commit: String,
    /// Null for a knowledge record, and for a repository that was published without a link.
    pub url: Option<String>,
}

impl Publication {
    /// `line` is a file and a line in it, or `None` for the repository as a whole.
    pub fn at(&self, line: Option<(&RepoPath, u32)>) -> Remote {
        let url = self.link.as_ref().zip(line).map(|(link, (path, line))| {
            link.replace("{commit}", &self.commit)
                .replace("{line}", &line.to_string())
                .replace("{path}", &encoded(path))
        });
        Remote { commit: self.commit.clone(), url }
    }
}

impl Remote {
    pub fn short_commit(&self) -> &str {
        short_commit(&self.commit)
    }
}

/// Enough of a published commit's hash to tell it from others.
pub fn short_commit(commit: &str) -> &str {
    &commit[..commit.floor_char_boundary(10)]
}

fn encoded(path: &RepoPath) -> String {
    let mut url = Url::parse("file:///").expect("the URL is valid");
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.clear().extend(path.as_str().split('/'));
    }
    url.path().trim_start_matches('/').to_owned()
}
