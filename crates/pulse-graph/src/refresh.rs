//! Fills the cache ahead of questions, and writes down what hooks read.

use pulse_base::Result;
use pulse_store::{Location, Project};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::Codebase;
use crate::cache::Table;
use crate::codebase::File;
use crate::links::{Slot, hash, survey_key};

/// In a larger project, files are parsed when a question first needs them.
const MAX_FILES_PARSED_AHEAD: usize = 30_000;

/// The keys in each table that some checkout still needs.
#[derive(Default)]
struct Used {
    summaries: FxHashSet<u64>,
    code: FxHashSet<u64>,
    links: FxHashSet<u64>,
    histories: FxHashSet<u64>,
}

/// Parses the files that have changed in any checkout, and updates the components and links.
pub fn refresh(project: &Project) -> Result<()> {
    let main = Codebase::open(&Location::from(project.clone()))?;
    main.store_parts()?;
    main.cache.remove_other_versions();
    let mut used = Used { links: [hash(Slot::Published)].into_iter().collect(), ..Used::default() };
    main.parse_ahead(&mut used);
    main.store_links()?;
    if main.files.len() <= MAX_FILES_PARSED_AHEAD {
        main.survey_ahead();
    }
    main.cache.flush();

    for worktree in project.repos().iter().flat_map(|repo| project.worktrees_of(&repo.name)) {
        let location = project.home().locate_work(&worktree, Some(project.id().as_str()), None)?;
        Codebase::open(&location)?.parse_ahead(&mut used);
    }
    // What a missing repository needs is not known, and its host may be using it.
    if project.repos().iter().any(|repo| project.is_missing(&repo.name)) {
        return Ok(());
    }
    main.cache.purge(Table::Summaries, &used.summaries);
    main.cache.purge(Table::Code, &used.code);
    main.cache.purge(Table::Links, &used.links);
    main.cache.purge(Table::Histories, &used.histories);
    Ok(())
}

impl Codebase {
    /// The part of [`refresh`] that the first session needs.
    pub fn refresh_map(&self) -> Result<()> {
        self.store_parts()?;
        let project = &self.location.project;
        if project.repos().len() > 1 && !crate::StoredLinks::exist(project) {
            self.store_links()?;
        }
        Ok(())
    }

    fn parse_ahead(&self, used: &mut Used) {
        let version = |file: &File| file.content.summary().version;
        used.code.par_extend(self.files.par_iter().map(version));
        used.summaries.extend(self.files.iter().filter_map(|file| file.content.stamp()));
        used.links.extend(
            [Slot::WorkingTree, Slot::BaseRevision].map(|slot| survey_key(&self.location, slot)),
        );
        let repos = self.location.project.repos().iter();
        used.histories
            .extend(repos.filter_map(|repo| self.location.checkout_of(&repo.name)).map(hash));
        if self.files.len() <= MAX_FILES_PARSED_AHEAD {
            let parsed = self.cache.keys(Table::Code);
            let is_new = |file: &&File| file.is_source() && !parsed.contains(&version(file));
            self.files.par_iter().filter(is_new).for_each(|file| drop(file.content.parse()));
            self.cache.flush();
        }
    }
}
