//! A loopback stand-in for the model hub and for PyPI's file host, serving the real files.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use super::published_files;

/// What happens to the model's weights, which are the last file to be fetched.
#[derive(Clone, Copy)]
pub(super) enum Weights {
    Whole,
    Cut,
    Altered,
    Missing,
}

pub(super) struct Mirror {
    pub(super) url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Mirror {
    pub(super) fn start(weights: Weights) -> Self {
        let files = published_files();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let seen = Arc::clone(&requests);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let target = head[0].split(' ').nth(1).unwrap();
                seen.lock().unwrap().push(target.to_owned());

                let mut body = fs::read(files.join(target.rsplit('/').next().unwrap())).unwrap();
                let (mut status, length) = (200, body.len());
                match if target.ends_with(".onnx") { weights } else { Weights::Whole } {
                    Weights::Whole => {}
                    Weights::Cut => body.truncate(length / 2),
                    Weights::Altered => body[length / 2] ^= 1,
                    Weights::Missing => status = 404,
                }
                let head = format!("HTTP/1.1 {status} \r\nContent-Length: {length}\r\n\r\n");
                // The client hangs up on a refusal.
                let _ = stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(&body));
            }
        });
        Self { url, requests }
    }

    /// The targets that were asked for since the last call.
    pub(super) fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}
