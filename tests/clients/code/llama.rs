//! A real model behind a real server, to prove streaming against something that we did not write.

use std::net::TcpListener;
use std::process::Command;

use harness::wait_until;

use crate::tools;

const CONFIG: &str = "maxRetries: 0\ntools:";
/// Tool descriptions confuse and slow a model this small.
const UNUSED_TOOLS: &str =
    "read write edit grep bash clarify run_js task_create task_get task_list task_update";

#[test]
#[ignore = "downloads llama.cpp and a model, 1.2 GB in all; run `scripts/test-clients --ignored llama`"]
fn llama_cpp_streams_an_answer_in_every_dialect() {
    let llama = tools::conda(&["llama.cpp=9222=cpu*"]);
    let model = tools::installed("model", &["SmolLM2-135M-Instruct"], |folder| {
        let python = tools::pypi(&["gguf==0.19.0"]).join("bin/python");
        let script = tools::script("fetch_gguf.py");
        assert!(
            Command::new(python)
                .arg(script)
                .arg(folder.join("model.gguf"))
                .status()
                .unwrap()
                .success()
        );
    });
    let sandbox = tools::sandbox();
    let unused: String =
        UNUSED_TOOLS.split(' ').map(|name| format!("\n  {name}: {{enabled: false}}")).collect();
    let repo = sandbox.repo("shop", &[(".pulse-coder/config.yml", &format!("{CONFIG}{unused}"))]);

    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let flags =
        "--host 127.0.0.1 --ctx-size 4096 --predict 40 --temp 0 --threads 1 --parallel 1 --offline";
    let server = sandbox.program(llama.join("bin/llama-server")).args(flags.split(' '));
    let _server = server.args(["--port", &port, "--model"]).arg(model.join("model.gguf")).spawn();
    let url = format!("http://127.0.0.1:{port}");
    let is_healthy = || {
        sandbox.program("curl").args(["--fail", &format!("{url}/health")]).output().status
            == Some(0)
    };
    wait_until("llama.cpp to load the model", is_healthy);

    for dialect in ["chat", "responses", "anthropic"] {
        let flags = ["--base-url", &url, "--provider", dialect, "--context-window", "4096"];
        let outcome =
            repo.pulse(&["code", "-p", "What is the capital of France?"]).args(flags).json();
        assert!(outcome["text"].as_str().unwrap().contains("Paris"), "{dialect}: {outcome}");
        let [input, cached, output] =
            ["input", "cacheRead", "output"].map(|field| outcome["usage"][field].as_u64().unwrap());
        assert!(input + cached > 100 && (1..=40).contains(&output), "{dialect}: {outcome}");
    }
}
