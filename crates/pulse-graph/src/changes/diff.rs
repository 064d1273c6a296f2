//! Asks git which files have changed since a revision, and what they were.

use std::path::Path;

use pulse_base::{Error, Git, Result, decode};
use pulse_index::{MAX_FILE_BYTES, Sources, Tree};
use pulse_store::{Project, RepoName, RepoPath};
use rustc_hash::FxHashSet;

use super::edit::Edit;
use crate::Codebase;
use crate::codebase::File;
use crate::content::{Content, Origin};

const MAX_CHANGED_FILES: usize = 300;

pub(super) struct Diff<'n> {
    pub(super) now: &'n Codebase,
    pub(super) bases: Vec<Base<'n>>,
    pub(super) edits: Vec<Edit>,
    /// The files that the base revision does not have.
    pub(super) added: Vec<&'n File>,
    pub(super) warnings: Vec<String>,
}

/// The commit that a repository is compared with.
pub(super) struct Base<'n> {
    pub(super) repo: &'n RepoName,
    pub(super) root: &'n Path,
    pub(super) git: Git,
    pub(super) commit: String,
    /// Every path that git lists as changed, including those that are not indexed.
    pub(super) changed: FxHashSet<String>,
}

impl<'n> Diff<'n> {
    pub(super) fn since(now: &'n Codebase, revision: &str) -> Result<Self> {
        let location = &now.location;
        let repos = location.project.repos().iter().map(|repo| &repo.name);
        let repos = repos.filter(|repo| location.repo.as_ref().is_none_or(|own| own == *repo));
        let (mut diff, mut refusal) = (Self::empty(now), None);
        for repo in repos {
            match diff.compare(repo, revision, |_| true) {
                Ok(true) => {}
                Ok(false) => diff.warnings.push(format!("{repo} has no revision {revision}")),
                Err(problem) => diff.warnings.push(refusal.insert(problem).to_string()),
            }
        }
        if diff.bases.is_empty() {
            let problem = format!("there is no revision {revision:?} to compare with");
            let hint = "give a commit, branch or tag, such as HEAD or origin/main";
            return Err(refusal.unwrap_or_else(|| Error::invalid("rev", problem).hint(hint)));
        }
        Ok(diff)
    }

    /// The changes to `paths` alone.
    pub(super) fn of_paths(
        now: &'n Codebase,
        repo: &RepoName,
        paths: &[RepoPath],
        revision: &str,
    ) -> Result<Self> {
        let mut diff = Self::empty(now);
        let repo = &now.location.project.repo(repo.as_str())?.name;
        diff.compare(repo, revision, |path| paths.contains(path))?;
        Ok(diff)
    }

    fn empty(now: &'n Codebase) -> Self {
        Self { now, bases: Vec::new(), edits: Vec::new(), added: Vec::new(), warnings: Vec::new() }
    }

    /// Adds the changes in one repository. False if it has no such revision.
    fn compare(
        &mut self,
        repo: &'n RepoName,
        revision: &str,
        is_wanted: impl Fn(&RepoPath) -> bool,
    ) -> Result<bool> {
        let now = self.now;
        let Some(root) = now.location.checkout_of(repo) else { return Ok(false) };
        let git = Git::new(now.location.project.home().env(), root);
        let Some(commit) = commit_named(&git, revision) else {
            // Git may be refusing the whole repository, as it does when another user owns it.
            let is_repository = root.join(".git").exists();
            return is_repository
                .then(|| git.text(["rev-parse", "--git-dir"]))
                .transpose()
                .map(|_| false);
        };
        let listing = git.text(["diff", "--name-status", "-z", "--no-renames", &commit, "--"])?;
        let fields: Vec<_> = listing.split('\0').collect();
        let (entries, _) = fields.as_chunks();

        self.added.extend(now.files_under(repo, "").iter().filter(|file| !file.is_tracked));
        let mut counted_before = FxHashSet::default();
        if entries.iter().any(|[status, _]| *status == "D") {
            match counted_files(&now.location.project, repo, root, &commit) {
                Ok(paths) => counted_before = paths,
                Err(cause) => {
                    self.warnings.push(format!("deleted files were not followed: {cause}"))
                }
            }
        }
        let mut edited = Vec::new();
        for &[status, name] in entries {
            let Ok(path) = RepoPath::new(name) else { continue };
            match (status, now.file(repo, name)) {
                ("A", file) => self.added.extend(file),
                _ if !is_wanted(&path) => {}
                ("D", None) if counted_before.contains(name) => edited.push((path, None)),
                (_, Some(file)) => edited.push((path, Some(file))),
                (_, None) => {}
            }
        }
        if edited.len() > MAX_CHANGED_FILES {
            let count = edited.len();
            self.warnings.push(format!(
                "{count} files of {repo} have changed; only the first {MAX_CHANGED_FILES} were followed"
            ));
        }
        for (path, file) in edited.into_iter().take(MAX_CHANGED_FILES) {
            let old = git.bytes(["cat-file", "blob", &format!("{commit}:{path}")]).ok();
            let old = old.filter(|it| it.len() as u64 <= MAX_FILE_BYTES).and_then(|it| decode(&it));
            let new =
                file.map_or(Some(String::new()), |it| Some(it.content.unmasked_text()?.into()));
            self.edits.extend(old.zip(new).map(|(old, new)| Edit::new(repo, path, old, new)));
        }
        let changed = entries.iter().map(|[_, name]| name.to_string()).collect();
        self.bases.push(Base { repo, root, git, commit, changed });
        Ok(true)
    }

    /// The codebase with every change undone.
    pub(super) fn codebase_before(&self) -> Codebase {
        let edited = self.edits.iter().filter_map(|it| self.now.file(&it.repo, it.path.as_str()));
        let changed: FxHashSet<_> =
            edited.chain(self.added.iter().copied()).map(|it| it.id).collect();
        let kept = self.now.files.iter().filter(|file| !changed.contains(&file.id));
        let restored = self.edits.iter().filter_map(|Edit { repo, path, old, .. }| {
            let content = Content::new(&self.now.cache, path, Origin::Revision(old.clone()), None);
            Some(File::new(repo, self.now.location.checkout_of(repo)?, path.clone(), content))
        });
        self.now.with_files(kept.map(File::share).chain(restored))
    }

    /// Each edit with its file in `codebase`, if that has it.
    pub(super) fn edits_in<'c>(
        &self,
        codebase: &'c Codebase,
    ) -> impl Iterator<Item = (&Edit, &'c File)> {
        self.edits
            .iter()
            .filter_map(|edit| Some((edit, codebase.file(&edit.repo, edit.path.as_str())?)))
    }

    /// Where a line of any file is now. `None` if it was edited.
    pub(super) fn current_line(&self, repo: &RepoName, path: &RepoPath, line: u32) -> Option<u32> {
        let edit = self.edits.iter().find(|edit| edit.repo == *repo && edit.path == *path);
        edit.map_or(Some(line), |edit| edit.current_line(line))
    }

    /// Where a line of a file in [`Self::codebase_before`] is now.
    pub(super) fn follow(&self, file: &File, line: u32) -> Option<(&'n File, u32)> {
        let line = self.current_line(&file.repo, &file.path, line)?;
        Some((self.now.file(&file.repo, file.path.as_str())?, line))
    }
}

/// The files of `commit` that the index would hold. A deleted file is followed only if it is one.
fn counted_files(
    project: &Project,
    repo: &RepoName,
    root: &Path,
    commit: &str,
) -> Result<FxHashSet<String>> {
    let tree = Tree::at(project.home().env(), repo.as_str(), root, commit)?;
    let sources = Sources::outside_project(&project.settings()?, Vec::new());
    Ok(tree.counted(&sources)?.files.iter().map(|blob| blob.path.clone()).collect())
}

/// `main...` means the commit at which this branch left `main`.
fn commit_named(git: &Git, revision: &str) -> Option<String> {
    match revision.trim_end_matches("HEAD").strip_suffix("...") {
        Some(branch) => git.text(["merge-base", &git.commit(branch)?, "HEAD"]).ok(),
        None => git.commit(revision.strip_suffix("..HEAD").unwrap_or(revision)),
    }
}
