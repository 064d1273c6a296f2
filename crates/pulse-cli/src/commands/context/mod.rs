//! Asking for context: `search`, `context …` and `mcp`.

mod hits;
mod packet;
mod reading;
mod search;

use clap::Subcommand;
use pulse_base::Result;
use pulse_context::semantic;

use super::activity;
use crate::invocation::{Exit, Invocation};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Search the project, or any folder
    Search(search::Arguments),
    /// See the context that an agent gets for a prompt or a session
    ///
    /// With no subcommand it runs `context now`, and in a terminal it also copies the text.
    Context {
        #[command(subcommand)]
        command: Option<Context>,
    },
    /// Serve the context tools over MCP, on standard input and output
    Mcp,
    /// The background refresh that hooks start
    #[command(hide = true)]
    Refresh,
}

#[derive(Subcommand)]
pub(crate) enum Context {
    /// Search every repository of the project, and its knowledge
    Search(search::Options),
    /// Read a hit in full, a page at a time
    Get(reading::Get),
    /// Show the packet that a prompt would get
    Resolve(packet::Resolve),
    /// Show the rules that apply here, in full
    Rules(reading::Rules),
    /// Show the map that a session starts with
    Map,
    /// Show what you are doing now, to paste into any chat
    Now {
        /// Also copy it to the clipboard
        #[arg(long)]
        copy: bool,
    },
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Search(arguments) => search::anywhere(arguments, invocation),
        Command::Context { command: None } => activity::now_for_pasting(invocation),
        Command::Context { command: Some(command) } => match command {
            Context::Search(options) => {
                search::in_project(&invocation.pulse()?, options, invocation)
            }
            Context::Get(arguments) => reading::get(&arguments, invocation),
            Context::Resolve(arguments) => packet::resolve(arguments, invocation),
            Context::Rules(arguments) => reading::rules(&arguments, invocation),
            Context::Map => packet::map(invocation),
            Context::Now { copy } => activity::now(copy, invocation),
        },
        Command::Mcp => serve_mcp(invocation),
        Command::Refresh => invocation.pulse()?.refresher().run().map(|()| Exit::Success),
    }
}

fn serve_mcp(invocation: &Invocation) -> Result<Exit> {
    let mut selection = invocation.selection();
    // This is how `pulse run --project` reaches a server that the agent starts.
    selection.project =
        selection.project.or_else(|| invocation.env.var("PULSE_PROJECT").map(Into::into));
    let _embed_server = invocation.home().map(|home| semantic::lend_model(&home));
    pulse_mcp::serve(invocation.env.clone(), selection).map(|()| Exit::Success)
}
