//! The home: what people wrote (config, manifests, knowledge) and what happened on this machine.
//!
//! Files that people edit are the only copy. They are read as they were meant, replaced
//! atomically, and keep their comments and unknown keys. Writers share one lock; readers take none.
//!
//! This crate knows nothing of search or of agents' protocols.

mod environment;
mod files;
mod git;
mod home;
pub mod knowledge;
mod lenient;
mod location;
mod names;
mod project;
mod registry;
mod settings;
mod spelling;
mod state;
pub mod yaml;

pub use environment::Environment;
pub use files::{
    Lock, check_json_size, create_private_dir, read_text, write_atomically, write_private,
};
pub use git::{Checkout, Git};
pub use home::{Home, check_format};
pub use knowledge::{Knowledge, Record};
pub use location::{Location, without_dots};
pub use names::{AgentName, ComponentName, ProjectId, RepoName, RepoPath};
pub use project::{
    Agent, AgentRuntime, Binding, Component, Manifest, Models, NewProject, Node, Place, Position,
    Presence, Project, Relationship, RelationshipStatus, Repo, clones_in,
};
pub use settings::{Change, Claims, Price, Setting, Settings, Source, Transcript};
pub use state::{Repair, State};
