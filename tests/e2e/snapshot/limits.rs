use std::io::{Read, Write};
use std::net::TcpStream;

use harness::Sandbox;
use harness::fixtures::snapshot::{Served, published};
use reqwest::blocking::RequestBuilder;
use serde_json::json;

/// A request whose headers the server has taken, and whose body never comes.
fn stalled(server: &Served) -> TcpStream {
    let mut stream = TcpStream::connect(server.address()).unwrap();
    let head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\nExpect: 100-continue\r\n\r\n";
    stream.write_all(head.as_bytes()).unwrap();
    let mut answer = [0; 25];
    stream.read_exact(&mut answer).unwrap();
    assert_eq!(&answer, b"HTTP/1.1 100 Continue\r\n\r\n");
    stream
}

#[test]
fn browsers_foreign_hosts_and_requests_past_a_limit_are_refused() {
    let sandbox = Sandbox::new();
    let file = published(&sandbox);
    let server = Served::start(&sandbox, &file, &["--allow-host", "proxy.example.com"]);
    let status = |request: RequestBuilder| request.send().unwrap().status().as_u16();
    let read = || server.request("pulse.read", json!({"id": "retries"}));
    let ready = format!("http://{}/_pulse/ready", server.address());

    for request in [server.client.get(&ready), server.client.head(&ready)] {
        let response = request.send().unwrap();
        assert_eq!(
            (response.status().as_u16(), &response.headers()["cache-control"]),
            (200, &"no-store".parse().unwrap())
        );
    }
    assert_eq!(status(read().header("Host", "Proxy.example.com:443")), 200);
    assert_eq!(status(read().header("Host", "rebound.example.com")), 403);
    assert_eq!(status(read().header("Origin", "http://localhost")), 403);
    assert_eq!(status(server.client.get(&ready).header("Origin", "null")), 403);
    assert_eq!(status(read().header("X-Filler", "x".repeat(16 << 10))), 431);
    assert_eq!(status(server.request("pulse.read", json!({"id": "x".repeat(32 << 10)}))), 413);
    let nested = |levels| {
        server.request(
            "pulse.read",
            (0..levels).fold(json!({}), |inner, _| json!({"id": "retries", "in": inner})),
        )
    };
    assert_eq!((status(nested(29)), status(nested(30))), (200, 400));
    assert_eq!(status(server.client.get(server.endpoint())), 405);

    let port = server.address().rsplit(':').next().unwrap();
    assert_eq!(sandbox.pulse(&["snapshot", "serve", "--port", port]).arg(&file).fails().stdout, "");
}

#[test]
fn slow_clients_block_nobody_and_time_out() {
    let sandbox = Sandbox::new();
    let server = Served::start(&sandbox, &published(&sandbox), &[]);
    let mut slow: Vec<_> = (0..70).map(|_| stalled(&server)).collect();

    assert_eq!(server.call("pulse.read", json!({"id": "retries"}))["status"], "ok");

    let mut response = String::new();
    slow[69].read_to_string(&mut response).unwrap();
    assert!(response.starts_with("HTTP/1.1 408"), "{response}");
    assert_eq!(slow[0].read(&mut [0]).unwrap_or(0), 0);
}

#[cfg(unix)]
#[test]
fn a_signal_ends_it_with_0_unless_a_request_had_to_be_cut_off() {
    use harness::{Signal, wait_until};

    let sandbox = Sandbox::new();
    let file = published(&sandbox);

    let idle = Served::start(&sandbox, &file, &[]);
    let _silent = TcpStream::connect(idle.address()).unwrap();
    idle.process.signal(Signal::INT);
    assert_eq!(idle.process.finish().status, Some(0));

    let busy = Served::start(&sandbox, &file, &[]);
    let _unfinished = stalled(&busy);
    busy.process.signal(Signal::TERM);
    wait_until("readiness to go", || TcpStream::connect(busy.address()).is_err());
    assert_eq!(busy.process.finish().status, Some(1));
}
