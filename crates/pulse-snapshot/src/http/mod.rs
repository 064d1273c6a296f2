//! Serves a snapshot over HTTP. The server is stateless, so any replica can answer any request.

mod routes;

use std::time::Duration;

use pulse_base::{Error, Explain, Result};
use pulse_http::{Drain, Limits, Listener, WhenFull};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use crate::{Identity, Server};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
const LIMITS: Limits = Limits {
    max_connections: 64,
    when_full: WhenFull::EvictIdle,
    header_timeout: REQUEST_TIMEOUT,
    max_header_bytes: Some(16 << 10),
};

/// Announced once the server listens, and repeated by its readiness route.
#[derive(Serialize)]
#[serde(tag = "event", rename = "ready", rename_all = "camelCase")]
pub struct Ready {
    endpoint: String,
    version: String,
    corpus_hash: String,
}

impl Server {
    /// Serves until SIGINT or SIGTERM. Port 0 picks a free one. `allowed_hosts` are the host names
    /// to accept besides the loopback ones, such as a proxy's.
    pub fn serve_http(
        self,
        port: u16,
        allowed_hosts: Vec<String>,
        announce: impl FnOnce(&Ready) -> Result<()>,
    ) -> Result<Drain> {
        let runtime = tokio::runtime::Runtime::new().cannot("start the server")?;
        let drain = runtime.block_on(async {
            // Before announcing, so that a signal sent right afterwards shuts down cleanly.
            let stop = CancellationToken::new();
            pulse_http::stop_on_signal(&stop)?;
            let listener = Listener::bind(port).await.map_err(|cause| {
                Error::new(format!("cannot listen on 127.0.0.1:{port}: {cause}"))
                    .hint("choose another with --port, or let the system pick with --port 0")
            })?;
            let Identity { version, corpus_hash, .. } = self.indexed.snapshot.identity();
            let ready = Ready { endpoint: listener.url(routes::MCP_PATH), version, corpus_hash };
            let router = routes::router(self, &ready)?;
            announce(&ready)?;
            Ok(listener.serve(routes::gate(allowed_hosts), router, LIMITS, &stop).await)
        });
        runtime.shutdown_background();
        drain
    }
}
