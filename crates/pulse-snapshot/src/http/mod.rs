//! Streamable HTTP on loopback. Nothing is kept between requests, so copies are interchangeable.

mod connections;
mod gate;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use pulse_base::{Error, Explain, Result};
use serde::Serialize;
use tokio::net::{TcpListener, TcpStream};

use self::connections::{Connection, Connections};
use self::gate::Gate;
use crate::Server;

const MAX_HEADER_BYTES: usize = 16 << 10;
const REQUEST_TIME: Duration = Duration::from_secs(5);
const DRAIN_TIME: Duration = Duration::from_secs(1);

pub struct HttpOptions {
    /// 0 picks a free one.
    pub port: u16,
    /// Host names to accept beside loopback's own, such as a proxy's.
    pub allowed_hosts: Vec<String>,
}

/// Announced once the server listens, and repeated by its readiness route.
#[derive(Serialize)]
#[serde(tag = "event", rename = "ready", rename_all = "camelCase")]
pub struct Ready {
    endpoint: String,
    version: String,
    corpus_hash: String,
}

/// How the server stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Drain {
    Clean,
    /// Some request was still unfinished when the time was up.
    Forced,
}

impl Server {
    /// Serves until SIGINT or SIGTERM.
    pub fn serve_http(
        self,
        options: HttpOptions,
        announce: impl FnOnce(&Ready) -> Result<()>,
    ) -> Result<Drain> {
        let runtime = tokio::runtime::Runtime::new().cannot("start the server")?;
        let drain = runtime.block_on(async {
            // Before the announcement, so that no signal after it can kill the process outright.
            let stop = stop_signal().cannot("listen for signals")?;
            let listener = listen(options.port).await?;
            let address = listener.local_addr().cannot("read the server's address")?;
            let identity = self.library.snapshot.identity();
            let ready = Ready {
                endpoint: format!("http://{address}{}", gate::MCP_PATH),
                version: identity.version,
                corpus_hash: identity.corpus_hash,
            };
            let gate = Arc::new(Gate::new(self, &ready, options.allowed_hosts)?);
            announce(&ready)?;
            Ok(accept(listener, &gate, stop).await)
        });
        runtime.shutdown_background();
        drain
    }
}

async fn listen(port: u16) -> Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|cause| {
        Error::new(format!("cannot listen on 127.0.0.1:{port}: {cause}"))
            .hint("choose another with --port, or let the system pick with --port 0")
    })
}

async fn accept(listener: TcpListener, gate: &Arc<Gate>, stop: impl Future) -> Drain {
    let mut connections = Connections::default();
    let graceful = GracefulShutdown::new();
    tokio::pin!(stop);
    loop {
        tokio::select! {
            _ = &mut stop => break,
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => if let Some(connection) = connections.admit() {
                    tokio::spawn(converse(stream, connection, gate.clone(), graceful.watcher()));
                },
                // Out of descriptors, most likely; finished connections will free some.
                Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
            },
        }
    }
    drop(listener);
    match tokio::time::timeout(DRAIN_TIME, graceful.shutdown()).await {
        Ok(()) => Drain::Clean,
        Err(_) => Drain::Forced,
    }
}

async fn converse(stream: TcpStream, connection: Arc<Connection>, gate: Arc<Gate>, drain: Watcher) {
    let _ = stream.set_nodelay(true);
    let service = service_fn({
        let connection = connection.clone();
        move |request| gate.clone().answer(request, connection.clone())
    });
    let serving = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(REQUEST_TIME)
        .max_buf_size(MAX_HEADER_BYTES)
        .serve_connection(TokioIo::new(stream), service);
    // A connection that fails concerns only its own client.
    connection.evicted.run_until_cancelled(drain.watch(serving)).await;
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await })
}
