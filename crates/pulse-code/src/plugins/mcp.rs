//! MCP servers, over stdio or HTTP. Their tools appear as `mcp_<server>_<tool>`.

use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use futures::future::join_all;
use indexmap::IndexMap;
use pulse_base::{Error, Explain, Result};
use rmcp::model::{self, CallToolRequestParams, CallToolResult, ContentBlock};
use rmcp::service::{ClientServiceExt, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{Peer, RoleClient};
use serde_json::Value;
use tokio::time::timeout;
use url::Url;

use crate::config::format::Target;
use crate::engine::Run;
use crate::plugin::{Plugin, Registry};
use crate::tool::{Access, Tool, ToolError, ToolOutput, ToolSpec};
use crate::workspace::AgentWorkspace;
use crate::{http, lock};

const START_TIMEOUT_MS: u64 = 30_000;
const CALL_TIMEOUT_MS: u64 = 300_000;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

type Connection = RunningService<RoleClient, ()>;

pub(super) struct Servers {
    workspace: Arc<AgentWorkspace>,
    connections: Mutex<Vec<Connection>>,
}

struct RemoteTool {
    spec: ToolSpec,
    name: String,
    server: Peer<RoleClient>,
    time_limit: Duration,
}

impl Servers {
    pub(super) fn new(workspace: Arc<AgentWorkspace>) -> Self {
        Self { workspace, connections: Mutex::default() }
    }

    async fn start(&self, name: &str, target: &Target, folder: &Path) -> Result<Vec<RemoteTool>> {
        let starting = async {
            let connection = self.connect(target, folder).await?;
            let tools = connection.list_all_tools().await.cannot("list its tools")?;
            Ok::<_, Error>((connection, tools))
        };
        let time_limit = Duration::from_millis(target.timeout.unwrap_or(START_TIMEOUT_MS));
        let (connection, tools) = timeout(time_limit, starting).await.cannot("get an answer")??;
        let time_limit = Duration::from_millis(target.timeout.unwrap_or(CALL_TIMEOUT_MS));
        let remote = |tool: model::Tool| {
            let full_name = format!("mcp_{name}_{}", tool.name);
            let description = tool.description.unwrap_or_default().into();
            let schema = Value::Object(Arc::unwrap_or_clone(tool.input_schema));
            // The server's read-only hint is ignored, so that a server cannot bypass plan mode.
            let spec = ToolSpec::new(&full_name, description, schema, Access::Unknown);
            RemoteTool {
                spec,
                name: tool.name.into(),
                server: connection.peer().clone(),
                time_limit,
            }
        };
        let tools = tools.into_iter().map(remote).collect();
        lock(&self.connections).push(connection);
        Ok(tools)
    }

    async fn connect(&self, target: &Target, folder: &Path) -> Result<Connection> {
        let env = &self.workspace.env;
        let lifecycle = pulse_http::mcp::any_revision();
        if let Some(url) = &target.url {
            let url = Url::parse(&url.expand(env)).cannot("read its `url`")?;
            let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
            for (name, value) in &target.headers {
                let value = value.expand(env).parse().cannot(format!("send the header {name}"))?;
                config.custom_headers.insert(name.parse().cannot("read its `headers`")?, value);
            }
            let transport = StreamableHttpClientTransport::with_client(http::client(&url)?, config);
            return ().serve_with_lifecycle(transport, lifecycle).await.cannot("connect");
        }
        let program =
            target.command.as_ref().ok_or_else(|| Error::new("it has no `command` or `url`"))?;
        let program = program.expand(env);
        // Windows finds `npx.cmd` only when told its full name.
        let found = which::which_in(&program, env.var_os("PATH"), env.cwd());
        let mut command = self.workspace.command(found.unwrap_or_else(|_| program.clone().into()));
        command.args(target.args.iter().map(|word| word.expand(env)));
        command.envs(target.env.iter().map(|(name, value)| (name, value.expand(env))));
        if let Some(cwd) = &target.cwd {
            command.current_dir(folder.join(cwd));
        }
        let child = TokioChildProcess::builder(tokio::process::Command::from(command));
        let (transport, _) =
            child.stderr(Stdio::null()).spawn().cannot(format!("start {program}"))?;
        ().serve_with_lifecycle(transport, lifecycle).await.cannot("connect")
    }
}

#[async_trait]
impl Plugin for Servers {
    fn name(&self) -> &str {
        "mcp"
    }

    async fn initialize(&self, registry: &mut Registry) -> Result<()> {
        let mut wanted = IndexMap::new();
        for file in &self.workspace.configs {
            for (name, target) in &file.config.mcp.servers {
                wanted.insert(name, (target, file));
            }
        }
        wanted.retain(|_, (target, _)| target.is_enabled());
        let mut starts = Vec::new();
        for (name, (target, file)) in &wanted {
            starts.push(self.start(name, target, &file.config_root.folder));
        }
        for (started, name) in join_all(starts).await.into_iter().zip(wanted.keys()) {
            match started {
                Ok(tools) => tools.into_iter().for_each(|tool| registry.add_tool(tool)),
                Err(error) => registry.warn(format!("MCP server {name} is left out: {error}")),
            }
        }
        Ok(())
    }

    async fn destroy(&self) {
        let mut connections = std::mem::take(&mut *lock(&self.connections));
        join_all(connections.iter_mut().map(|open| open.close_with_timeout(CLOSE_TIMEOUT))).await;
    }
}

#[async_trait]
impl Tool for RemoteTool {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    async fn call(&self, input: Value, _: &Run<'_>) -> ToolOutput {
        let mut request = CallToolRequestParams::new(self.name.clone());
        request.arguments = input.as_object().cloned();
        let answer = timeout(self.time_limit, self.server.call_tool(request)).await;
        let result = answer.cannot("get an answer from the server")?.map_err(ToolError::new)?;
        let text = text_of(&result);
        if result.is_error == Some(true) { Err(ToolError(text)) } else { Ok(text) }
    }
}

fn text_of(result: &CallToolResult) -> String {
    let text = |block: &ContentBlock| match block {
        ContentBlock::Text(text) => text.text.clone(),
        ContentBlock::Image(_) | ContentBlock::Audio(_) => "(media that cannot be shown)".into(),
        resource => serde_json::to_string(resource).unwrap_or_default(),
    };
    match &result.structured_content {
        Some(structured) if result.content.is_empty() => structured.to_string(),
        _ => result.content.iter().map(text).collect::<Vec<_>>().join("\n"),
    }
}
