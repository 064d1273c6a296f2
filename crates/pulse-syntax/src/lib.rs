//! What a file says: its text, its language, its chunks and declarations, and what to keep secret.
//!
//! This crate never opens a file and never knows a project; a path is only a hint at a language.
//! Nothing is loaded or compiled before its first use, so a hook pays for no grammar.

mod chunk;
mod code;
mod fingerprint;
mod generated;
mod grammars;
mod language;
mod lines;
mod outline;
mod repair;
mod secrets;
mod tree;

pub use chunk::{Chunk, ChunkKind, chunk, chunk_unparsed, try_chunk};
pub use code::{Bound, Code, Definition, Form, Holding, Import, Term, TermId, imports};
pub use fingerprint::{Fingerprint, fingerprint};
pub use generated::{is_generated, is_minified};
pub use language::Language;
pub use outline::{Declaration, DeclarationKind, DocSection, doc_sections, outline};
pub use secrets::{MASK, is_secret_file, mask_secrets};
pub use tree::{PARSE_TIME_LIMIT, parse_only};
