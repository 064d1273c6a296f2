//! Tools from MCP servers built on the official SDK.

use harness::model_api::{ModelApi, Step};
use rustix::process::Pid;
use serde_json::json;

use super::{DIALECTS, code, results, wait_for_death};
use crate::tools;

#[test]
fn real_mcp_servers_provide_tools_and_one_that_is_down_is_a_warning() {
    let modules = tools::npm(&["@modelcontextprotocol/sdk@1.32.3"]).join("node_modules");
    let script = tools::script("mcp-server.cjs");
    let sandbox = tools::sandbox();
    let repo = sandbox.repo("shop", &[]);
    let mut remote =
        sandbox.program("node").arg(&script).arg("http").env("NODE_PATH", &modules).spawn();
    let api = ModelApi::start([]);
    let servers = json!({"servers": {
        "local": {"command": "node", "args": [script], "env": {"NODE_PATH": modules}, "timeout": 170_000},
        "remote": {"url": remote.read_line(), "headers": {"Authorization": "Bearer ${TEAM_TOKEN}"}},
        "absent": {"command": "no-such-program"},
        "broken": {"url": api.url()},
    }});
    sandbox.write("home/.pulse-coder/mcp.json", servers.to_string());

    for dialect in DIALECTS {
        api.script([Step::call("mcp_local_math_add", json!({"a": 2, "b": 3}))
            .and_call("mcp_remote_whoami", json!({}))
            .and_call("mcp_remote_math_add", json!({"a": "two"}))
            .and_call("mcp_local_whoami", json!({}))]);
        let output =
            code(&repo, &api, &["-p", "go", "--provider", dialect]).env("TEAM_TOKEN", "t").ok();

        let last = api.turns().pop().unwrap();
        let results = results(&last);
        assert_eq!(results[..2], ["5", "Bearer t"]);
        assert!(results[2].contains("Invalid arguments"), "{results:?}");
        assert!(last.everything().contains("Adds two numbers"));
        wait_for_death(Pid::from_raw(results[3].parse().unwrap()).unwrap());
        let down =
            output.stderr.lines().filter_map(|line| line.strip_prefix("warning: MCP server "));
        assert_eq!(
            down.map(|line| &line[..18]).collect::<Vec<_>>(),
            ["absent is left out", "broken is left out"]
        );
    }
}
