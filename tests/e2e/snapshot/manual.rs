//! What docs/guides/snapshots.md shows, replayed.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::sdk::{Served, assert_citations, published, records, request};
use crate::harness::{Sandbox, pulse_executable, tools, wait_until};

/// Each fenced block of the page, with its language.
fn blocks() -> Vec<(String, String)> {
    let page = fs::read_to_string(tools::workspace().join("docs/guides/snapshots.md")).unwrap();
    let fenced = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    fenced.map(|(language, text)| (language.to_owned(), text.to_owned())).collect()
}

fn has_all_of(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(name, field)| has_all_of(&whole[name], field))
        }
        (Value::Array(all), Value::Array(shown)) => {
            all.len() == shown.len()
                && all.iter().zip(shown).all(|(whole, part)| has_all_of(whole, part))
        }
        _ => whole == part,
    }
}

#[test]
fn the_walk_through_pulses_own_snapshot_gives_what_the_page_says() {
    let sandbox = Sandbox::new();
    sandbox.put_on_path("pulse", &pulse_executable());
    let clone = sandbox.repo("clone", &[]);
    let sources = ["README.md", "docs", "examples", "snapshot.yaml"]
        .map(|name| tools::workspace().join(name));
    clone.program("cp").arg("-R").args(sources).arg(".").ok();
    clone.commit("Copy the manual");

    let (mut server, mut printed, mut replies) = (None::<Served>, String::new(), 0);
    for (language, text) in blocks() {
        if language == "json" {
            assert!(
                has_all_of(
                    &serde_json::from_str(&printed).unwrap(),
                    &serde_json::from_str(&text).unwrap()
                ),
                "{printed}"
            );
            replies += 1;
        }
        for command in text.lines().filter(|_| language == "sh") {
            if let Some(file) = command.strip_prefix("pulse snapshot serve ") {
                server = Some(Served::start(&sandbox, &clone.path(file), &[]));
            } else {
                let command =
                    command.replace("127.0.0.1:8788", server.as_ref().map_or("", Served::address));
                printed = clone.program("sh").args(["-c", &command]).ok().stdout;
            }
        }
    }
    assert_eq!(replies, 3);
    assert_citations(&clone, &records(&clone.path("pulse.snapshot")));

    clone.pulse(&["project", "create", "shop", "--directory", "examples/team-project"]).ok();
    let map = clone.pulse(&["context", "map", "--project", "shop"]).ok().stdout;
    assert!(
        map.contains("repo:web calls repo:api") && map.contains("Money is counted in cents"),
        "{map}"
    );
}

#[test]
fn behind_nginx_a_copy_dies_under_load_and_no_answer_is_wrong() {
    const CALLS: usize = 400;
    let sandbox = Sandbox::new();
    let file = published(&sandbox);
    let copies =
        [(); 2].map(|()| Served::start(&sandbox, &file, &["--allow-host", "context.example.com"]));
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let (_, site) = blocks().into_iter().find(|(language, _)| language == "nginx").unwrap();
    let site = (site.replace("127.0.0.1:8788", copies[0].address()))
        .replace("127.0.0.1:8789", copies[1].address())
        .replace("127.0.0.1:8080", &proxy);
    let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path tmp;"))
        .concat();
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {scratch} {site} }}"
    );
    let nginx = sandbox
        .program(tools::on_this_machine("nginx"))
        .args(["-e", "nginx.log", "-p"])
        .arg(sandbox.path(""));
    let _nginx = nginx.arg("-c").arg(sandbox.write("nginx.conf", config)).spawn();
    wait_until("nginx", || TcpStream::connect(&proxy).is_ok());

    let read = || {
        request(
            &copies[0].client,
            &format!("http://{proxy}/mcp"),
            "pulse.read",
            json!({"id": "retries"}),
        )
    };
    assert_eq!(read().send().unwrap().status(), 401);
    let (expected, calls) =
        (copies[0].call("pulse.read", json!({"id": "retries"})), AtomicUsize::new(0));
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                while let call @ ..CALLS = calls.fetch_add(1, Ordering::Relaxed) {
                    if call == CALLS / 3 {
                        copies[1].process.signal(Signal::KILL);
                    }
                    let reply: Value =
                        read().bearer_auth("change-me").send().unwrap().json().unwrap();
                    assert_eq!(reply["result"]["structuredContent"], expected);
                }
            });
        }
    });
    assert!(
        fs::read_to_string(sandbox.path("nginx.log")).unwrap().contains(copies[1].address()),
        "the dead copy was never tried"
    );
}
