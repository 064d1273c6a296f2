//! Checking whether anchored code has changed, in the checkouts of a [`Location`].

use std::path::Path;

use pulse_base::{Error, Git, Result, read_text};
use pulse_syntax::is_secret_file;

use super::cache::CheckCache;
use super::{Anchor, AnchorState, Verifications, excerpt, renames};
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
        let mut records = records.into_iter().filter(|it| !it.anchors.is_empty()).peekable();
        if records.peek().is_none() {
            return;
        }
        let mut cache = CheckCache::load(&self.project);
        for record in records {
            let verifications = self.project.knowledge().verifications(record);
            for anchor in &mut record.anchors {
                anchor.state = self.state_of(anchor, &verifications, effort, &mut cache);
            }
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

    /// The anchors of `record` with the paths and hashes of the current code. Those in repositories
    /// that are not on this machine are unchanged.
    pub(in crate::knowledge) fn current_anchors(&self, record: &Record) -> Result<Vec<Anchor>> {
        let mut anchors = self.checked(record.clone()).anchors;
        let mut here = anchors.iter_mut().filter(|it| self.root_of(it).is_some());
        here.try_for_each(|anchor| self.hash_anchor(anchor)).map_err(|cause| {
            let id = &record.id;
            cause.hint(format!(
                "point the record elsewhere with `pulse knowledge edit {id} --anchor`"
            ))
        })?;
        Ok(anchors)
    }

    /// Saves that `record` is true of the current code of the anchors that `is_wanted` selects.
    pub(in crate::knowledge) fn add_verifications(
        &self,
        record: &Record,
        is_wanted: impl Fn(&Anchor) -> bool,
    ) -> Result<()> {
        let verifications = self.project.knowledge().verifications(record);
        let here = record.anchors.iter().filter(|it| self.root_of(it).is_some() && is_wanted(it));
        for anchor in here {
            let mut now = anchor.clone();
            self.hash_anchor(&mut now)?;
            verifications.add(anchor, &now)?;
        }
        Ok(())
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
        let hash = anchor.fingerprint_in(&text).ok_or_else(|| {
            refuse("the file has no such symbol")
                .hint(format!("`pulse symbol --outline {path}` lists them"))
        })?;
        anchor.excerpt = Some(excerpt::of(path, &text, symbol));
        anchor.fingerprint = Some(hash);
        anchor.renamed_from = None;
        anchor.state = AnchorState::Fresh;
        Ok(())
    }

    fn state_of(
        &self,
        anchor: &mut Anchor,
        verifications: &Verifications,
        effort: Effort,
        cache: &mut CheckCache,
    ) -> AnchorState {
        let Some(root) = self.root_of(anchor) else { return AnchorState::Unknown };
        let text = read_code(root, &anchor.path)
            .or_else(|| self.follow_rename(anchor, verifications, root, effort, cache));
        let Some(text) = text else { return AnchorState::Missing };

        let fingerprint = match (cache.fingerprint(anchor, &text), effort) {
            (Some(known), _) => known,
            (None, Effort::Quick) => return excerpt::compare(anchor, verifications, &text),
            (None, Effort::Thorough) => cache.compute_fingerprint(anchor, &text),
        };
        fingerprint.map_or(AnchorState::Missing, |now| {
            verifications.state(anchor, |it| it.fingerprint == now)
        })
    }

    /// Points `anchor` at its renamed file, and returns that file's text.
    fn follow_rename(
        &self,
        anchor: &mut Anchor,
        verifications: &Verifications,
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
                let (path, text) = read(renames::find(&git, root, anchor, verifications)?)?;
                cache.insert_rename(anchor, &path);
                (path, text)
            }
        };
        anchor.renamed_from = Some(std::mem::replace(&mut anchor.path, path));
        Some(text)
    }

    pub(in crate::knowledge) fn root_of(&self, anchor: &Anchor) -> Option<&Path> {
        self.checkout_of(&anchor.repo).filter(|root| root.join(".git").exists())
    }
}

/// Reads a text file of the checkout. `None` for a symlink that points outside it.
pub(crate) fn read_code(root: &Path, path: &RepoPath) -> Option<String> {
    let file = dunce::canonicalize(path.under(root)).ok()?;
    (file.starts_with(root) && file.is_file()).then(|| read_text(file, MAX_FILE_BYTES).ok())??
}
