//! Where the agent stands: its folder, the project around it, and the files that configure it.

use std::path::{Path, PathBuf};

use pulse_base::{Checkout, Code, Environment, Result, real_path};
use pulse_store::{Home, Location};

use crate::config::variables::{KEYS, Variables, mask};
use crate::config::{ConfigFile, Owner, Place, trust};

pub struct Workspace {
    pub(crate) env: Environment,
    pub(crate) home: Home,
    /// `None` outside any project, where the agent works without Pulse's context.
    pub(crate) location: Option<Location>,
    /// The top of the checkout, or else the working directory.
    root: PathBuf,
    /// The user's first, so that the nearest overrides.
    pub(crate) places: Vec<Place>,
    pub(crate) configs: Vec<ConfigFile>,
    pub(crate) variables: Variables,
    pub(crate) warnings: Vec<String>,
    trusted: bool,
    /// Stands in for the project's repositories as what may be edited.
    confines: Option<Vec<PathBuf>>,
}

impl Workspace {
    /// Reads files, and runs nothing. `project` and `repo` override what the folder implies.
    pub fn open(env: &Environment, project: Option<&str>, repo: Option<&str>) -> Result<Self> {
        let home = Home::locate(env)?;
        let location = match home.locate_work(env.cwd(), project, repo) {
            Err(error) if error.code == Code::NoProject && repo.is_none() => None,
            located => Some(located?),
        };
        let chosen = repo.and(location.as_ref()).and_then(|location| location.checkout.as_deref());
        let cwd = real_path(chosen.unwrap_or(env.cwd()));
        let root = Checkout::containing(&cwd).map_or_else(|| cwd.clone(), |checkout| checkout.root);
        let env = env.with_cwd(cwd);

        let places = places(&env, &root);
        let mut warnings = Vec::new();
        let mut configs = Vec::new();
        for place in &places {
            configs.extend(place.config_files(&mut warnings)?);
        }
        let variables = Variables::load(&env, &dotenv_files(&places), &mut warnings);
        let trusted = trust::is_trusted(&home, &root)?;
        Ok(Self {
            env,
            home,
            location,
            root,
            places,
            configs,
            variables,
            warnings,
            trusted,
            confines: None,
        })
    }

    /// A workspace in the first of `folders` that may edit those alone, with this one's project and
    /// model settings: a fresh worktree has no `.env`.
    pub fn confined_to(&self, folders: &[PathBuf]) -> Result<Self> {
        let env = self.env.with_cwd(folders.first().unwrap_or(&self.root));
        let confines = Some(folders.iter().map(|folder| real_path(folder)).collect());
        Ok(Self {
            variables: self.variables.clone(),
            confines,
            ..Self::open(&env, self.project_id(), None)?
        })
    }

    pub(crate) fn is_confined(&self) -> bool {
        self.confines.is_some()
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    pub(crate) fn project_id(&self) -> Option<&str> {
        self.location.as_ref().map(|location| location.project.id().as_str())
    }

    /// The repository's files that would run something, and will not until it is trusted.
    pub fn awaiting_trust(&self) -> Vec<PathBuf> {
        let configs = self.configs.iter().filter(|file| self.distrusts(&file.place));
        let armed = configs.filter(|file| file.config.needs_trust()).map(|file| file.path.clone());
        let scripts =
            self.places.iter().filter(|place| self.distrusts(place)).flat_map(Place::scripts);
        armed.chain(scripts).collect()
    }

    /// Trusts the folder until this process ends.
    pub fn trust_for_now(&mut self) {
        self.trusted = true;
    }

    pub fn remember_trust(&mut self, trusted: bool) -> Result<()> {
        self.trusted = trusted;
        trust::set_trusted(&self.home, &self.root, trusted)
    }

    /// Drops everything that an untrusted repository wanted run, and says so.
    pub(crate) fn disarm(&mut self) {
        let held: Vec<_> = self.awaiting_trust().iter().map(|file| self.label(file)).collect();
        if held.is_empty() {
            return;
        }
        self.warnings.push(format!(
            "nothing in {} is run, since this folder is not trusted; run `pulse code trust` to allow it",
            held.join(", ")
        ));
        let theirs = self.configs.iter_mut().filter(|file| file.place.owner == Owner::Repository);
        theirs.for_each(|file| file.config.disarm());
    }

    /// The JavaScript plugins that may be loaded.
    pub(crate) fn scripts(&self) -> Vec<PathBuf> {
        self.places.iter().filter(|place| !self.distrusts(place)).flat_map(Place::scripts).collect()
    }

    fn distrusts(&self, place: &Place) -> bool {
        place.owner == Owner::Repository && !self.trusted
    }

    /// The folders that the agent may edit unasked.
    pub(crate) fn repositories(&self) -> Vec<PathBuf> {
        if let Some(folders) = &self.confines {
            return folders.clone();
        }
        let registered = self.location.iter().flat_map(|location| {
            location.project.repos().iter().filter_map(|repo| location.checkout_of(&repo.name))
        });
        // A home folder is nobody's repository, even when the agent was started in it.
        let holds_home =
            self.env.user_home().is_some_and(|home| real_path(home).starts_with(&self.root));
        let is_between_repos = self.location.is_some() && Checkout::at(&self.root).is_none();
        let here = (!holds_home && !is_between_repos).then(|| self.root.clone());
        registered.map(real_path).chain(here).collect()
    }

    /// A path from the model, made absolute and free of symlinks and `..`.
    pub(crate) fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        real_path(&self.env.absolute(path))
    }

    /// A path as a person would write it here.
    pub fn label(&self, path: &Path) -> String {
        match path.strip_prefix(self.env.cwd()) {
            Ok(relative) if relative == "" => ".".into(),
            relative => relative.unwrap_or(path).display().to_string(),
        }
    }

    /// Masks the model keys of the environment and of every `.env`.
    pub fn withhold_keys(&self, text: &mut String) {
        mask(text, self.variables.keys());
    }

    /// A program for the model's use: it has the configured variables, and none of the keys.
    pub(crate) fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> std::process::Command {
        let mut command = self.env.command(program);
        for key in KEYS.into_iter().chain([crate::serve::TOKEN_VARIABLE]) {
            command.env_remove(key);
        }
        let configured = self.configs.iter().flat_map(|file| &file.config.env);
        command.envs(configured.map(|(name, value)| (name, value.expand(&self.env))));
        command
    }
}

fn places(env: &Environment, root: &Path) -> Vec<Place> {
    let user = env.user_home().map(|home| Place { folder: real_path(home), owner: Owner::User });
    let mut places = Vec::from_iter(user);
    for folder in [root, env.cwd()] {
        if places.iter().all(|place| place.folder != folder) {
            places.push(Place { folder: folder.to_owned(), owner: Owner::Repository });
        }
    }
    places
}

/// The nearest first.
fn dotenv_files(places: &[Place]) -> Vec<(PathBuf, Owner)> {
    let file = |place: &Place| match place.owner {
        Owner::User => place.folder.join(".pulse-coder").join(".env"),
        Owner::Repository => place.folder.join(".env"),
    };
    places.iter().rev().map(|place| (file(place), place.owner)).collect()
}
