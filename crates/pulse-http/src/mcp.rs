//! The set-up that Pulse's MCP servers and clients share: protocol revisions, transports and tool
//! schemas.

use std::sync::Arc;

use pulse_base::{Explain, Result};
use rmcp::model::{
    Implementation, JsonObject, ProtocolVersion, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::{ClientLifecycleMode, ServerInitializeError};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ServerHandler, ServiceExt};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

/// The revision that Pulse uses to call its own servers. It needs no handshake or session.
pub const REVISION: ProtocolVersion = ProtocolVersion::V_2026_07_28;

pub type HttpService<Handler> = StreamableHttpService<Handler, NeverSessionManager>;

/// How to connect to one of Pulse's own servers.
pub fn own_revision() -> ClientLifecycleMode {
    ClientLifecycleMode::Discover { preferred_versions: vec![REVISION] }
}

/// How to connect to any other server: the newest revision, or else the `initialize` handshake.
pub fn any_revision() -> ClientLifecycleMode {
    ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::LATEST],
        legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
    }
}

/// Stateless Streamable HTTP with JSON responses, for clients of any revision.
pub fn http_service<Handler: ServerHandler + Clone>(handler: Handler) -> HttpService<Handler> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        // The gate has already checked the Host.
        .disable_allowed_hosts();
    StreamableHttpService::new(move || Ok(handler.clone()), Arc::default(), config)
}

/// Serves on standard input and output, and returns when the client closes them.
pub fn serve_stdio(handler: impl ServerHandler) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.cannot("start the MCP server")?;
    let served = runtime.block_on(async {
        match handler.serve(rmcp::transport::stdio()).await {
            Ok(service) => service.waiting().await.map(drop).cannot("serve MCP"),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(cause).cannot("greet the MCP client"),
        }
    });
    // Work for a client that has gone must not keep the process alive.
    runtime.shutdown_background();
    served
}

pub fn server_config(name: &str, instructions: impl Into<String>) -> ServerConfig {
    ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
        .with_server_info(Implementation::new(name, env!("CARGO_PKG_VERSION")))
        .with_instructions(instructions)
}

pub fn annotations(read_only: bool) -> ToolAnnotations {
    ToolAnnotations::new()
        .read_only(read_only)
        .idempotent(read_only)
        .destructive(false)
        .open_world(false)
}

/// The schema of a tool's arguments, in the plain subset that every model API accepts. It is sent
/// with each request, so whatever tells the model nothing is left out.
pub fn input_schema<T: JsonSchema>() -> Arc<JsonObject> {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None))
        .with_transform(RecursiveTransform(simplify));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    let object = schema.ensure_object();
    object.shift_remove("title");
    object.shift_remove("description");
    object.entry("properties").or_insert_with(|| JsonObject::new().into());
    Arc::new(std::mem::take(object))
}

fn simplify(schema: &mut Schema) {
    schema.remove("format");
    schema.remove("default");
    // Drop the "null" type: `required` already says which arguments are optional.
    if let Some(Value::Array(types)) = schema.get("type")
        && let Some(plain) = types.iter().find(|name| *name != "null").cloned()
    {
        schema.insert("type".into(), plain);
    }
}
