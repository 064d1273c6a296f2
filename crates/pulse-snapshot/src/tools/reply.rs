//! What every reply has in common: the snapshot's identity, a status, and a size limit.

use serde::Serialize;
use serde_json::Value;

use super::{IndexedSnapshot, Request};
use crate::file::FORMAT_VERSION;

pub(super) const MAX_REPLY_BYTES: usize = 24 << 10;
/// Builds reject a longer version, and replies truncate one when they echo it.
pub(crate) const MAX_VERSION_BYTES: usize = 128;

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Status {
    Ok,
    VersionMismatch,
    InvalidInput,
    UnsupportedSelection,
    UnknownId,
    UnknownCode,
    UnknownGoal,
    UnknownExample,
    ResponseTooLarge,
}

#[derive(Debug, Serialize)]
pub(super) struct RequestError {
    code: Status,
    message: String,
}

impl RequestError {
    pub(super) fn new(code: Status, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub(super) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(Status::UnsupportedSelection, message)
    }

    pub(super) fn invalid(message: impl Into<String>) -> Self {
        Self::new(Status::InvalidInput, message)
    }
}

#[derive(Serialize)]
struct Reply<'a, A> {
    meta: &'a Meta<'a>,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<RequestError>,
    #[serde(flatten)]
    answer: A,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Meta<'a> {
    pulse_version: &'a str,
    corpus_schema_version: String,
    corpus_hash: &'a str,
    snapshot_status: &'a str,
    requested_version: Option<&'a str>,
    max_reply_bytes: usize,
}

/// Answers `request`, or says why not. `version` is the snapshot version that the caller asked for.
pub(super) fn to<R: Request>(
    request: Result<R, RequestError>,
    version: Option<&str>,
    indexed: &IndexedSnapshot,
) -> serde_json::Result<Value> {
    let catalogue = &indexed.snapshot.contents.catalogue;
    let meta = &Meta {
        pulse_version: &catalogue.version,
        corpus_schema_version: FORMAT_VERSION.to_string(),
        corpus_hash: &indexed.snapshot.corpus_hash,
        snapshot_status: &catalogue.status,
        requested_version: version.map(|it| &it[..it.floor_char_boundary(MAX_VERSION_BYTES)]),
        max_reply_bytes: MAX_REPLY_BYTES,
    };
    let refuse = |error: RequestError, answer| Reply {
        meta,
        status: error.code,
        error: Some(error),
        answer,
    };

    let mut reply = if version.is_none_or(|version| version == catalogue.version) {
        match request.and_then(|request| request.answer(indexed)) {
            Ok(answer) => Reply { meta, status: Status::Ok, error: None, answer },
            Err(error) => refuse(error, R::error_details(indexed)),
        }
    } else {
        let message = format!("this snapshot is version {}, and no other", catalogue.version);
        refuse(RequestError::new(Status::VersionMismatch, message), R::Answer::default())
    };
    if size(&reply) > MAX_REPLY_BYTES {
        let message = format!("the reply is over {MAX_REPLY_BYTES} bytes; ask for less");
        reply = refuse(RequestError::new(Status::ResponseTooLarge, message), R::Answer::default());
    }
    serde_json::to_value(reply)
}

/// The size of `value` as JSON, in bytes.
pub(super) fn size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(usize::MAX, |json| json.len())
}
