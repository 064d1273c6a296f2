//! The main loop: wait for changes, debounce them, and hand them to a worker.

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
use crate::folders::{WatchSet, Watches};
use crate::pending::Pending;
use crate::worker::{Job, Saves, Updated, Worker};
use crate::{Instance, Mode, Status};

const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// The pause between polls is at least this many times a poll's duration, to limit CPU use.
const POLL_PAUSE_FACTOR: u32 = 10;
const RETRY_INTERVAL: Duration = Duration::from_secs(10);
/// Without file events, check this often whether the status file was deleted to request a stop.
const STOP_CHECK_INTERVAL: Duration = Duration::from_millis(500);
const MAX_IGNORED_PATHS: usize = 10_000;

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// The port of the focus endpoint; 0 picks a free one.
    pub port: u16,
    /// For file systems that report no changes, such as network mounts.
    pub poll: bool,
}

/// Progress messages for the user.
#[derive(Debug)]
pub enum Notice<'a> {
    /// Start-up is complete: no later change will be missed.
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
        // Sending fails only if the watcher has already stopped.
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
    watch_set: WatchSet,
    pending: Pending,
    /// Git-ignored paths inside watched folders, cached so that a growing log file starts no
    /// worker.
    ignored: HashSet<PathBuf>,
    /// When the next full scan is due: the next poll, or the retry of a failed update.
    next_scan: Option<Instant>,
    last_scan: Timestamp,
    last_failure: Option<String>,
    /// Runs in the background, so that indexing a save never waits for the embedding model.
    embedder: Option<Worker>,
    stopping: bool,
    _endpoint: Option<Endpoint>,
    _lock: Lock,
}

impl Watcher {
    /// Becomes the project's only watcher, or fails with `busy`.
    pub fn claim(home: &Home, project: &Project, options: Options) -> Result<Self> {
        let instance = Instance::of(home, project.id());
        let _lock = instance.claim()?;
        // Work from Pulse's home, since the original working directory may be deleted.
        let home =
            &Home::locate(&home.env().with_var("PULSE_HOME", home.root()).with_cwd(home.root()))?;
        let mut status = Status::starting(home.env().now());
        status.paused = home.pause_marker().exists();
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
            watch_set: WatchSet::default(),
            pending: Pending::default(),
            ignored: HashSet::new(),
            next_scan: None,
            last_scan: Timestamp::now(),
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
    pub fn run(mut self, mut report: impl FnMut(Notice)) -> Result<()> {
        self.rescan(&mut report)?;
        if !self.stopping {
            report(Notice::Watching(&self.status));
        }
        while !self.stopping {
            let due = self.pending.due().into_iter().chain(self.next_scan).min();
            if due.is_some_and(|due| due <= Instant::now()) {
                self.process_pending(&mut report)?;
            } else {
                self.receive(due);
            }
        }
        Ok(())
    }

    /// Indexes the pending changes. A failure is retried, since it is often due to a half-edited
    /// file.
    fn process_pending(&mut self, report: &mut impl FnMut(Notice)) -> Result<()> {
        let started = Instant::now();
        let mut pending = mem::take(&mut self.pending);
        let was_paused = self.status.paused;
        if self.follow_pause()? || was_paused {
            self.next_scan = self.watches.is_none().then(|| Instant::now() + POLL_INTERVAL);
            return Ok(());
        }
        pending.everything |= self.next_scan.is_some();
        pending.rescan |= self.last_failure.is_some();
        let rescan = pending.rescan;
        let mut outcome = self.update(pending, report);
        if rescan && outcome.is_ok() {
            outcome = self.rescan(report);
        }

        let pause = started.elapsed() * POLL_PAUSE_FACTOR;
        self.next_scan = match (&outcome, &self.watches) {
            (Err(_), _) => Some(Instant::now() + pause.max(RETRY_INTERVAL)),
            (Ok(()), None) => Some(Instant::now() + pause.max(POLL_INTERVAL)),
            (Ok(()), Some(_)) => None,
        };
        self.note_failure(outcome.err(), report)
    }

    /// Whether Pulse is paused. Changes are dropped meanwhile, and a full scan on resuming finds
    /// them without recording them as saves.
    fn follow_pause(&mut self) -> Result<bool> {
        let is_paused = self.home.pause_marker().exists();
        if is_paused != self.status.paused {
            (self.status.paused, self.embedder) = (is_paused, None);
            self.last_scan = Timestamp::now();
            self.pending.note_everything();
            self.publish()?;
        }
        Ok(is_paused)
    }

    /// Reports each new failure once, and keeps it in the status until it is resolved.
    fn note_failure(
        &mut self,
        failure: Option<Error>,
        report: &mut impl FnMut(Notice),
    ) -> Result<()> {
        let project = || self.home.project(self.project.as_str());
        self.stopping |=
            failure.is_some() && project().is_err_and(|error| error.code == Code::UnknownProject);
        let failure = failure.map(|error| error.to_string());
        if failure != self.last_failure {
            self.status.warnings.retain(|warning| Some(warning) != self.last_failure.as_ref());
            self.status.warnings.extend(failure.clone());
            failure.iter().for_each(|failure| report(Notice::Warning(failure)));
            self.last_failure = failure;
            self.publish()?;
        }
        Ok(())
    }

    fn update(&mut self, pending: Pending, report: &mut impl FnMut(Notice)) -> Result<()> {
        if pending.everything || self.ignored.len() > MAX_IGNORED_PATHS {
            self.ignored.clear();
        }
        let since = mem::replace(&mut self.last_scan, Timestamp::now());
        let saves = if self.watches.is_some() { Saves::AmongPaths } else { Saves::Since(since) };
        let job = Job::Update { paths: pending.paths, everything: pending.everything, saves };
        let Some(Updated { files, saved, ignored, has_model }) = self.run_job(&job)? else {
            return Ok(());
        };
        self.ignored.extend(ignored);
        if files > 0 {
            report(Notice::Indexed { files, saved: &saved });
        }
        // `files` does not count knowledge records, so any event may have brought new text.
        if has_model && (files > 0 || self.watches.is_some()) { self.embed() } else { Ok(()) }
    }

    /// Restarts the embedding worker. The new one continues where the old one stopped.
    fn embed(&mut self) -> Result<()> {
        self.embedder = None;
        let outbox = self.outbox.clone();
        let deliver = move |id, _| drop(outbox.send(Message::Embedded(id)));
        self.embedder = Some(Worker::start(self.home.env(), &self.project, &Job::Embed, deliver)?);
        Ok(())
    }

    fn rescan(&mut self, report: &mut impl FnMut(Notice)) -> Result<()> {
        let Some(mut watch_set) = self.run_job::<WatchSet>(&Job::WatchSet)? else { return Ok(()) };
        watch_set.status_folder.extend(self.instance.status_file().parent().map(Into::into));
        match self.watches.as_mut().map(|watches| watches.follow(&watch_set)) {
            // A new folder may have changed before its watch was added, so scan it.
            Some(Ok(added)) => {
                added.into_iter().for_each(|folder| self.pending.note(folder, &watch_set))
            }
            Some(Err(error)) => {
                self.watches = None;
                if self.status.mode != Mode::Starting {
                    report(Notice::Warning(&error.to_string()));
                }
                self.status.warnings.push(error.to_string());
                self.next_scan = Some(Instant::now());
            }
            None => {}
        }
        if self.status.mode == Mode::Starting {
            self.pending.paths.clear();
            self.pending.note_everything();
        }
        self.status.mode = if self.watches.is_some() { Mode::Events } else { Mode::Polling };
        self.status.folders = watch_set.folders().count();
        self.watch_set = watch_set;
        self.publish()
    }

    /// Runs `job` in a worker, while still handling events. `None` if the watcher is stopped
    /// first, or is paused during an update.
    fn run_job<Answer: DeserializeOwned>(&mut self, job: &Job) -> Result<Option<Answer>> {
        if self.stopping {
            return Ok(None);
        }
        let outbox = self.outbox.clone();
        let deliver = move |_, answer| drop(outbox.send(Message::Answered(answer)));
        let worker = Worker::start(self.home.env(), &self.project, job, deliver)?;
        while !self.stopping {
            if matches!(job, Job::Update { .. }) && self.home.pause_marker().exists() {
                self.pending.note_everything();
                break;
            }
            if let Some(answer) = self.receive(None) {
                return worker.finish(&answer).map(Some);
            }
        }
        Ok(None)
    }

    /// Handles one message, waiting at most until `until`. Returns it if it is a worker's answer.
    fn receive(&mut self, until: Option<Instant>) -> Option<Vec<u8>> {
        let gets_no_events = self.watches.is_none() || self.status.mode == Mode::Starting;
        let timeout = until.map(|until| until.saturating_duration_since(Instant::now()));
        let stop_check = gets_no_events.then_some(STOP_CHECK_INTERVAL);
        let message = match timeout.into_iter().chain(stop_check).min() {
            Some(timeout) => self.inbox.recv_timeout(timeout).ok(),
            None => self.inbox.recv().ok(),
        };
        match message {
            Some(Message::Answered(answer)) => return Some(answer),
            Some(Message::Embedded(id)) => drop(self.embedder.take_if(|worker| worker.id() == id)),
            Some(Message::Changed(Ok(event))) if !event.need_rescan() => self.handle_event(event),
            // Events were lost.
            Some(Message::Changed(_)) => self.pending.note_everything(),
            Some(Message::Stop) => self.stopping = true,
            None => self.check_stop_request(),
        }
        None
    }

    fn handle_event(&mut self, event: notify::Event) {
        let replaces =
            matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        for path in event.paths {
            if self.instance.status_file().starts_with(&path) {
                self.check_stop_request();
            } else if path == self.home.pause_marker() {
                // The events before this one may be from a pause that is already over.
                self.pending.paths.clear();
                self.pending.note_everything();
            } else if !self.ignored.contains(&path) {
                if let Some(watches) = self.watches.as_mut().filter(|_| replaces) {
                    watches.forget(&path);
                }
                self.pending.note(path, &self.watch_set);
            }
        }
    }

    fn check_stop_request(&mut self) {
        self.stopping |= !self.instance.status_file().exists();
    }

    fn publish(&mut self) -> Result<()> {
        self.check_stop_request();
        if self.stopping { Ok(()) } else { self.instance.publish(&self.status) }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        // Harmless if it fails: readers ignore a status file whose lock is free.
        let _ = self.instance.withdraw();
    }
}
