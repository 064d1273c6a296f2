//! `claim add`, `list` and `release`.

use clap::{Args, Subcommand};
use pulse_base::units::{ago, count};
use pulse_base::{Code, Error, Result};
use pulse_control::{Claim, Claims, Holder, Taken};
use pulse_runtimes::Runtime;

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Text, accent, dim};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Claim files, all of them or none; fails with `busy` if another holds any
    Add {
        /// Files, folders, or quoted globs with *, ** and ?
        #[arg(required = true)]
        paths: Vec<String>,
        #[command(flatten)]
        holder: HolderName,
        /// End the claims after this many minutes of inactivity [default: the claimMinutes setting]
        #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
        minutes: Option<u32>,
        /// End the claims as soon as this process ends
        #[arg(long)]
        pid: Option<u32>,
    },
    /// List the active claims
    List,
    /// End the claims on some files, or all those of a holder
    Release {
        #[arg(required_unless_present = "holder")]
        paths: Vec<String>,
        #[command(flatten)]
        holder: HolderName,
    },
}

#[derive(Args)]
pub(crate) struct HolderName {
    /// A session's id or an agent's name [default: the session that runs this command]
    #[arg(long = "holder", id = "holder", visible_aliases = ["session", "agent"], value_name = "NAME")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,
}

impl HolderName {
    fn or_session(self, invocation: &Invocation) -> Option<String> {
        let session = Runtime::all().find_map(|it| invocation.env.var(it.session_variable?));
        self.name.or(session.map(String::from))
    }
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    let claims = Claims::open(&invocation.home()?)?;
    match command {
        Command::Add { paths, holder, minutes, pid } => {
            let name = holder.or_session(invocation).ok_or_else(|| {
                Error::invalid("holder", "a claim needs a holder")
                    .hint("pass --session ID or --agent NAME")
            })?;
            add(&claims, &Holder { name, process: pid }, &paths, minutes, invocation)
        }
        Command::List => list(&claims.list()?, invocation),
        Command::Release { paths, holder } => {
            let released = match (holder.or_session(invocation), paths.is_empty()) {
                (Some(holder), true) => claims.release_all(&holder)?,
                (holder, _) => claims.release(holder.as_deref(), invocation.env.cwd(), &paths)?,
            };
            invocation.done(&released, format!("Released {}", count(released.len(), "claim")))
        }
    }
}

fn add(
    claims: &Claims,
    holder: &Holder,
    paths: &[String],
    minutes: Option<u32>,
    invocation: &Invocation,
) -> Result<Exit> {
    let settings = match invocation.location() {
        Err(error) if error.code == Code::NoProject => invocation.home()?.settings()?,
        location => location?.project.settings()?,
    };
    let minutes = minutes.unwrap_or(settings.claim_minutes);
    match claims.take(holder, invocation.env.cwd(), paths, minutes)? {
        Taken::All(taken) => invocation.print(&taken, |page| {
            taken
                .iter()
                .for_each(|claim| page.done(format!("{} holds {}", claim.holder, claim.pattern)));
        }),
        Taken::None(held) => {
            let held: Vec<_> =
                held.iter().map(|claim| claim.describe(invocation.env.now())).collect();
            Err(Error::coded(Code::Busy, held.join("; ")).hint(
                "nothing was claimed; wait, or end the claim with `pulse claim release PATH`",
            ))
        }
    }
}

fn list(claims: &[Claim], invocation: &Invocation) -> Result<Exit> {
    invocation.print(claims, |page| {
        if claims.is_empty() {
            return page.line("No file is claimed.");
        }
        let now = invocation.env.now();
        let row = |claim: &Claim| {
            let taken = Text::from(ago(claim.taken_at, now));
            let expires = Text::from(format!("in {} min", claim.minutes_left(now)));
            let tree = dim(claim.tree.to_string_lossy());
            [Text::from(&claim.pattern), accent(&claim.holder), taken, expires, tree]
        };
        page.table(["files", "holder", "taken", "expires", "working tree"], claims.iter().map(row));
    })
}
