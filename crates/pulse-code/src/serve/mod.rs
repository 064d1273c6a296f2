//! The engine over HTTP, on loopback, for one holder of a token.

mod routes;
mod stream;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use pulse_base::{Error, Explain, Result};
use serde::Serialize;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use self::routes::Service;
use crate::engine::Engine;

const MOST_CONNECTIONS: usize = 128;
/// For the headers of a request, and then again for its body.
const REQUEST_TIME: Duration = Duration::from_secs(10);
pub(crate) const TOKEN_VARIABLE: &str = "PULSE_CODE_TOKEN";

/// Announced once the server listens.
#[derive(Serialize)]
#[serde(tag = "event", rename = "ready")]
pub struct Ready {
    endpoint: String,
    /// Only when the server made it up; one from the environment is not repeated.
    token: Option<String>,
}

/// Serves until `stop`, which also aborts whatever is running. Port 0 picks a free one.
pub async fn serve(
    engine: Arc<Engine>,
    port: u16,
    stop: &CancellationToken,
    announce: impl FnOnce(&Ready) -> Result<()>,
) -> Result<()> {
    let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = bound.map_err(|cause| {
        Error::new(format!("port {port} is not available: {cause}"))
            .hint("choose another with --port")
    })?;
    let endpoint = format!("http://{}", listener.local_addr().cannot("learn the server's port")?);
    let given = engine.workspace.env.var(TOKEN_VARIABLE).map(str::to_owned);
    let token = given.clone().unwrap_or_else(|| Uuid::new_v4().simple().to_string());
    let service = Arc::new(Service::new(engine, &token, stop.clone()));

    announce(&Ready { endpoint, token: given.is_none().then_some(token) })?;
    stop.run_until_cancelled(accept(listener, service.router())).await;
    service.wait_for_runs().await;
    Ok(())
}

async fn accept(listener: TcpListener, router: Router) {
    let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        let Ok((socket, _)) = listener.accept().await else {
            // Out of descriptors: give connections the time to finish.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let mut protocol = http1::Builder::new();
        protocol.timer(TokioTimer::new()).header_read_timeout(REQUEST_TIME);
        let service = TowerToHyperService::new(router.clone());
        let connection = protocol.serve_connection(TokioIo::new(socket), service);
        tokio::spawn(async move { (connection.await, drop(place)) });
    }
}
