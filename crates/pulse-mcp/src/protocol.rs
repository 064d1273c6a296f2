//! What every MCP server of Pulse does the same way.

use std::sync::Arc;

use pulse_base::{Explain, Result};
use rmcp::model::{Implementation, JsonObject, ServerCapabilities, ServerConfig, ToolAnnotations};
use rmcp::service::ServerInitializeError;
use rmcp::{ServerHandler, ServiceExt};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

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
    // An optional argument is one that may be left out, which `required` already says.
    if let Some(Value::Array(types)) = schema.get("type")
        && let Some(plain) = types.iter().find(|name| *name != "null").cloned()
    {
        schema.insert("type".into(), plain);
    }
}
