//! Serves the engine over HTTP on loopback, protected by a bearer token.

mod routes;
mod stream;

use std::sync::Arc;
use std::time::Duration;

use pulse_base::{Error, Result};
use pulse_http::{Limits, Listener, WhenFull};
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use self::routes::Service;
use crate::engine::Engine;

/// Applies to a request's headers, and then again to its body.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
const LIMITS: Limits = Limits {
    max_connections: 128,
    when_full: WhenFull::Wait,
    header_timeout: REQUEST_TIMEOUT,
    max_header_bytes: None,
};
pub(crate) const TOKEN_VARIABLE: &str = "PULSE_CODE_TOKEN";

/// Announced once the server listens.
#[derive(Serialize)]
#[serde(tag = "event", rename = "ready")]
pub struct Ready {
    endpoint: String,
    /// Set only if the server generated it. A token from the environment is never printed.
    token: Option<String>,
}

/// Serves until `stop`, which also aborts whatever is running. Port 0 picks a free one.
pub async fn serve(
    engine: Arc<Engine>,
    port: u16,
    stop: &CancellationToken,
    announce: impl FnOnce(&Ready) -> Result<()>,
) -> Result<()> {
    let listener = Listener::bind(port).await.map_err(|cause| {
        Error::new(format!("port {port} is not available: {cause}"))
            .hint("choose another with --port")
    })?;
    let given = engine.workspace.env.var(TOKEN_VARIABLE).map(str::to_owned);
    let token = given.clone().unwrap_or_else(|| Uuid::new_v4().simple().to_string());
    let service = Arc::new(Service::new(engine, stop.clone()));
    let gate = routes::gate(token.clone());

    announce(&Ready { endpoint: listener.url(""), token: given.is_none().then_some(token) })?;
    listener.serve(gate, service.router(), LIMITS, stop).await;
    service.wait_for_runs().await;
    Ok(())
}
