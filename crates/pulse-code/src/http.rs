//! The HTTP client behind providers, web search and MCP.

use std::time::Duration;

use pulse_base::{Explain, Result};
use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder, Response};
use url::{Host, Url};

use crate::tool::{ToolError, ToolOutput};

const BODY_LIMIT: usize = 4 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// A local model may read a long prompt for minutes before its first token.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(600);

/// Follows no redirect, since that would carry a key to wherever it leads.
pub(crate) fn client(url: &Url) -> Result<Client> {
    // Fails only when a provider is installed already.
    #[expect(deprecated, reason = "ring needs only a C compiler to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder()
        .user_agent(concat!("pulse/", env!("CARGO_PKG_VERSION")))
        .redirect(Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(SILENCE_TIMEOUT);
    if is_loopback(url) {
        builder = builder.no_proxy();
        if url.scheme() == "http" {
            // Loading the system's certificates would cost more than the rest of start-up.
            builder = builder.tls_certs_only([]);
        }
    }
    builder.build().cannot("set up HTTP")
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Sends a tool's request, and words any failure for the model.
pub(crate) async fn fetch(request: RequestBuilder, timeout: Duration) -> ToolOutput {
    let sent = request.timeout(timeout).send().await;
    let response =
        sent.map_err(|error| ToolError(format!("The request failed: {}", cause(&error))))?;
    let status = response.status();
    let body = text(response, BODY_LIMIT).await;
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

/// The innermost cause, which says "connection refused" where the outer says "error sending".
pub(crate) fn cause(error: &reqwest::Error) -> String {
    let outer: &dyn std::error::Error = error;
    let innermost = std::iter::successors(outer.source(), |error| error.source()).last();
    innermost.map_or_else(|| "the request failed".into(), ToString::to_string)
}
