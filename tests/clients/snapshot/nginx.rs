//! The nginx configuration that the manual shows.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use harness::fixtures::snapshot::{Served, manual_blocks, published, request};
use harness::{Signal, find_program, wait_until};
use serde_json::{Value, json};

use crate::tools;

#[test]
fn behind_nginx_a_copy_dies_under_load_and_no_answer_is_wrong() {
    const CALLS: usize = 400;
    let sandbox = tools::sandbox();
    let file = published(&sandbox);
    let copies =
        [(); 2].map(|()| Served::start(&sandbox, &file, &["--allow-host", "context.example.com"]));
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let (_, site) = manual_blocks().into_iter().find(|(language, _)| language == "nginx").unwrap();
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
        .program(find_program("nginx"))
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
