//! [`Pulse`]: one project, opened from one working directory.

use std::path::{Path, PathBuf};

use pulse_base::{Environment, Result};
use pulse_graph::{Codebase, Leads, Symbols};
use pulse_index::Viewpoint;
use pulse_store::{Home, Location, Project, RepoName, Settings};

use crate::activity::Activity;
use crate::reader::Reader;
use crate::semantic::Embeddings;
use crate::{
    Budget, Content, Hit, Impact, Indexer, Map, OnProgress, Packet, Refresher, Rules, RulesOptions,
    SearchRequest, SearchResults, Session, SessionKey, Why, get, hit, impact, map, org, packet,
    relationships, rules, search, why,
};

/// Overrides for what the working directory implies.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub project: Option<String>,
    pub repo: Option<String>,
}

/// Cheap to open and to clone. It holds the manifest and settings as they were when it was opened,
/// and reads the index and knowledge afresh for each call.
#[derive(Debug, Clone)]
pub struct Pulse {
    location: Location,
    settings: Settings,
    /// The working directory, with its symlinks resolved as those of checkouts are.
    cwd: PathBuf,
    pub(crate) reader: Reader,
    pub(crate) covers_org: bool,
}

/// A path as an agent is shown it.
pub struct ShownPath<'a>(&'a Path);

impl ShownPath<'_> {
    /// With forward slashes on Windows too, where the agent's shell may be Git Bash.
    pub fn display(&self) -> impl std::fmt::Display + use<> {
        self.0.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

impl Pulse {
    pub fn open(env: &Environment, selection: &Selection) -> Result<Self> {
        let (project, repo) = (selection.project.as_deref(), selection.repo.as_deref());
        Self::at(Home::locate(env)?.locate_work(env.cwd(), project, repo)?)
    }

    pub fn at(location: Location) -> Result<Self> {
        let cwd = location.project.home().env().cwd();
        let cwd = dunce::canonicalize(cwd).unwrap_or_else(|_| cwd.to_owned());
        Ok(Self {
            settings: location.project.settings()?,
            location,
            cwd,
            reader: Reader::default(),
            covers_org: false,
        })
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    pub fn project(&self) -> &Project {
        &self.location.project
    }

    /// The repository that the caller stands in.
    pub fn repo(&self) -> Option<&RepoName> {
        self.location.repo.as_ref()
    }

    pub fn home(&self) -> &Home {
        self.project().home()
    }

    pub fn env(&self) -> &Environment {
        self.home().env()
    }

    pub(crate) fn cwd(&self) -> &Path {
        &self.cwd
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The worktrees that stand in for their repositories' clones here, and the clones that a
    /// container may have indexed under another path.
    pub fn viewpoint(&self) -> Viewpoint {
        let elsewhere = |repo: &RepoName| {
            let checkout = self.location.checkout_of(repo)?;
            (Some(checkout) != self.project().path_of(repo) || self.project().has_other_paths(repo))
                .then(|| (repo.clone(), checkout.to_owned()))
        };
        Viewpoint {
            checkouts: self
                .project()
                .repos()
                .iter()
                .filter_map(|repo| elsewhere(&repo.name))
                .collect(),
        }
    }

    /// A path that opens `file` from the working directory. One that leaves it is absolute, since
    /// `..` goes astray below a symlink.
    pub fn path_from_here<'a>(&self, file: &'a Path) -> ShownPath<'a> {
        let inside = file.strip_prefix(&self.cwd).ok().filter(|inside| *inside != Path::new(""));
        ShownPath(inside.unwrap_or(file))
    }

    /// The same project, for the runtime or MCP client called `name`. What that agent loads from
    /// its own instruction files is then left out of every answer.
    #[must_use]
    pub fn read_by(mut self, name: &str) -> Self {
        self.reader = Reader::named(name, &self.cwd, self.location.checkout.as_deref());
        self
    }

    /// Whether [`Self::search`], [`Self::get`], [`Self::symbol`] and impact also cover the
    /// repositories on the organisation's cluster. Packets never do.
    #[must_use]
    pub fn with_org(self, covers_org: bool) -> Self {
        Self { covers_org, ..self }
    }

    pub(crate) fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// The name that was given to [`Self::read_by`].
    pub fn reader_name(&self) -> Option<&str> {
        self.reader.name.as_deref()
    }

    /// Searches every repository and the knowledge, after indexing recent changes.
    pub fn search(&self, text: &str, request: &SearchRequest) -> Result<SearchResults> {
        search::search(self, text, request)
    }

    /// The commits and knowledge behind a symbol, some lines or a file, or that answer a question.
    pub fn why(&self, target: &str, limit: usize, progress: Option<OnProgress>) -> Result<Why> {
        why::why(self, target, limit, progress)
    }

    /// One page of the full text of a hit, a record, a file, some of its lines, or a symbol.
    pub fn get(&self, id: &str, offset: usize) -> Result<Content> {
        get::get(self, id, offset)
    }

    /// A hit in one line for a model, with the id that [`Self::get`] takes.
    pub fn headline(&self, hit: &Hit) -> String {
        format!("{} [{}]", hit::label(self, hit), hit.id)
    }

    /// The packet that a new session would get for `prompt`. `budget` overrides `contextTokens`.
    pub fn resolve(
        &self,
        prompt: &str,
        budget: Option<Budget>,
        progress: Option<OnProgress>,
    ) -> Result<Packet> {
        packet::resolve(self, prompt, budget, progress)
    }

    /// The project map. It may exceed `sessionTokens`, but never the runtime's own limit, `cap`.
    pub fn map(&self, cap: Budget) -> Result<Map> {
        map::build(self, &self.indexer().view()?, cap)
    }

    /// The confirmed rules that apply to some paths, or else to the working directory.
    pub fn rules(&self, options: &RulesOptions) -> Result<Rules> {
        rules::applicable(self, options)
    }

    /// The relationships of a repository or component, or all of them, as text.
    pub fn describe_relationships(&self, of: Option<&str>) -> Result<String> {
        relationships::describe(self, of)
    }

    /// The definitions and references of a plain or qualified name.
    pub fn symbol(&self, name: &str) -> Result<Symbols> {
        match self.covers_org {
            true => org::ask_everywhere(self, Leads::to(name), |it| it.symbol(name)),
            false => self.workspace()?.symbol(name),
        }
    }

    /// What depends on a symbol, on `REPO:PATH`, or on a route such as `GET /users/:id`.
    pub fn impact(&self, target: &str) -> Result<Impact> {
        impact::find(self, Some(target.trim()), |code| code.impact(target))
    }

    /// What depends on the code that has changed since `revision`.
    pub fn impact_of_changes(&self, revision: &str) -> Result<Impact> {
        impact::find(self, None, |code| code.impact_of_changes(revision))
    }

    /// The code of every repository as it is now, for other questions about symbols and links.
    pub fn workspace(&self) -> Result<Codebase> {
        Codebase::open(&self.location)
    }

    pub fn session(&self, key: SessionKey) -> Session<'_> {
        Session { pulse: self, key }
    }

    pub fn indexer(&self) -> Indexer<'_> {
        Indexer { pulse: self }
    }

    pub fn refresher(&self) -> Refresher<'_> {
        Refresher { pulse: self }
    }

    pub fn embeddings(&self) -> Embeddings<'_> {
        Embeddings { pulse: self }
    }

    pub fn activity(&self) -> Activity<'_> {
        Activity { pulse: self }
    }
}
