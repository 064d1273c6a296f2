//! A temporary home with a copy of each repository, which can be moved to any commit.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use pulse_base::{AtPath, Checkout, Environment, Git, Result, real_path};
use pulse_index::UpdateOptions;
use pulse_sessions::steps::Step;
use pulse_store::{Home, NewProject, RepoName, Settings, Transcript};
use serde_json::Value;
use tempfile::TempDir;

use super::find::FoundSession;
use crate::Pulse;

pub(super) struct Scratch<'a> {
    real: &'a Pulse,
    /// Has the scratch home, and none of the user's git settings, whose filters may download.
    env: Environment,
    copies: Vec<RepoCopy>,
    _removed_on_drop: TempDir,
}

struct RepoCopy {
    name: RepoName,
    original: PathBuf,
    root: PathBuf,
}

impl<'a> Scratch<'a> {
    pub(super) fn new(real: &'a Pulse) -> Result<Self> {
        let folder = tempfile::tempdir().at("create a folder in", std::env::temp_dir())?;
        let top = real_path(folder.path());
        let env = (real.env().with_cwd(&top))
            .with_var("PULSE_HOME", top.join("home"))
            .with_var("GIT_CONFIG_GLOBAL", top.join("no-config"))
            .with_var("GIT_CONFIG_NOSYSTEM", "1");
        let id = real.project().id().clone();
        let mut project =
            Home::locate(&env)?.create_project(NewProject { id, name: None, directory: None })?;
        let mut copies = Vec::new();
        for repo in real.project().repos() {
            let original =
                real.project().path_of(&repo.name).filter(|it| Checkout::at(it).is_some());
            let Some(original) = original else { continue };
            let root = top.join("code").join(repo.name.as_str());
            let flags =
                ["clone", "--quiet", "--shared", "--no-checkout", "--template="].map(OsStr::new);
            Git::new(real.env(), &top)
                .bytes(flags.into_iter().chain([original.as_os_str(), root.as_os_str()]))?;
            project.add_repo(&root, Some(repo.name.clone()), |copy| {
                copy.tags.clone_from(&repo.tags)
            })?;
            copies.push(RepoCopy { name: repo.name.clone(), original: original.to_owned(), root });
        }
        Ok(Self { real, env, copies, _removed_on_drop: folder })
    }

    /// Moves the copies to where the session began, indexes them, and points the paths in `steps`
    /// at them. Returns the project as the session would have seen it, and the session's commit.
    pub(super) fn prepare(
        &self,
        session: &FoundSession,
        steps: &mut [Step],
    ) -> Result<(Pulse, Option<String>)> {
        let (mut own_commit, mut cwd, mut moves) = (None, self.env.cwd().join("code"), Vec::new());
        for copy in &self.copies {
            let checkout = session.checkout.as_ref().filter(|(repo, _)| *repo == copy.name);
            let revision = checkout.and(session.header.revision.as_deref());
            let commit = self.commit_at(copy, revision, session.header.started_at);
            self.check_out(copy, commit.as_deref())?;
            if let Some((_, root)) = checkout {
                let inside =
                    session.header.folder.as_deref().and_then(|it| it.strip_prefix(root).ok());
                cwd = copy
                    .root
                    .join(inside.filter(|it| copy.root.join(it).is_dir()).unwrap_or(Path::new("")));
                moves.insert(0, (prefix(root), prefix(&copy.root)));
            }
            if checkout.is_some() || session.checkout.is_none() && own_commit.is_none() {
                own_commit = commit;
            }
            moves.push((prefix(&copy.original), prefix(&copy.root)));
        }
        for step in steps {
            if let Step::Call(call) = step {
                move_paths(&mut call.input, &moves);
            }
        }
        let location = Home::locate(&self.env.with_cwd(&cwd))?.locate_work(
            &cwd,
            Some(self.real.project().id().as_str()),
            None,
        )?;
        let settings = Settings {
            auto_index: false,
            transcript: Transcript::Off,
            ..self.real.settings().clone()
        };
        let pulse = Pulse::at(location)?.with_settings(settings);
        pulse.indexer().update_text(&UpdateOptions::default(), &|_, _, _| ())?;
        Ok((pulse, own_commit))
    }

    /// The last commit before `time` on the session's branch, or else on the current one.
    fn commit_at(
        &self,
        copy: &RepoCopy,
        revision: Option<&str>,
        time: Option<Timestamp>,
    ) -> Option<String> {
        let git = Git::new(self.real.env(), &copy.original);
        let before = format!("--min-age={}", time?.as_second());
        let names = revision.into_iter().flat_map(|it| [it.to_owned(), format!("origin/{it}")]);
        names.chain(["HEAD".to_owned()]).find_map(|name| {
            let arguments =
                ["rev-list", "-1", "--first-parent", &before, "--end-of-options", &name, "--"];
            git.text(arguments).ok().filter(|commit| !commit.is_empty())
        })
    }

    fn check_out(&self, copy: &RepoCopy, commit: Option<&str>) -> Result<()> {
        let current = || Git::new(self.real.env(), &copy.original).head();
        let Some(commit) = commit.map(str::to_owned).or_else(current) else { return Ok(()) };
        let git = Git::new(&self.env, &copy.root);
        git.bytes(["update-ref", "--no-deref", "HEAD", &commit])?;
        git.bytes(["read-tree", "--reset", "HEAD"])?;
        git.bytes(["clean", "-ffdxq"])?;
        // In a partial clone this fails for the files that git lacks, after writing all the others.
        let _ = git.bytes(["checkout-index", "--all", "--force", "--index"]);
        Ok(())
    }
}

fn prefix(folder: &Path) -> String {
    folder.join("").to_string_lossy().into_owned()
}

/// In each string of a tool's input, replaces the first of `moves` that occurs in it.
fn move_paths(input: &mut Value, moves: &[(String, String)]) {
    match input {
        Value::String(text) => {
            if let Some((from, to)) = moves.iter().find(|(from, _)| text.contains(from)) {
                *text = text.replace(from, to);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| move_paths(item, moves)),
        Value::Object(fields) => fields.values_mut().for_each(|field| move_paths(field, moves)),
        _ => {}
    }
}
