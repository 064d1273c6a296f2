//! The HTTP client behind providers, web search and MCP.

use std::error::Error;
use std::time::Duration;

use pulse_base::{Explain, Result};
use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder, Response};
use url::Url;

use crate::tool::{ToolError, ToolOutput};

const MAX_BODY_BYTES: usize = 4 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// A local model may read a long prompt for minutes before its first token.
const READ_TIMEOUT: Duration = Duration::from_secs(600);

/// Does not follow redirects, which could send an API key to another server.
pub(crate) fn client(url: &Url) -> Result<Client> {
    let mut builder = pulse_http::client_builder_for(url)
        .redirect(Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(READ_TIMEOUT);
    if pulse_http::is_loopback(url) && url.scheme() == "http" {
        // Loading the system's certificates would take longer than the rest of start-up.
        builder = builder.tls_certs_only([]);
    }
    builder.build().cannot("set up HTTP")
}

/// Sends a tool's request, and describes any failure for the model.
pub(crate) async fn fetch(request: RequestBuilder, timeout: Duration) -> ToolOutput {
    let sent = request.timeout(timeout).send().await;
    let response =
        sent.map_err(|error| ToolError(format!("The request failed: {}", cause(&error))))?;
    let status = response.status();
    let body = text(response, MAX_BODY_BYTES).await;
    if status.is_success() { Ok(body) } else { Err(ToolError(format!("HTTP {status}\n{body}"))) }
}

/// The start of a body: reading stops once `limit` bytes have come.
pub(crate) async fn text(mut response: Response, limit: usize) -> String {
    let mut body = Vec::new();
    while body.len() < limit
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend(chunk);
    }
    String::from_utf8_lossy(&body).into_owned()
}

/// Why a request failed. Leaves out the outer error, whose URL may contain a key.
pub(crate) fn cause(error: &reqwest::Error) -> String {
    error.source().map_or_else(|| "the request failed".into(), pulse_http::root_cause)
}
