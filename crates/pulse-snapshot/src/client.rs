//! One call to a snapshot server, for people and scripts.

use std::time::Duration;

use pulse_base::{Error, Explain, Result};
use pulse_http::mcp::{REVISION, own_revision};
use rmcp::model::{CallToolRequestParams, Implementation, JsonObject, RequestMetaObject};
use rmcp::service::ClientServiceExt;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use serde::Serialize;
use serde_json::Value;
use url::Url;

const CALL_TIMEOUT: Duration = Duration::from_secs(30);

/// Calls `tool`, or the method `tools/list` or `server/discover`, and returns the reply.
pub fn call(url: &str, tool: &str, arguments: JsonObject) -> Result<Value> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| {
        Error::invalid("url", "the server's address is not an HTTP URL")
            .hint("use the endpoint of its ready event, such as http://127.0.0.1:8788/mcp")
    })?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.cannot("start the client")?.block_on(exchange(&url, tool, arguments))
}

async fn exchange(url: &Url, tool: &str, arguments: JsonObject) -> Result<Value> {
    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
    let client = pulse_http::client_builder_for(url).timeout(CALL_TIMEOUT).build();
    let transport =
        StreamableHttpClientTransport::with_client(client.cannot("start the client")?, config);
    let server = ().serve_with_lifecycle(transport, own_revision()).await.map_err(|cause| {
        Error::new(format!("cannot reach {url}: {cause}"))
            .hint("check that `pulse snapshot serve` runs there, and that the path is /mcp")
    })?;
    let calling = format!("call {tool}");
    match tool {
        "tools/list" => as_json(server.list_tools(None).await.cannot(calling)?),
        "server/discover" => {
            let client = Implementation::new("pulse", env!("CARGO_PKG_VERSION"));
            let meta = RequestMetaObject::with_client_context(REVISION, client, Default::default());
            as_json(server.discover(meta).await.cannot(calling)?)
        }
        _ => {
            let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
            let mut result = server.call_tool(request).await.cannot(calling)?;
            result.structured_content.take().map_or_else(|| as_json(result), Ok)
        }
    }
}

fn as_json(value: impl Serialize) -> Result<Value> {
    serde_json::to_value(value).cannot("read the reply")
}
