//! The loopback address at which an editor reports the file that it shows.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::{io, thread};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use pulse_activity::{Recorder, Source};
use pulse_base::{Code, Environment, Error, Lock, Result, read_text, write_private};
use pulse_store::{Home, ProjectId};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::sync::oneshot;

const LARGEST_BODY: usize = 8 * 1024;

/// The secret that a report must carry. It is made on first use, and only the user can read it.
pub fn token(home: &Home) -> Result<String> {
    let file = home.root().join("watch-token");
    let _lock = Lock::acquire(home.lock_file("watch.token"))?;
    if let Some(known) = read_text(&file, 1024)?.filter(|text| !text.trim().is_empty()) {
        return Ok(known.trim().to_owned());
    }
    let token = uuid::Uuid::new_v4().simple().to_string();
    write_private(file, format!("{token}\n"))?;
    Ok(token)
}

/// Serves until it is dropped.
pub(crate) struct Endpoint {
    pub(crate) url: String,
    _serving: oneshot::Sender<()>,
}

struct Served {
    env: Environment,
    project: ProjectId,
    token: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Report {
    FocusChanged { path: String, cwd: Option<String> },
}

impl Endpoint {
    pub(crate) fn start(home: &Home, project: &ProjectId, port: u16) -> Result<Self> {
        let served =
            Served { env: home.env().clone(), project: project.clone(), token: token(home)? };
        Self::listen(port, Arc::new(served)).map_err(|cause| {
            Error::new(format!("editors cannot report focus on port {port}: {cause}"))
                .hint("choose another with --port, or the setting watchPort")
        })
    }

    fn listen(port: u16, served: Arc<Served>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let url = format!("http://{}/", listener.local_addr()?);
        let routes = Router::new()
            .fallback_service(post(report_focus).with_state(served.clone()))
            .layer(DefaultBodyLimit::max(LARGEST_BODY))
            .layer(middleware::from_fn_with_state(served, admit));

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (_serving, dropped) = oneshot::channel();
        thread::spawn(move || {
            runtime.block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener)?;
                tokio::select! {
                    ended = axum::serve(listener, routes) => ended,
                    _ = dropped => Ok(()),
                }
            })
        });
        Ok(Self { url, _serving })
    }
}

impl Served {
    fn record_focus(&self, path: &str, cwd: &str) -> Result<()> {
        let home = Home::locate(&self.env.with_cwd(cwd))?;
        let project = Some(self.project.as_str());
        Recorder { project, ..Recorder::new(&home, Source::Editor) }.focus(path).map(drop)
    }
}

/// Turns a request away before any of its body is read.
async fn admit(State(served): State<Arc<Served>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    if headers.contains_key(header::ORIGIN) {
        return (StatusCode::FORBIDDEN, "requests from a browser are refused\n").into_response();
    }
    let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let given = given.and_then(|value| value.strip_prefix("Bearer ")).unwrap_or_default();
    // How long a comparison of digests takes says nothing about the token.
    if Sha256::digest(given.trim()) != Sha256::digest(&served.token) {
        let hint = "send `Authorization: Bearer TOKEN`, with the token of `pulse watch --token`\n";
        return (StatusCode::UNAUTHORIZED, hint).into_response();
    }
    next.run(request).await
}

async fn report_focus(State(served): State<Arc<Served>>, body: Bytes) -> (StatusCode, String) {
    let Report::FocusChanged { path, cwd } = match serde_json::from_slice(&body) {
        Ok(report) => report,
        Err(cause) => return (StatusCode::BAD_REQUEST, format!("not a focus report: {cause}\n")),
    };
    match served.record_focus(&path, &cwd.unwrap_or_default()) {
        Ok(()) => (StatusCode::NO_CONTENT, String::new()),
        Err(error) if error.code == Code::InvalidInput => {
            (StatusCode::NOT_FOUND, format!("{error}\n"))
        }
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, format!("{error}\n")),
    }
}
