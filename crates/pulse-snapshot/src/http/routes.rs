//! The two routes, and the limits on the size and number of MCP requests.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Router};
use http_body_util::{BodyExt, Limited};
use pulse_base::{Explain, Result};
use pulse_http::{BodyError, Connection, Gate, Rejection, mcp, read_body};
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use super::{REQUEST_TIMEOUT, Ready};
use crate::Server;

pub(super) const MCP_PATH: &str = "/mcp";
const READY_PATH: &str = "/_pulse/ready";

const MAX_REQUEST_BYTES: usize = 32 << 10;
const MAX_RESPONSE_BYTES: usize = 128 << 10;
const MAX_JSON_DEPTH: usize = 32;
const MAX_CONCURRENT_CALLS: usize = 16;

type HttpError = (StatusCode, &'static str);

struct Routes {
    mcp: mcp::HttpService<Server>,
    ready: Bytes,
    calls: Semaphore,
}

pub(super) fn gate(allowed_hosts: Vec<String>) -> Gate {
    let reject = |rejection| {
        let message = match rejection {
            Rejection::UnknownHost => "unknown Host; name a proxy's with --allow-host",
            _ => "requests from browsers are refused",
        };
        uncached((StatusCode::FORBIDDEN, message))
    };
    Gate { allowed_hosts, token: None, public_paths: &[], reject }
}

pub(super) fn router(server: Server, ready: &Ready) -> Result<Router> {
    let routes = Routes {
        mcp: mcp::http_service(server),
        ready: serde_json::to_vec(ready).cannot("describe the server")?.into(),
        calls: Semaphore::new(MAX_CONCURRENT_CALLS),
    };
    Ok(Router::new().fallback(respond).with_state(Arc::new(routes)))
}

async fn respond(
    State(routes): State<Arc<Routes>>,
    Extension(connection): Extension<Arc<Connection>>,
    request: Request,
) -> Response {
    let only = |methods| uncached((StatusCode::METHOD_NOT_ALLOWED, [(ALLOW, methods)]));
    match (request.uri().path(), request.method()) {
        (READY_PATH, &Method::GET | &Method::HEAD) => {
            uncached(([(CONTENT_TYPE, "application/json")], routes.ready.clone()))
        }
        (READY_PATH, _) => only("GET, HEAD"),
        (MCP_PATH, &Method::POST) => uncached(routes.post_mcp(request, &connection).await),
        (MCP_PATH, _) => only("POST"),
        _ => uncached((StatusCode::NOT_FOUND, "the routes are /mcp and /_pulse/ready")),
    }
}

fn uncached(response: impl IntoResponse) -> Response {
    ([(CACHE_CONTROL, "no-store")], response).into_response()
}

impl Routes {
    async fn post_mcp(
        &self,
        request: Request,
        connection: &Connection,
    ) -> Result<Response, HttpError> {
        let deadline = Instant::now() + REQUEST_TIMEOUT;
        // Read the body before taking a permit, so that a slow sender does not hold one.
        let (head, body) = request.into_parts();
        let request = Request::from_parts(head, Body::from(read_json(body).await?));
        let response = connection.busy_with(timeout_at(deadline, self.call_mcp(request))).await;
        response.or(Err((StatusCode::SERVICE_UNAVAILABLE, "too busy; try again")))?
    }

    async fn call_mcp(&self, request: Request) -> Result<Response, HttpError> {
        let _permit = self.calls.acquire().await;
        let (head, body) = self.mcp.handle(request).await.into_parts();
        let body = Limited::new(body, MAX_RESPONSE_BYTES).collect().await;
        let body =
            body.or(Err((StatusCode::INTERNAL_SERVER_ERROR, "the response is over 128 KiB")))?;
        Ok(Response::from_parts(head, Body::from(body.to_bytes())))
    }
}

async fn read_json(body: Body) -> Result<Bytes, HttpError> {
    let body = read_body(body, MAX_REQUEST_BYTES, REQUEST_TIMEOUT).await;
    let body = body.map_err(|error| match error {
        BodyError::TooSlow => (StatusCode::REQUEST_TIMEOUT, "too slow"),
        BodyError::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, "the request is over 32 KiB"),
        BodyError::CutOff => (StatusCode::BAD_REQUEST, "the body is cut off"),
    })?;
    match serde_json::from_slice(&body) {
        Ok(json) if depth(&json) <= MAX_JSON_DEPTH => Ok(body),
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
