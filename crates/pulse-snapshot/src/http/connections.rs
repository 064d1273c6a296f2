//! The limit on connections. At the limit the one that has waited longest on its client makes
//! way, so that slow or silent clients cannot keep the others out.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Instant;

use tokio_util::sync::CancellationToken;

const MAX_CONNECTIONS: usize = 64;

#[derive(Default)]
pub(super) struct Connections(Vec<Weak<Connection>>);

pub(super) struct Connection {
    pub(super) evicted: CancellationToken,
    /// `None` while the server works on a request that has fully arrived.
    waiting_since: Mutex<Option<Instant>>,
}

impl Connections {
    /// `None` when every connection is being worked on.
    pub(super) fn admit(&mut self) -> Option<Arc<Connection>> {
        self.0.retain(|known| known.upgrade().is_some_and(|open| !open.evicted.is_cancelled()));
        if self.0.len() >= MAX_CONNECTIONS {
            let waiting = self.0.iter().filter_map(Weak::upgrade).filter_map(|open| {
                let since = (*open.waiting_since())?;
                Some((since, open))
            });
            waiting.min_by_key(|(since, _)| *since)?.1.evicted.cancel();
        }
        let connection = Arc::new(Connection {
            evicted: CancellationToken::new(),
            waiting_since: Mutex::new(Some(Instant::now())),
        });
        self.0.push(Arc::downgrade(&connection));
        Some(connection)
    }
}

impl Connection {
    /// Keeps the connection from eviction while `work` runs.
    pub(super) async fn busy_with<T>(&self, work: impl Future<Output = T>) -> T {
        *self.waiting_since() = None;
        let outcome = work.await;
        *self.waiting_since() = Some(Instant::now());
        outcome
    }

    fn waiting_since(&self) -> MutexGuard<'_, Option<Instant>> {
        self.waiting_since.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
