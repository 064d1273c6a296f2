//! The address at which editors report focus.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use harness::Sandbox;
use serde_json::{Value, json};

use super::{function, project, start, wait_for_paths};

/// Posts to the watcher that gave `status`, and returns the status code.
fn post(status: &Value, headers: &str, body: &str) -> u16 {
    post_as("127.0.0.1", status, headers, body)
}

/// The same, with `host` as the name in the `Host` header.
fn post_as(host: &str, status: &Value, headers: &str, body: &str) -> u16 {
    let address =
        status["endpoint"].as_str().unwrap().trim_start_matches("http://").trim_end_matches('/');
    let mut stream = TcpStream::connect(address).unwrap();
    let (port, length) = (stream.peer_addr().unwrap().port(), body.len());
    let request = format!(
        "POST / HTTP/1.1\r\nHost: {host}:{port}\r\n{headers}Content-Length: {length}\r\n\r\n{body}"
    );
    stream.write_all(request.as_bytes()).unwrap();
    let mut start = [0; 12];
    stream.read_exact(&mut start).unwrap();
    str::from_utf8(&start[9..]).unwrap().parse().unwrap()
}

#[test]
fn an_editor_with_the_token_reports_focus_and_nothing_else_does() {
    let sandbox = Sandbox::new();
    let (api, web) = project(&sandbox);
    let (_watcher, status) = start(api.pulse(&["watch"]));
    let token = sandbox.pulse(&["watch", "--token"]).ok().stdout;
    let bearer = format!("Authorization: Bearer {}\r\n", token.trim());
    let report = |path: &str, cwd: &str| {
        json!({"type": "focus_changed", "path": path, "cwd": cwd}).to_string()
    };
    let focused = || api.pulse(&["context", "now"]).json()["focused"].take();
    let good = report("token.js", "");

    assert!(status["endpoint"].as_str().unwrap().starts_with("http://127.0.0.1:"));
    assert_eq!(post(&status, "", &good), 401);
    assert_eq!(post(&status, "Authorization: Bearer wrong\r\n", &good), 401);
    assert_eq!(post(&status, &format!("{bearer}Origin: https://example.invalid\r\n"), &good), 403);
    assert_eq!(post(&status, &bearer, &format!("{good}{}", " ".repeat(9000))), 413);
    assert_eq!(post(&status, &bearer, r#"{"type":"command_failed"}"#), 400);
    assert_eq!(post(&status, &bearer, &report("unknown.js", "")), 404);
    assert_eq!(focused(), Value::Null);

    assert_eq!(post(&status, &bearer, &good), 204);
    assert_eq!(focused(), json!({"repo": "api", "path": "src/token.js"}));
    assert_eq!(post(&status, &bearer, &report("page.js", web.root.to_str().unwrap())), 204);
    assert_eq!(focused(), json!({"repo": "web", "path": "page.js"}));
}

#[test]
fn a_host_other_than_loopback_is_refused_even_with_the_token() {
    let sandbox = Sandbox::new();
    let (api, _) = project(&sandbox);
    let (_watcher, status) = start(api.pulse(&["watch"]));
    let token = sandbox.pulse(&["watch", "--token"]).ok().stdout;
    let bearer = format!("Authorization: Bearer {}\r\n", token.trim());
    let report = json!({"type": "focus_changed", "path": "token.js"}).to_string();

    for host in ["example.invalid", "localhost.example.invalid", "127.0.0.1.example.invalid"] {
        assert_eq!(post_as(host, &status, &bearer, &report), 403, "{host}");
    }
    assert_eq!(api.pulse(&["context", "now"]).json()["focused"], Value::Null);

    for host in ["127.0.0.1", "LocalHost", "[::1]"] {
        assert_eq!(post_as(host, &status, &bearer, &report), 204, "{host}");
    }
}

#[test]
fn the_watcher_runs_without_its_endpoint_when_the_port_is_taken() {
    let sandbox = Sandbox::new();
    let (api, _) = project(&sandbox);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();

    let (_watcher, status) = start(api.pulse(&["watch", "--port", &port]));
    api.write("src/token.js", function("raccoon"));

    assert_eq!(status["endpoint"], Value::Null);
    assert!(status["warnings"][0].as_str().unwrap().contains(&format!("port {port}")), "{status}");
    wait_for_paths(&api, "raccoon", &["src/token.js"]);
}
