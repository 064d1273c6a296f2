//! A snapshot's tools over MCP, on any transport.

use std::sync::Arc;

use pulse_base::Result;
use pulse_http::mcp;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult,
    PaginatedRequestParams, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;

use crate::Snapshot;
use crate::tools::{IndexedSnapshot, TOOLS};

/// How tool names are spelled in `tools/list`. Calls accept either spelling.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Dotted,
    /// For clients that refuse a dot in a tool's name.
    Underscored,
}

#[derive(Clone)]
pub struct Server {
    pub(crate) indexed: Arc<IndexedSnapshot>,
    naming: Naming,
}

impl Server {
    /// Indexes the snapshot in memory.
    pub fn new(snapshot: Snapshot, naming: Naming) -> Result<Self> {
        Ok(Self { indexed: Arc::new(IndexedSnapshot::new(snapshot)?), naming })
    }

    /// Serves one client on standard input and output, until it disconnects.
    pub fn serve_stdio(self) -> Result<()> {
        mcp::serve_stdio(self)
    }

    fn spell(&self, text: &str) -> String {
        match self.naming {
            Naming::Dotted => text.to_owned(),
            Naming::Underscored => text.replace("pulse.", "pulse_"),
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let version = &self.indexed.snapshot.contents.catalogue.version;
        let instructions =
            format!("A frozen, cited snapshot. Every tool takes version \"{version}\".");
        mcp::server_config("pulse-snapshot", instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = TOOLS.iter().map(|tool| {
            Tool::new(self.spell(tool.name), self.spell(tool.description), (tool.schema)())
                .with_annotations(mcp::annotations(true))
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = request.name.replacen("pulse_", "pulse.", 1);
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == name) else {
            return Err(ErrorData::invalid_params("there is no such tool; see tools/list", None));
        };
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let reply = (tool.call)(&self.indexed, arguments)
            .map_err(|cause| ErrorData::invalid_params(format!("{}: {cause}", tool.name), None))?;
        Ok(CallToolResult::structured(reply).into())
    }
}
