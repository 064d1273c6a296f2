//! Everything that Pulse stores in its home: config, projects, knowledge and the state database.
//!
//! The files that people edit are the source of truth. They are parsed leniently, replaced
//! atomically, and keep their comments and unknown keys. Writers share one lock; readers take none.
//!
//! This crate never searches, uses the network or speaks a runtime's protocol.

mod home;
pub mod knowledge;
mod location;
mod named_enum;
mod names;
mod project;
mod registry;
mod remote;
mod settings;
mod state;
pub mod views;

pub use home::Home;
pub use knowledge::{Knowledge, Record};
pub use location::Location;
pub use names::{AgentName, ComponentName, ProjectId, RepoName, RepoPath};
pub use project::{
    Agent, AgentRuntime, Binding, CodeLocation, Component, Manifest, Models, NewProject, Node,
    Part, Position, Presence, Project, Relationship, RelationshipStatus, Repo, clones_in,
};
pub use remote::{Publication, Remote, short_commit};
pub use settings::{Change, Claims, Price, Setting, Settings, Source, Transcript};
pub use state::{Repair, State};
