//! What a request must pass before it reaches MCP: its origin, route, size and turn.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::response::{IntoResponse, Response};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper::header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE, HOST, HeaderMap, ORIGIN};
use hyper::http::uri::Authority;
use hyper::{Method, Request, StatusCode};
use pulse_base::{Explain, Result};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use super::connections::Connection;
use super::{REQUEST_TIME, Ready};
use crate::Server;

pub(super) const MCP_PATH: &str = "/mcp";
const READY_PATH: &str = "/_pulse/ready";
const LOOPBACK_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

const MAX_REQUEST_BYTES: usize = 32 << 10;
const MAX_RESPONSE_BYTES: usize = 128 << 10;
const MAX_JSON_DEPTH: usize = 32;
const MAX_AT_ONCE: usize = 16;

type Refused = (StatusCode, &'static str);

pub(super) struct Gate {
    mcp: StreamableHttpService<Server, NeverSessionManager>,
    ready: Bytes,
    allowed_hosts: Vec<String>,
    turns: Semaphore,
}

impl Gate {
    pub(super) fn new(server: Server, ready: &Ready, allowed_hosts: Vec<String>) -> Result<Self> {
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            // The gate checks hosts itself, because the readiness route needs that too.
            .disable_allowed_hosts();
        Ok(Self {
            mcp: StreamableHttpService::new(move || Ok(server.clone()), Arc::default(), config),
            ready: serde_json::to_vec(ready).cannot("describe the server")?.into(),
            allowed_hosts,
            turns: Semaphore::new(MAX_AT_ONCE),
        })
    }

    pub(super) async fn answer(
        self: Arc<Self>,
        request: Request<Incoming>,
        connection: Arc<Connection>,
    ) -> Result<Response, Infallible> {
        let answer = self.route(request, &connection).await;
        Ok(([(CACHE_CONTROL, "no-store")], answer).into_response())
    }

    async fn route(
        &self,
        request: Request<Incoming>,
        connection: &Connection,
    ) -> Result<Response, Refused> {
        self.check_caller(request.headers())?;
        let only = |methods| (StatusCode::METHOD_NOT_ALLOWED, [(ALLOW, methods)]).into_response();
        match (request.uri().path(), request.method()) {
            (READY_PATH, &Method::GET | &Method::HEAD) => {
                Ok(([(CONTENT_TYPE, "application/json")], self.ready.clone()).into_response())
            }
            (READY_PATH, _) => Ok(only("GET, HEAD")),
            (MCP_PATH, &Method::POST) => {
                let deadline = Instant::now() + REQUEST_TIME;
                // The body arrives before a turn is taken, so that a slow sender holds none.
                let request = timeout_at(deadline, receive(request)).await;
                let request = request.or(Err((StatusCode::REQUEST_TIMEOUT, "too slow")))??;
                let answer = connection.busy_with(timeout_at(deadline, self.take_turn(request)));
                answer.await.or(Err((StatusCode::SERVICE_UNAVAILABLE, "too busy; try again")))?
            }
            (MCP_PATH, _) => Ok(only("POST")),
            _ => Err((StatusCode::NOT_FOUND, "the routes are /mcp and /_pulse/ready")),
        }
    }

    /// A web page must not reach this server, directly or by rebinding a name of its own.
    fn check_caller(&self, headers: &HeaderMap) -> Result<(), Refused> {
        if headers.contains_key(ORIGIN) {
            return Err((StatusCode::FORBIDDEN, "requests from browsers are refused"));
        }
        let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let mut allowed =
            LOOPBACK_HOSTS.into_iter().chain(self.allowed_hosts.iter().map(String::as_str));
        let names = |host: &Authority, name: &str| {
            [host.host(), host.as_str()].iter().any(|spelling| spelling.eq_ignore_ascii_case(name))
        };
        match host {
            Some(host) if allowed.any(|name| names(&host, name)) => Ok(()),
            _ => Err((StatusCode::FORBIDDEN, "unknown Host; name a proxy's with --allow-host")),
        }
    }

    async fn take_turn(&self, request: Request<Full<Bytes>>) -> Result<Response, Refused> {
        let _turn = self.turns.acquire().await;
        let (head, body) = self.mcp.handle(request).await.into_parts();
        let body = Limited::new(body, MAX_RESPONSE_BYTES).collect().await;
        let body =
            body.or(Err((StatusCode::INTERNAL_SERVER_ERROR, "the response is over 128 KiB")))?;
        Ok(Response::from_parts(head, Body::from(body.to_bytes())))
    }
}

async fn receive(request: Request<Incoming>) -> Result<Request<Full<Bytes>>, Refused> {
    let (head, body) = request.into_parts();
    let body = match Limited::new(body, MAX_REQUEST_BYTES).collect().await {
        Ok(body) => body.to_bytes(),
        Err(cause) if cause.is::<LengthLimitError>() => {
            return Err((StatusCode::PAYLOAD_TOO_LARGE, "the request is over 32 KiB"));
        }
        Err(_) => return Err((StatusCode::BAD_REQUEST, "the body is cut off")),
    };
    match serde_json::from_slice(&body) {
        Ok(json) if depth(&json) <= MAX_JSON_DEPTH => {
            Ok(Request::from_parts(head, Full::new(body)))
        }
        _ => Err((StatusCode::BAD_REQUEST, "the body must be JSON, at most 32 levels deep")),
    }
}

/// Recursion is safe here: the parser has already refused anything past 128 levels.
fn depth(json: &Value) -> usize {
    match json {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
