//! `pulse index --explain PATH`.

use std::path::{Path, PathBuf};

use pulse_base::units::count;
use pulse_base::{Error, Result};
use pulse_context::Pulse;
use pulse_index::{Explanation, Kind, Sources};
use pulse_store::{RepoName, RepoPath};
use serde::Serialize;

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, bold, dim};

#[derive(Serialize)]
struct Explained<'a> {
    repo: &'a RepoName,
    #[serde(flatten)]
    explanation: Explanation,
}

pub(super) fn run(pulse: &Pulse, path: &Path, invocation: &Invocation) -> Result<Exit> {
    let sources = pulse.indexer().sources()?;
    let file = locate(pulse, path);
    let (repo, root, path) = checkout_holding(&file, &sources).ok_or_else(|| {
        let message =
            format!("{} is no file in a repository of {}", file.display(), pulse.project().id());
        Error::invalid("explain", message).hint("`pulse repo list` shows where they are")
    })?;
    let explanation = pulse_index::explain(pulse.env(), &sources, root, &path)?;
    let explained = Explained { repo, explanation };
    invocation.print(&explained, |page| render(&explained.explanation, page))
}

/// Resolves `path` against the working directory, or else the current repository's root.
fn locate(pulse: &Pulse, path: &Path) -> PathBuf {
    let from_here = pulse.env().absolute(path);
    let from_root = pulse
        .repo()
        .and_then(|repo| pulse.location().checkout_of(repo))
        .map(|root| root.join(path));
    let file = from_root.filter(|_| from_here.symlink_metadata().is_err()).unwrap_or(from_here);
    // Resolve symlinks in the folders only, since the file itself may be one.
    let folder = file.parent().and_then(|folder| dunce::canonicalize(folder).ok());
    folder.zip(file.file_name()).map_or_else(|| file.clone(), |(folder, name)| folder.join(name))
}

/// Picks the innermost checkout, since a worktree may lie inside its main checkout.
fn checkout_holding<'a>(
    file: &Path,
    sources: &'a Sources,
) -> Option<(&'a RepoName, &'a Path, RepoPath)> {
    let checkouts = sources.repositories.iter().flat_map(|repo| {
        repo.worktrees.iter().chain([&repo.root]).map(|root| (&repo.name, root.as_path()))
    });
    let holders =
        checkouts.filter_map(|(repo, root)| Some((repo, root, RepoPath::inside(root, file)?)));
    holders.min_by_key(|(.., path)| path.as_str().len())
}

fn render(explanation: &Explanation, page: &mut Page) {
    let Explanation { path, kind, chunks, reason, rule, hint, .. } = explanation;
    let Some(reason) = reason else {
        let kind = match kind {
            Some(Kind::Doc) => "a doc",
            Some(Kind::Config) => "configuration",
            _ => "source",
        };
        return page
            .done(bold(path) + format!(" is included as {kind}, in {}", count(*chunks, "chunk")));
    };
    page.line(bold(path) + format!(" is left out: {reason}"));
    let details = [("rule", rule), ("hint", hint)];
    page.columns(
        details.into_iter().filter_map(|(label, text)| Some([dim(label), text.clone()?.into()])),
    );
}
