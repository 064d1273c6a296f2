//! The checks on every request: its Origin, Host and token, and the size of its body.

use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Request};
use axum::response::Response;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use sha2::{Digest, Sha256};

const LOOPBACK_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Decides who may call a server, before any of the body is read.
pub struct Gate {
    /// Host names to accept besides the loopback ones, such as a proxy's.
    pub allowed_hosts: Vec<String>,
    /// The bearer token that callers must send, if any.
    pub token: Option<String>,
    /// Paths that need no token.
    pub public_paths: &'static [&'static str],
    /// Builds the error response, since each server has its own format.
    pub reject: fn(Rejection) -> Response,
}

#[derive(Debug, Clone, Copy)]
pub enum Rejection {
    /// The request has an `Origin` header, so a web page sent it.
    Browser,
    /// A page that uses DNS rebinding sends no `Origin`, but its own domain as `Host`.
    UnknownHost,
    BadToken,
}

impl Gate {
    pub(crate) fn check<B>(&self, request: &Request<B>) -> Result<(), Rejection> {
        let header = |name| request.headers().get(name).map(HeaderValue::as_bytes);
        if header(ORIGIN).is_some() {
            return Err(Rejection::Browser);
        }
        if !header(HOST).is_some_and(|host| self.allows_host(host)) {
            return Err(Rejection::UnknownHost);
        }
        if let Some(token) = &self.token
            && !self.public_paths.contains(&request.uri().path())
            && !header(AUTHORIZATION).is_some_and(|value| is_bearer_of(value, token))
        {
            return Err(Rejection::BadToken);
        }
        Ok(())
    }

    /// An allowed name without a port matches any port.
    fn allows_host(&self, host: &[u8]) -> bool {
        let Ok(host) = Authority::try_from(host) else { return false };
        let extra = self.allowed_hosts.iter().map(String::as_str);
        LOOPBACK_HOSTS.into_iter().chain(extra).any(|name| {
            name.eq_ignore_ascii_case(host.host()) || name.eq_ignore_ascii_case(host.as_str())
        })
    }
}

/// Compares digests, so that the time taken reveals nothing about the token.
fn is_bearer_of(authorization: &[u8], token: &str) -> bool {
    authorization.split_at_checked("bearer ".len()).is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case(b"bearer ")
            && Sha256::digest(given.trim_ascii()) == Sha256::digest(token.trim())
    })
}

#[derive(Debug, Clone, Copy)]
pub enum BodyError {
    TooSlow,
    TooLarge,
    CutOff,
}

pub async fn read_body(
    body: Body,
    max_bytes: usize,
    timeout: Duration,
) -> Result<Bytes, BodyError> {
    match tokio::time::timeout(timeout, Limited::new(body, max_bytes).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(cause)) if cause.is::<LengthLimitError>() => Err(BodyError::TooLarge),
        Ok(Err(_)) => Err(BodyError::CutOff),
        Err(_) => Err(BodyError::TooSlow),
    }
}
