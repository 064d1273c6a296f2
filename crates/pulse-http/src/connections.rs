//! Limits the number of open connections.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Instant;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

/// What happens to a new connection when the server already has its maximum.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WhenFull {
    /// It waits for another to close. For servers with long-lived response streams.
    Wait,
    /// The connection that has been idle longest is closed, so that slow or silent clients cannot
    /// lock the others out.
    EvictIdle,
}

pub(crate) struct Connections {
    open: Vec<Weak<Connection>>,
    slots: Arc<Semaphore>,
    when_full: WhenFull,
}

/// Handlers find theirs among the request's extensions, as an `Arc<Connection>`.
pub struct Connection {
    pub(crate) evicted: CancellationToken,
    /// `None` while the server is working on a request that has fully arrived.
    idle_since: Mutex<Option<Instant>>,
    _slot: OwnedSemaphorePermit,
}

impl Connections {
    pub(crate) fn new(max: usize, when_full: WhenFull) -> Self {
        Self { open: Vec::new(), slots: Arc::new(Semaphore::new(max)), when_full }
    }

    /// `None` if a connection has to be evicted and all are busy.
    pub(crate) async fn admit(&mut self) -> Option<Arc<Connection>> {
        self.open.retain(|connection| connection.strong_count() > 0);
        if self.when_full == WhenFull::EvictIdle && self.slots.available_permits() == 0 {
            self.longest_idle()?.evicted.cancel();
        }
        let connection = Arc::new(Connection {
            _slot: self.slots.clone().acquire_owned().await.ok()?,
            evicted: CancellationToken::new(),
            idle_since: Mutex::new(Some(Instant::now())),
        });
        self.open.push(Arc::downgrade(&connection));
        Some(connection)
    }

    fn longest_idle(&self) -> Option<Arc<Connection>> {
        let idle = self.open.iter().filter_map(Weak::upgrade).filter_map(|connection| {
            let since = (*connection.idle_since())?;
            Some((since, connection))
        });
        idle.min_by_key(|(since, _)| *since).map(|(_, connection)| connection)
    }
}

impl Connection {
    /// Protects the connection from eviction while `work` runs.
    pub async fn busy_with<T>(&self, work: impl Future<Output = T>) -> T {
        *self.idle_since() = None;
        let outcome = work.await;
        *self.idle_since() = Some(Instant::now());
        outcome
    }

    fn idle_since(&self) -> MutexGuard<'_, Option<Instant>> {
        self.idle_since.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
