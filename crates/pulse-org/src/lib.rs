//! An organisation's repositories on an OpenSearch cluster: publishing them, and fetching the files
//! that may answer a question.
//!
//! The cluster only supplies candidates. This crate never ranks them or resolves names in them, and
//! no hook calls it.
//!
//! | Module | The question that it answers |
//! |---|---|
//! | `cluster` | How is the cluster reached, and for how long is it waited for? |
//! | `document`, `head` | What is stored, and which documents make up a repository's commit? |
//! | `publish` | How does one commit replace another? |
//! | `reader` | How does an answer keep to one commit of each repository? |
//! | `queries` | Which documents does a question need? |

mod cluster;
mod collection;
mod document;
mod head;
mod publish;
mod queries;
mod reader;

pub use cluster::{Cluster, index_named};
pub use document::{Content, Note};
pub use head::{Published, Repository};
pub use publish::{Outcome, PublishOptions, PublishReport};
pub use queries::Narrowing;
pub use reader::{Fetched, Reader};
