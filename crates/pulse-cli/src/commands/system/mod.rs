//! The system model: projects, their repositories and components, and how those relate.

pub(super) mod component;
pub(super) mod project;
pub(super) mod relationship;
pub(super) mod repo;

use std::path::{Path, PathBuf};

use pulse_base::Result;
use serde::Serialize;

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Text, place};

#[derive(Serialize)]
struct Initialised {
    home: PathBuf,
    created: bool,
}

pub(super) fn init(invocation: &Invocation) -> Result<Exit> {
    let home = invocation.home()?;
    let outcome = Initialised { home: home.root().into(), created: !home.state_file().exists() };
    home.init()?;
    invocation.print(&outcome, |page| {
        page.done(Text::from("Pulse's home is ") + folder(&outcome.home));
        page.next("Register your repositories with", "pulse setup");
    })
}

/// A path that opens when it is clicked.
fn folder(path: &Path) -> Text {
    place(path.to_string_lossy(), path)
}
