//! The loop: wait for changes, let them settle, and hand them to a worker.

use std::collections::HashSet;
use std::mem;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use notify::event::{EventKind, ModifyKind};
use pulse_base::{Code, Error, Lock, Result};
use pulse_store::{Home, Project, ProjectId};
use serde::de::DeserializeOwned;

use crate::endpoint::Endpoint;
use crate::folders::{Survey, Watches};
use crate::pending::Pending;
use crate::worker::{Job, Saves, Updated, Worker};
use crate::{Instance, Mode, Status};

const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// Polling rests this many times as long as it works, so a large project is asked less often.
const POLL_REST: u32 = 10;
const RETRY_INTERVAL: Duration = Duration::from_secs(10);
/// A poller hears no events, so it looks this often for a request to stop.
const STOP_CHECK: Duration = Duration::from_millis(500);
const MOST_IGNORED: usize = 10_000;

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Of the focus endpoint; 0 takes any that is free.
    pub port: u16,
    /// For file systems that report no changes, such as network mounts.
    pub poll: bool,
}

/// What a watcher has to tell the person who started it.
#[derive(Debug)]
pub enum Notice<'a> {
    /// From now on no change is missed.
    Watching(&'a Status),
    Indexed {
        files: usize,
        saved: &'a [String],
    },
    Warning(&'a str),
}

enum Message {
    Changed(notify::Result<notify::Event>),
    Answered(Vec<u8>),
    /// The embedder with this process id has ended.
    Embedded(u32),
    Stop,
}

/// Ends a [`Watcher`] from another thread.
#[derive(Clone)]
pub struct Stopper(Sender<Message>);

impl Stopper {
    pub fn stop(&self) {
        // A watcher that has gone has stopped.
        let _ = self.0.send(Message::Stop);
    }
}

pub struct Watcher {
    home: Home,
    project: ProjectId,
    instance: Instance,
    status: Status,
    outbox: Sender<Message>,
    inbox: Receiver<Message>,
    /// `None` while polling.
    watches: Option<Watches>,
    survey: Survey,
    pending: Pending,
    /// What git ignores inside followed folders, so that a growing log wakes no worker.
    ignored: HashSet<PathBuf>,
    /// When to look at everything unasked: for a poll, or after a failed update.
    next_look: Option<Instant>,
    last_look: Timestamp,
    last_failure: Option<String>,
    /// Runs beside the loop, so that no save waits for the model.
    embedder: Option<Worker>,
    stopping: bool,
    _endpoint: Option<Endpoint>,
    _lock: Lock,
}

impl Watcher {
    /// Becomes the project's one watcher, or answers `busy`.
    pub fn claim(home: &Home, project: &Project, options: Options) -> Result<Self> {
        let instance = Instance::of(home, project.id());
        let _lock = instance.claim()?;
        // The folder that it was started in may be deleted while it runs.
        let home =
            &Home::locate(&home.env().with_var("PULSE_HOME", home.root()).with_cwd(home.root()))?;
        let mut status = Status::starting(home.env().now());
        let (outbox, inbox) = mpsc::channel();

        let mut or_warn = |error: Error| status.warnings.push(error.to_string());
        let endpoint = Endpoint::start(home, project.id(), options.port).map_err(&mut or_warn).ok();
        let events = outbox.clone();
        let watches = (!options.poll)
            .then(|| Watches::new(move |event| drop(events.send(Message::Changed(event)))))
            .and_then(|watches| watches.map_err(or_warn).ok());
        status.endpoint = endpoint.as_ref().map(|endpoint| endpoint.url.clone());
        instance.publish(&status)?;

        Ok(Self {
            home: home.clone(),
            project: project.id().clone(),
            instance,
            status,
            outbox,
            inbox,
            watches,
            survey: Survey::default(),
            pending: Pending::default(),
            ignored: HashSet::new(),
            next_look: None,
            last_look: Timestamp::now(),
            last_failure: None,
            embedder: None,
            stopping: false,
            _endpoint: endpoint,
            _lock,
        })
    }

    pub fn stopper(&self) -> Stopper {
        Stopper(self.outbox.clone())
    }

    /// Watches until it is stopped.
    pub fn run(mut self, mut tell: impl FnMut(Notice)) -> Result<()> {
        self.resurvey(&mut tell)?;
        if !self.stopping {
            tell(Notice::Watching(&self.status));
        }
        while !self.stopping {
            let due = self.pending.due().into_iter().chain(self.next_look).min();
            if due.is_some_and(|due| due <= Instant::now()) {
                self.catch_up(&mut tell)?;
            } else {
                self.listen(due);
            }
        }
        Ok(())
    }

    /// A failure is reported and tried again, since the cause is often a file half edited.
    fn catch_up(&mut self, tell: &mut impl FnMut(Notice)) -> Result<()> {
        let started = Instant::now();
        let mut pending = mem::take(&mut self.pending);
        pending.everything |= self.next_look.is_some();
        pending.resurvey |= self.last_failure.is_some();
        let resurvey = pending.resurvey;
        let mut outcome = self.update(pending, tell);
        if resurvey && outcome.is_ok() {
            outcome = self.resurvey(tell);
        }

        let rest = started.elapsed() * POLL_REST;
        self.next_look = match (&outcome, &self.watches) {
            (Err(_), _) => Some(Instant::now() + rest.max(RETRY_INTERVAL)),
            (Ok(()), None) => Some(Instant::now() + rest.max(POLL_INTERVAL)),
            (Ok(()), Some(_)) => None,
        };
        self.note_failure(outcome.err(), tell)
    }

    /// Tells of each new failure once, and keeps it in the status for as long as it lasts.
    fn note_failure(
        &mut self,
        failure: Option<Error>,
        tell: &mut impl FnMut(Notice),
    ) -> Result<()> {
        let project = || self.home.project(self.project.as_str());
        self.stopping |=
            failure.is_some() && project().is_err_and(|error| error.code == Code::UnknownProject);
        let failure = failure.map(|error| error.to_string());
        if failure != self.last_failure {
            self.status.warnings.retain(|warning| Some(warning) != self.last_failure.as_ref());
            self.status.warnings.extend(failure.clone());
            failure.iter().for_each(|failure| tell(Notice::Warning(failure)));
            self.last_failure = failure;
            self.publish()?;
        }
        Ok(())
    }

    fn update(&mut self, pending: Pending, tell: &mut impl FnMut(Notice)) -> Result<()> {
        if pending.everything || self.ignored.len() > MOST_IGNORED {
            self.ignored.clear();
        }
        let since = mem::replace(&mut self.last_look, Timestamp::now());
        let saves = if self.watches.is_some() { Saves::AmongPaths } else { Saves::Since(since) };
        let job = Job::Update { paths: pending.paths, everything: pending.everything, saves };
        let Some(Updated { files, saved, ignored, has_model }) = self.ask(&job)? else {
            return Ok(());
        };
        self.ignored.extend(ignored);
        if files > 0 {
            tell(Notice::Indexed { files, saved: &saved });
        }
        // An event may have been about knowledge, which is no file of a repository.
        if has_model && (files > 0 || self.watches.is_some()) { self.embed() } else { Ok(()) }
    }

    /// Replaces the running embedder, whose work the new one resumes.
    fn embed(&mut self) -> Result<()> {
        self.embedder = None;
        let outbox = self.outbox.clone();
        let deliver = move |id, _| drop(outbox.send(Message::Embedded(id)));
        self.embedder = Some(Worker::start(self.home.env(), &self.project, &Job::Embed, deliver)?);
        Ok(())
    }

    fn resurvey(&mut self, tell: &mut impl FnMut(Notice)) -> Result<()> {
        let Some(mut survey) = self.ask::<Survey>(&Job::Survey)? else { return Ok(()) };
        survey.own.extend(self.instance.status_file().parent().map(Into::into));
        match self.watches.as_mut().map(|watches| watches.follow(&survey)) {
            // Until it was watched, anything could have happened in a folder unheard.
            Some(Ok(added)) => {
                added.into_iter().for_each(|folder| self.pending.note(folder, &survey))
            }
            Some(Err(error)) => {
                self.watches = None;
                if self.status.mode != Mode::Starting {
                    tell(Notice::Warning(&error.to_string()));
                }
                self.status.warnings.push(error.to_string());
                self.next_look = Some(Instant::now());
            }
            None => {}
        }
        if self.status.mode == Mode::Starting {
            self.pending.paths.clear();
            self.pending.note_everything();
        }
        self.status.mode = if self.watches.is_some() { Mode::Events } else { Mode::Polling };
        self.status.folders = survey.folders().count();
        self.survey = survey;
        self.publish()
    }

    /// Has a worker do `job`, listening meanwhile. `None` if the watcher was stopped first.
    fn ask<Answer: DeserializeOwned>(&mut self, job: &Job) -> Result<Option<Answer>> {
        if self.stopping {
            return Ok(None);
        }
        let outbox = self.outbox.clone();
        let deliver = move |_, answer| drop(outbox.send(Message::Answered(answer)));
        let worker = Worker::start(self.home.env(), &self.project, job, deliver)?;
        while !self.stopping {
            if let Some(answer) = self.listen(None) {
                return worker.finish(&answer).map(Some);
            }
        }
        Ok(None)
    }

    /// Takes one message, or none by the time `until`, and returns it if it is a worker's answer.
    fn listen(&mut self, until: Option<Instant>) -> Option<Vec<u8>> {
        let is_deaf = self.watches.is_none() || self.status.mode == Mode::Starting;
        let patience = until.map(|until| until.saturating_duration_since(Instant::now()));
        let message = match patience.into_iter().chain(is_deaf.then_some(STOP_CHECK)).min() {
            Some(patience) => self.inbox.recv_timeout(patience).ok(),
            None => self.inbox.recv().ok(),
        };
        match message {
            Some(Message::Answered(answer)) => return Some(answer),
            Some(Message::Embedded(id)) => drop(self.embedder.take_if(|worker| worker.id() == id)),
            Some(Message::Changed(Ok(event))) if !event.need_rescan() => self.hear(event),
            // Events were lost.
            Some(Message::Changed(_)) => self.pending.note_everything(),
            Some(Message::Stop) => self.stopping = true,
            None => self.check_still_wanted(),
        }
        None
    }

    fn hear(&mut self, event: notify::Event) {
        let replaces =
            matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        for path in event.paths {
            if self.instance.status_file().starts_with(&path) {
                self.check_still_wanted();
            } else if !self.ignored.contains(&path) {
                if let Some(watches) = self.watches.as_mut().filter(|_| replaces) {
                    watches.forget(&path);
                }
                self.pending.note(path, &self.survey);
            }
        }
    }

    fn check_still_wanted(&mut self) {
        self.stopping |= !self.instance.status_file().exists();
    }

    fn publish(&mut self) -> Result<()> {
        self.check_still_wanted();
        if self.stopping { Ok(()) } else { self.instance.publish(&self.status) }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        // A status file without its lock is taken for what it is.
        let _ = self.instance.withdraw();
    }
}
