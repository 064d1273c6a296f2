//! Checking whether anchored code has changed, in the checkouts of a [`Location`].

use std::path::Path;

use pulse_base::{Error, Git, Result, read_text};
use pulse_syntax::{fingerprint, is_secret_file};

use super::cache::CheckCache;
use super::{Anchor, AnchorState, excerpt, renames};
use crate::{Location, Record, RepoPath};

const MAX_FILE_BYTES: usize = 4 << 20;

/// How much a check may cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// For hooks: runs no parser and no git. Uses the cached result of a thorough check if the file
    /// is unchanged. Otherwise it compares text, so even a new comment counts as a change until the
    /// next thorough check.
    Quick,
    /// Parses the code, follows renames, and caches the result for quick checks.
    Thorough,
}

impl Location {
    /// Fills in the state of every anchor, and the present path of those whose file was renamed.
    pub fn check_anchors<'a>(
        &self,
        records: impl IntoIterator<Item = &'a mut Record>,
        effort: Effort,
    ) {
        let mut anchors = records.into_iter().flat_map(|record| &mut record.anchors).peekable();
        if anchors.peek().is_none() {
            return;
        }
        let mut cache = CheckCache::load(&self.project);
        for anchor in anchors {
            anchor.state = self.state_of(anchor, effort, &mut cache);
        }
        cache.save();
    }

    /// Checks every anchored record thoroughly, to fill the cache that hooks use. Run by indexing.
    pub fn refresh_anchors(&self) -> Result<()> {
        self.check_anchors(&mut self.project.knowledge().anchored()?, Effort::Thorough);
        Ok(())
    }

    /// The deliverable records that have anchors, with cached renames applied. It reads no code and
    /// sets no anchor's state, so it is cheap enough for a hook.
    pub fn anchored_knowledge(&self) -> Result<Vec<Record>> {
        let mut records = self.project.knowledge().anchored()?;
        if records.is_empty() {
            return Ok(records);
        }
        let cache = CheckCache::load(&self.project);
        for anchor in records.iter_mut().flat_map(|record| &mut record.anchors) {
            let is_gone = |root: &Path| !anchor.path.under(root).exists();
            if let Some(path) =
                cache.new_path(anchor).filter(|_| self.root_of(anchor).is_some_and(is_gone))
            {
                anchor.renamed_from = Some(std::mem::replace(&mut anchor.path, path));
            }
        }
        Ok(records)
    }

    /// Parses `text` as an anchor, and hashes the code that it names. `REPO:` may be left out
    /// inside a repository.
    pub fn anchor(&self, text: &str) -> Result<Anchor> {
        let names_repo = text.split(['#', '/']).next().is_some_and(|start| start.contains(':'));
        let mut anchor: Anchor = match &self.repo {
            Some(repo) if !names_repo => format!("{repo}:{text}").parse()?,
            _ => text.parse()?,
        };
        self.hash_anchor(&mut anchor).map(|()| anchor)
    }

    /// Updates the hashes of a record's anchors to the current code. Anchors in repositories that
    /// are not on this machine are unchanged.
    pub fn verify_anchors(&self, record: &mut Record) -> Result<()> {
        self.check_anchors([&mut *record], Effort::Thorough);
        let mut anchors = record.anchors.iter_mut().filter(|it| self.root_of(it).is_some());
        anchors.try_for_each(|anchor| self.hash_anchor(anchor)).map_err(|cause| {
            cause.hint(format!(
                "point the record elsewhere with `pulse knowledge edit {} --anchor`",
                record.id
            ))
        })
    }

    fn hash_anchor(&self, anchor: &mut Anchor) -> Result<()> {
        let refuse =
            |cause: &str| Error::invalid("anchor", format!("cannot anchor to {anchor}: {cause}"));
        let root = match self.root_of(anchor) {
            Some(root) => root,
            None => self.project.existing_path_of(&anchor.repo)?,
        };
        if is_secret_file(Path::new(anchor.path.as_str())) {
            return Err(refuse("the file holds secrets").hint("anchor the code that reads it"));
        }
        let text = read_code(root, &anchor.path).ok_or_else(|| {
            refuse("there is no such text file")
                .hint("give a file's path from the repository's root")
        })?;
        let (path, symbol) = (anchor.path.as_str(), anchor.symbol.as_deref());
        let hash = fingerprint(path, &text, symbol).ok_or_else(|| {
            refuse("the file has no such symbol")
                .hint(format!("`pulse symbol --outline {path}` lists them"))
        })?;
        anchor.excerpt = Some(excerpt::of(path, &text, symbol));
        anchor.fingerprint = Some(hash.to_string());
        anchor.renamed_from = None;
        anchor.state = AnchorState::Fresh;
        Ok(())
    }

    fn state_of(&self, anchor: &mut Anchor, effort: Effort, cache: &mut CheckCache) -> AnchorState {
        let Some(root) = self.root_of(anchor) else { return AnchorState::Unknown };
        let text = read_code(root, &anchor.path)
            .or_else(|| self.follow_rename(anchor, root, effort, cache));
        let Some(text) = text else { return AnchorState::Missing };

        match (cache.state(anchor, &text), effort) {
            (Some(known), _) => known,
            (None, Effort::Quick) => excerpt::compare(anchor, &text),
            (None, Effort::Thorough) => {
                let state = compare_parsed(anchor, anchor.path.as_str(), &text);
                cache.insert_state(anchor, &text, state);
                state
            }
        }
    }

    /// Points `anchor` at its renamed file, and returns that file's text.
    fn follow_rename(
        &self,
        anchor: &mut Anchor,
        root: &Path,
        effort: Effort,
        cache: &mut CheckCache,
    ) -> Option<String> {
        let read = |path: RepoPath| read_code(root, &path).map(|text| (path, text));
        let (path, text) = match cache.new_path(anchor).and_then(read) {
            Some(found) => found,
            None if effort == Effort::Quick => return None,
            None => {
                let git = Git::new(self.project.home().env(), root);
                let (path, text) = read(renames::find(&git, root, anchor)?)?;
                cache.insert_rename(anchor, &path);
                (path, text)
            }
        };
        anchor.renamed_from = Some(std::mem::replace(&mut anchor.path, path));
        Some(text)
    }

    fn root_of(&self, anchor: &Anchor) -> Option<&Path> {
        self.checkout_of(&anchor.repo).filter(|root| root.join(".git").exists())
    }
}

pub(super) fn compare_parsed(anchor: &Anchor, path: &str, text: &str) -> AnchorState {
    match (fingerprint(path, text, anchor.symbol.as_deref()), &anchor.fingerprint) {
        (None, _) => AnchorState::Missing,
        (Some(_), None) => AnchorState::Unknown,
        (Some(now), Some(then)) if now.to_string() == *then => AnchorState::Fresh,
        (Some(_), Some(_)) => AnchorState::Changed,
    }
}

/// Reads a text file of the checkout. `None` for a symlink that points outside it.
pub(crate) fn read_code(root: &Path, path: &RepoPath) -> Option<String> {
    let file = dunce::canonicalize(path.under(root)).ok()?;
    (file.starts_with(root) && file.is_file()).then(|| read_text(file, MAX_FILE_BYTES).ok())??
}
