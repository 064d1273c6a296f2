//! A small SDK's repository, its snapshot, and a server for it.

use std::path::{Path, PathBuf};

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::harness::mcp::stateless_request;
use crate::harness::{Process, Repo, Run, Sandbox};

pub(super) const GUIDE: &str = "\
# Guide

## Retries

A failed request is retried with backoff.

### Jitter

Half the delay is random.

## Logging

Logs go to postgres://app:hunter2hunter2@db/logs by default.
";

const MANIFEST: &str = "\
status: released
documents:
  - path: docs/*.md
  - { id: retries, path: docs/guide.md, heading: Retries, tags: [network] }
  - { id: edge, path: edge.md, applicability: [{ provider: cloud, target: edge }] }
source:
  - { path: src/client.py, symbol: send }
examples:
  - id: hello
    path: examples/hello
    steps: [{ command: python main.py, purpose: Run it }]
goals:
  - id: first-request
    example: hello
    contracts: [retries]
    dependencies: [{ name: sdk, version: '1.0' }]
    choices: [Which region]
    variants:
      - { provider: cloud, target: edge, configuration: { path: app.json, set: { server.port: 443 } } }
      - { provider: cloud, target: vm, configuration: { path: app.toml, set: { server.port: 443 } } }
      - { provider: local, target: vm, configuration: { path: app.yaml, set: { server.port: 443 } } }
  - { id: read-only, example: hello }
diagnostics:
  - { code: E_TIMEOUT, summary: No answer in time., remediation: [Wait longer], record: retries }
";

pub(super) fn long_text() -> String {
    format!("# Long\n\n{}", "A \"quoted\" line, für 語.\r\n".repeat(1200))
}

pub(super) fn sdk(sandbox: &Sandbox) -> Repo<'_> {
    sandbox.repo(
        "sdk",
        &[
            ("snapshot.yaml", MANIFEST),
            ("docs/guide.md", GUIDE),
            ("docs/long.md", &long_text()),
            ("edge.md", "# At the edge\n\nA failed request is never retried at the edge.\n"),
            ("private.md", "# Roadmap\n"),
            ("src/client.py", "import os\n\n\ndef send(request):\n    return request\n"),
            ("examples/hello/main.py", "print('hello')\n"),
            ("examples/hello/.env", "TOKEN=abcdef0123456789\n"),
            ("examples/hello/app.json", "{\n  // Local\n  \"server\": { \"port\": 80 }\n}\n"),
            ("examples/hello/app.toml", "[server]\nport = 80 # Local\n"),
            ("examples/hello/app.yaml", "# Local\nserver:\n  port: 80\n"),
        ],
    )
}

pub(super) fn build(repo: &Repo, out: &Path) -> Run {
    repo.pulse(&[
        "snapshot",
        "build",
        "--from",
        "snapshot.yaml",
        "--snapshot-version",
        "1.0",
        "--out",
    ])
    .arg(out)
}

/// The SDK's snapshot, with its repository gone, as on a server.
pub(super) fn published(sandbox: &Sandbox) -> PathBuf {
    let (repo, file) = (sdk(sandbox), sandbox.path("sdk.snapshot"));
    build(&repo, &file).ok();
    std::fs::remove_dir_all(repo.root).unwrap();
    file
}

pub(super) struct Served {
    pub(super) process: Process,
    pub(super) ready: Value,
    pub(super) client: Client,
}

impl Served {
    pub(super) fn start(sandbox: &Sandbox, file: &Path, flags: &[&str]) -> Self {
        let serve = sandbox.pulse(&["snapshot", "serve", "--port", "0"]).arg(file).args(flags);
        let mut process = serve.env("HOME", "").env("PULSE_HOME", "").env("PATH", "").spawn();
        let ready = serde_json::from_str(&process.read_line()).unwrap();
        #[expect(deprecated, reason = "ring builds on every platform with a C compiler alone")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Self {
            process,
            ready,
            client: Client::builder().no_proxy().pool_max_idle_per_host(0).build().unwrap(),
        }
    }

    pub(super) fn endpoint(&self) -> &str {
        self.ready["endpoint"].as_str().unwrap()
    }

    /// `127.0.0.1:PORT`.
    pub(super) fn address(&self) -> &str {
        self.endpoint().split('/').nth(2).unwrap()
    }

    pub(super) fn request(&self, tool: &str, arguments: Value) -> RequestBuilder {
        request(&self.client, self.endpoint(), tool, arguments)
    }

    /// The structured reply.
    pub(super) fn call(&self, tool: &str, arguments: Value) -> Value {
        self.request(tool, arguments).send().unwrap().json::<Value>().unwrap()["result"]["structuredContent"].take()
    }
}

/// A call of version 1.0, unless `arguments` name another.
pub(super) fn request(
    client: &Client,
    endpoint: &str,
    tool: &str,
    mut arguments: Value,
) -> RequestBuilder {
    arguments.as_object_mut().unwrap().entry("version").or_insert(json!("1.0"));
    (client.post(endpoint))
        .header("Accept", "application/json, text/event-stream")
        .header("MCP-Protocol-Version", "2026-07-28")
        .header("Mcp-Method", "tools/call")
        .header("Mcp-Name", tool)
        .json(&stateless_request("tools/call", json!({"name": tool, "arguments": arguments})))
}

pub(super) fn records(file: &Path) -> Vec<Value> {
    std::fs::read_to_string(file)
        .unwrap()
        .lines()
        .skip(2)
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

pub(super) fn sha256(text: &str) -> String {
    use sha2::Digest;
    hex::encode(sha2::Sha256::digest(text))
}

/// Holds each record's citation against `git cat-file`.
pub(super) fn assert_citations(repo: &Repo, records: &[Value]) {
    for record in records {
        let (source, content) = (&record["source"], record["content"].as_str().unwrap());
        let field = |name: &str| source[name].as_str().unwrap();
        assert_eq!(
            repo.git(&["rev-parse", &format!("{}:{}", field("commit"), field("path"))]),
            field("blob")
        );
        let blob = repo.program("git").args(["cat-file", "blob", field("blob")]).ok().stdout;
        let line = |name: &str| source[name].as_u64().unwrap() as usize;
        let cited: String =
            blob.split_inclusive('\n').take(line("endLine")).skip(line("startLine") - 1).collect();
        assert_eq!(
            (sha256(&blob), sha256(content)),
            (field("sha256").into(), record["contentSha256"].as_str().unwrap().into())
        );
        assert_eq!(cited != content, source["masked"], "{}", record["id"]);
    }
}
