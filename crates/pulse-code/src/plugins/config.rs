//! Config plugins: the prompts and tools that `config.{json,yaml,yml}` declare.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use pulse_base::{Environment, Result};
use reqwest::Method;
use serde_json::Value;
use url::Url;

use crate::config::format::{Target, ToolConfig};
use crate::engine::Run;
use crate::http;
use crate::plugin::{Plugin, Registry};
use crate::shell::Shell;
use crate::tool::{Access, Tool, ToolOutput, ToolSpec, Typed, portable_name};
use crate::tools::{bash, run_js::RunJs};
use crate::workspace::AgentWorkspace;

const HTTP_TIMEOUT_MS: u64 = 60_000;

pub(super) struct Configured(pub(super) Arc<AgentWorkspace>);

/// A tool declared in a config file. The model's arguments are passed as data, and never spliced
/// into its command or URL.
struct ConfigTool {
    spec: ToolSpec,
    implementation: Implementation,
    target: Target,
}

enum Implementation {
    Command { script: String, cwd: Option<PathBuf> },
    Http { method: Method, url: Url },
    JavaScript { code: String },
}

#[async_trait]
impl Plugin for Configured {
    fn name(&self) -> &str {
        "config"
    }

    async fn initialize(&self, registry: &mut Registry) -> Result<()> {
        for file in &self.0.configs {
            registry.instructions.extend(file.config.prompts.system.clone());
            for (name, tool) in &file.config.tools {
                if !tool.target.is_enabled() {
                    registry.remove_tool(name);
                    continue;
                }
                match ConfigTool::new(name, tool.clone(), &file.config_root.folder, &self.0.env) {
                    Ok(tool) => registry.add_tool(tool),
                    Err(why) => {
                        registry.warn(format!("{}: tool {name} {why}", file.path.display()))
                    }
                }
            }
        }
        Ok(())
    }
}

impl ConfigTool {
    fn new(
        name: &str,
        tool: ToolConfig,
        folder: &Path,
        env: &Environment,
    ) -> Result<Self, &'static str> {
        let implementation = Implementation::of(&tool, folder, env)?;
        let access = match implementation {
            Implementation::JavaScript { .. } => Access::ReadOnly,
            _ => Access::Unknown,
        };
        let spec = ToolSpec::new(name, tool.description, tool.parameters, access);
        Ok(Self { spec, implementation, target: tool.target })
    }
}

impl Implementation {
    fn of(tool: &ToolConfig, folder: &Path, env: &Environment) -> Result<Self, &'static str> {
        let Target { command, args, cwd, url, .. } = &tool.target;
        let kind = tool.kind.as_deref().map(str::to_lowercase);
        match (kind.as_deref(), command, url, tool.code.clone()) {
            (Some("bash") | None, Some(command), ..) => {
                let args: Vec<_> = args.iter().map(|word| word.expand(env)).collect();
                let args =
                    shlex::try_join(args.iter().map(String::as_str)).or(Err("has bad `args`"))?;
                let cwd = cwd.as_ref().map(|cwd| folder.join(cwd));
                Ok(Self::Command { script: format!("{} {args}", command.trim_end()), cwd })
            }
            (Some("http") | None, _, Some(url), _) => {
                let method = tool.method.as_deref().unwrap_or("GET").to_uppercase();
                Ok(Self::Http {
                    method: method.parse().or(Err("has a bad `method`"))?,
                    url: url.expand(env).parse().or(Err("has a bad `url`"))?,
                })
            }
            (Some("javascript") | None, .., Some(code)) => Ok(Self::JavaScript { code }),
            _ => Err("must be bash with a `command`, http with a `url`, or javascript with `code`"),
        }
    }
}

#[async_trait]
impl Tool for ConfigTool {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    async fn call(&self, input: Value, run: &Run<'_>) -> ToolOutput {
        let (workspace, Target { env, headers, timeout, .. }) = (run.workspace(), &self.target);
        match &self.implementation {
            Implementation::Command { script, cwd } => {
                let cwd = cwd.as_deref().unwrap_or(workspace.env.cwd());
                let mut shell =
                    Shell::new(workspace, script, cwd).env("PULSE_INPUT", input.to_string());
                for (name, value) in fields(&input) {
                    shell = shell
                        .env(&format!("PULSE_INPUT_{}", portable_name(name).to_uppercase()), value);
                }
                for (name, value) in env {
                    shell = shell.env(name, value.expand(&workspace.env));
                }
                bash::execute(shell, *timeout, run).await?.into()
            }
            Implementation::Http { method, url } => {
                let (client, mut url) = (http::client(url)?, url.clone());
                let mut request = if method.is_safe() {
                    url.query_pairs_mut().extend_pairs(fields(&input));
                    client.request(method.clone(), url)
                } else {
                    client.request(method.clone(), url).json(&input)
                };
                for (name, value) in headers {
                    request = request.header(name, value.expand(&workspace.env));
                }
                http::fetch(request, Duration::from_millis(timeout.unwrap_or(HTTP_TIMEOUT_MS)))
                    .await
            }
            Implementation::JavaScript { code } => {
                RunJs { code: code.clone(), input, timeout_ms: *timeout }.act(run).await
            }
        }
    }
}

fn fields(input: &Value) -> impl Iterator<Item = (&String, String)> {
    let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    input.as_object().into_iter().flatten().map(move |(name, value)| (name, as_text(value)))
}
