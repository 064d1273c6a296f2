//! JavaScript plugins. They run in a [`ScriptHost`], which exchanges JSON with the engine.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use pulse_base::{Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::conversation::{Reply, ToolCall, ToolResult};
use crate::engine::{Compaction, Outcome, Run};
use crate::plugin::{Denial, Plugin, Registry, RunStart, Verdict};
use crate::provider::ModelCall;
use crate::tool::{Access, Tool, ToolError, ToolOutput, ToolSpec};
use crate::workspace::AgentWorkspace;

/// Something that can run JavaScript: Node, under the npm distribution.
#[async_trait]
pub trait ScriptHost: Send + Sync {
    /// The error is the message of what was thrown.
    async fn ask(&self, request: ScriptRequest<'_>) -> Result<Value, String>;

    /// Sends a request without waiting for its answer.
    fn tell(&self, request: ScriptRequest<'_>);
}

/// `plugin` is the id that the host gave a plugin when loading it.
#[derive(Serialize)]
#[serde(tag = "op", rename_all = "camelCase")]
pub enum ScriptRequest<'a> {
    /// Imports a file, and answers with a [`ScriptIdentity`].
    Load {
        file: &'a Path,
    },
    Initialize {
        plugin: u32,
    },
    Hook {
        plugin: u32,
        hook: &'a str,
        input: Value,
    },
    Tool {
        plugin: u32,
        name: &'a str,
        input: Value,
        call: u32,
    },
    /// The engine is no longer waiting for that tool call.
    Abort {
        call: u32,
    },
    Destroy {
        plugin: u32,
    },
}

#[derive(Deserialize)]
pub struct ScriptIdentity {
    id: u32,
    name: String,
    dependencies: Vec<String>,
}

pub struct ScriptPlugin {
    host: Arc<dyn ScriptHost>,
    identity: ScriptIdentity,
    hooks: OnceLock<Vec<String>>,
}

/// What a plugin registered while it initialized.
#[derive(Deserialize)]
struct Registered {
    tools: Vec<DeclaredTool>,
    hooks: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DeclaredTool {
    name: String,
    description: String,
    input_schema: Value,
    read_only: bool,
}

/// What a hook returned. Each kind of hook uses only some of the fields.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Changes {
    deny: Option<String>,
    prompt: Option<String>,
    system_prompt: Option<String>,
    model: Option<String>,
    tools: Option<Vec<String>>,
    text: Option<String>,
    input: Option<Value>,
    output: Option<String>,
    result: Option<String>,
}

static NODE: OnceLock<Arc<dyn ScriptHost>> = OnceLock::new();

/// Sets the default host. The Node addon calls this before it runs the command line.
pub fn install_script_host(host: Arc<dyn ScriptHost>) {
    NODE.get_or_init(|| host);
}

pub(super) async fn load_all(
    workspace: &AgentWorkspace,
    host: Option<&Arc<dyn ScriptHost>>,
    registry: &mut Registry,
) -> Vec<Arc<dyn Plugin>> {
    let mut plugins: Vec<Arc<dyn Plugin>> = Vec::new();
    for file in workspace.scripts() {
        let loaded = match host.or(NODE.get()) {
            Some(host) => ask(&**host, ScriptRequest::Load { file: &file })
                .await
                .map(|identity| ScriptPlugin::new(host.clone(), identity)),
            None => Err("JavaScript plugins need the npm distribution of Pulse".into()),
        };
        match loaded {
            Ok(plugin) => plugins.push(Arc::new(plugin)),
            Err(why) => registry.warn(format!("{} is skipped: {why}", workspace.label(&file))),
        }
    }
    plugins
}

async fn ask<T: DeserializeOwned>(
    host: &dyn ScriptHost,
    request: ScriptRequest<'_>,
) -> Result<T, String> {
    serde_path_to_error::deserialize(host.ask(request).await?).map_err(|cause| cause.to_string())
}

impl ScriptPlugin {
    pub fn new(host: Arc<dyn ScriptHost>, identity: ScriptIdentity) -> Self {
        Self { host, identity, hooks: OnceLock::new() }
    }

    /// A hook that throws counts as a denial, so that a broken guard fails closed.
    async fn hook(&self, hook: &str, run: &Run<'_>, mut input: Value) -> Result<Changes, Denial> {
        if !self.hooks.get().is_some_and(|hooks| hooks.iter().any(|name| name == hook)) {
            return Ok(Changes::default());
        }
        input["context"] = json!({"messages": run.session.messages()});
        let request = ScriptRequest::Hook { plugin: self.identity.id, hook, input };
        match ask::<Changes>(&*self.host, request).await {
            Ok(Changes { deny: Some(reason), .. }) => Err(Denial(reason)),
            Ok(changes) => Ok(changes),
            Err(thrown) => Err(Denial(format!("{hook} of plugin {}: {thrown}", self.name()))),
        }
    }
}

fn describe(call: &ModelCall) -> Value {
    let tools = Value::from_iter(call.tools.iter().map(|tool| (tool.name.clone(), json!(tool))));
    json!({"model": call.model, "systemPrompt": call.system_prompt, "tools": tools})
}

fn replace<T>(field: &mut T, new: Option<T>) {
    if let Some(new) = new {
        *field = new;
    }
}

impl Changes {
    fn apply_to(self, call: &mut ModelCall) {
        replace(&mut call.model, self.model);
        replace(&mut call.system_prompt, self.system_prompt);
        call.tools.retain(|tool| self.tools.as_ref().is_none_or(|kept| kept.contains(&tool.name)));
    }
}

#[async_trait]
impl Plugin for ScriptPlugin {
    fn name(&self) -> &str {
        &self.identity.name
    }

    fn dependencies(&self) -> &[String] {
        &self.identity.dependencies
    }

    async fn initialize(&self, registry: &mut Registry) -> Result<()> {
        let plugin = self.identity.id;
        let Registered { tools, hooks, warnings } =
            ask(&*self.host, ScriptRequest::Initialize { plugin }).await.map_err(Error::new)?;
        self.hooks.get_or_init(|| hooks);
        registry.warnings.extend(warnings);
        for DeclaredTool { name, description, input_schema, read_only } in tools {
            let access = if read_only { Access::ReadOnly } else { Access::Unknown };
            let spec = ToolSpec::new(&name, description, input_schema, access);
            registry.add_tool(ScriptTool { host: self.host.clone(), plugin, name, spec });
        }
        Ok(())
    }

    async fn before_run(&self, run: &Run<'_>, start: &mut RunStart) -> Verdict {
        let mut input = describe(&start.call);
        input["prompt"] = json!(start.prompt);
        let mut changes = self.hook("beforeRun", run, input).await?;
        replace(&mut start.prompt, changes.prompt.take());
        changes.apply_to(&mut start.call);
        Ok(())
    }

    async fn before_model_call(&self, run: &Run<'_>, call: &mut ModelCall) -> Verdict {
        self.hook("beforeLLMCall", run, describe(call)).await?.apply_to(call);
        Ok(())
    }

    async fn after_model_call(&self, run: &Run<'_>, reply: &mut Reply) -> Verdict {
        let Reply { content, tool_calls, model, usage, .. } = &*reply;
        let input =
            json!({"text": content, "toolCalls": tool_calls, "model": model, "usage": usage});
        replace(&mut reply.content, self.hook("afterLLMCall", run, input).await?.text);
        Ok(())
    }

    async fn before_tool_call(&self, run: &Run<'_>, call: &mut ToolCall) -> Verdict {
        let changes = self.hook("beforeToolCall", run, json!(call)).await?;
        replace(&mut call.input, changes.input);
        Ok(())
    }

    async fn after_tool_call(
        &self,
        run: &Run<'_>,
        call: &ToolCall,
        result: &mut ToolResult,
    ) -> Verdict {
        let mut input = json!(call);
        (input["output"], input["isError"]) = (json!(result.content), json!(result.is_error));
        replace(&mut result.content, self.hook("afterToolCall", run, input).await?.output);
        Ok(())
    }

    async fn on_compacted(&self, run: &Run<'_>, compaction: &Compaction) {
        let input = json!({"event": compaction});
        if let Err(Denial(reason)) = self.hook("onCompacted", run, input).await {
            run.warn(reason);
        }
    }

    async fn after_run(&self, run: &Run<'_>, outcome: &mut Outcome) -> Verdict {
        let input = json!({"result": outcome.text, "stop": outcome.stop, "usage": outcome.usage});
        replace(&mut outcome.text, self.hook("afterRun", run, input).await?.result);
        Ok(())
    }

    async fn destroy(&self) {
        // The engine is shutting down, so a failure cannot be reported.
        let _ = self.host.ask(ScriptRequest::Destroy { plugin: self.identity.id }).await;
    }
}

struct ScriptTool {
    host: Arc<dyn ScriptHost>,
    plugin: u32,
    name: String,
    spec: ToolSpec,
}

/// Fires a call's abort signal if the call is dropped while it still runs.
struct AbortOnDrop<'a>(&'a dyn ScriptHost, u32);

impl Drop for AbortOnDrop<'_> {
    fn drop(&mut self) {
        self.0.tell(ScriptRequest::Abort { call: self.1 });
    }
}

#[async_trait]
impl Tool for ScriptTool {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    async fn call(&self, input: Value, _: &Run<'_>) -> ToolOutput {
        let call = fastrand::u32(..);
        let _abort_on_drop = AbortOnDrop(&*self.host, call);
        let request = ScriptRequest::Tool { plugin: self.plugin, name: &self.name, input, call };
        ask(&*self.host, request).await.map_err(ToolError)
    }
}
