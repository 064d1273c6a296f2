//! Splits one text into chunks, with no project and no files.

use napi::Env;
use napi_derive::napi;
use pulse_syntax::ChunkKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::job;

#[derive(Deserialize)]
struct File {
    path: String,
    text: String,
}

/// Whole lines of one file. Lines count from 1.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Chunk {
    kind: ChunkKind,
    start_line: u32,
    end_line: u32,
    /// The declaration, key or trail of headings that most of the chunk belongs to.
    title: Option<String>,
    text: String,
    declarations: Vec<Declaration>,
}

/// A name that a chunk introduces.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Declaration {
    name: String,
    /// With what encloses it, joined by dots: `Client.send`.
    qualified_name: String,
    kind: pulse_syntax::DeclarationKind,
    line: u32,
}

#[napi]
pub fn chunk(env: &Env, file: String) -> napi::Result<String> {
    job::reply_now(env, || {
        let File { path, text } = job::parse(&file)?;
        let chunks = pulse_syntax::chunk(path, &text).into_iter();
        Ok(chunks.map(|chunk| Chunk::cut_from(&text, chunk)).collect::<Vec<_>>())
    })
}

impl Chunk {
    fn cut_from(text: &str, chunk: pulse_syntax::Chunk) -> Self {
        let declarations = chunk.declarations.into_iter().map(|declared| Declaration {
            name: declared.name,
            qualified_name: declared.qualified_name,
            kind: declared.kind,
            line: declared.line,
        });
        Self {
            kind: chunk.kind,
            start_line: chunk.start_line,
            end_line: chunk.end_line,
            title: chunk.title,
            text: text[chunk.bytes].to_owned(),
            declarations: declarations.collect(),
        }
    }
}
