//! `pulse relationship`.

use clap::Subcommand;
use pulse_base::Result;
use pulse_store::{Relationship, RelationshipStatus};

use crate::commands::links::{Discovery, run_discovery};
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, accent, bold, dim, good, warning};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Record a relationship: pulse relationship add repo:web calls component:tokens
    Add {
        /// repo:NAME or component:NAME
        from: String,
        /// A verb, such as calls, imports or publishes-to
        #[arg(value_name = "TYPE")]
        kind: String,
        /// repo:NAME or component:NAME
        to: String,
        /// What passes between them
        #[arg(long)]
        description: Option<String>,
    },
    /// List confirmed, suggested and rejected relationships
    List {
        /// Only those that are confirmed, suggested or rejected
        #[arg(long)]
        status: Option<String>,
    },
    /// Forget a relationship
    Remove {
        /// Its id, or FROM TYPE TO
        #[arg(required = true, num_args = 1..=3)]
        relationship: Vec<String>,
    },
    #[command(flatten)]
    Discovery(Discovery),
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    let project = invocation.location()?.project;
    let edge = |from: &str, kind: &str, to: &str| {
        Relationship::new(project.node(from)?, kind, project.node(to)?)
    };
    match command {
        Command::Add { from, kind, to, description } => {
            let edge = Relationship { description, ..edge(&from, &kind, &to)? };
            report("Added", &project.add_relationship(edge)?, invocation)
        }
        Command::List { status } => {
            let wanted: Option<RelationshipStatus> = status.map(|it| it.parse()).transpose()?;
            let mut edges = project.relationships()?;
            edges.retain(|edge| wanted.is_none_or(|status| edge.status == status));
            invocation.print(&edges, |page| table(page, &edges))
        }
        Command::Remove { relationship } => {
            let id = match relationship.as_slice() {
                [from, kind, to] => edge(from, kind, to)?.id,
                id => id.join(" "),
            };
            report("Removed", &project.remove_relationship(&id)?, invocation)
        }
        Command::Discovery(command) => run_discovery(command, invocation),
    }
}

pub(super) fn table(page: &mut Page, edges: &[Relationship]) {
    if edges.is_empty() {
        return page
            .next("No relationships yet. Look for some with", "pulse relationship discover");
    }
    let rows = edges.iter().map(|edge| {
        let status = match edge.status {
            RelationshipStatus::Confirmed => good("confirmed"),
            RelationshipStatus::Suggested => warning("suggested"),
            RelationshipStatus::Rejected => dim("rejected"),
        };
        let (from, to) = (edge.from.to_string(), edge.to.to_string());
        [accent(&edge.id), from.into(), bold(&edge.kind), to.into(), status]
    });
    page.table(["id", "from", "type", "to", "status"], rows);
}

fn report(verb: &str, edge: &Relationship, invocation: &Invocation) -> Result<Exit> {
    let id = dim(format!(" ({})", edge.id));
    invocation.done(edge, Text::from(verb) + " " + bold(edge.to_string()) + id)
}
