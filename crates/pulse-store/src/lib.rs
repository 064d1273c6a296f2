//! The home: what people wrote (config, manifests, knowledge) and what happened on this machine.
//!
//! Files that people edit are the only copy. They are read as they were meant, replaced
//! atomically, and keep their comments and unknown keys. Writers share one lock; readers take none.
//!
//! This crate knows nothing of search or of agents' protocols.

mod home;
pub mod knowledge;
mod location;
mod names;
mod project;
mod registry;
mod settings;
mod state;
pub mod views;

pub use home::Home;
pub use knowledge::{Knowledge, Record};
pub use location::Location;
pub use names::{AgentName, ComponentName, ProjectId, RepoName, RepoPath};
pub use project::{
    Agent, AgentRuntime, Binding, Component, Manifest, Models, NewProject, Node, Place, Position,
    Presence, Project, Relationship, RelationshipStatus, Repo, clones_in,
};
pub use settings::{Change, Claims, Price, Setting, Settings, Source, Transcript};
pub use state::{Repair, State};
