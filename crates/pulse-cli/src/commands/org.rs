//! `pulse org`.

use clap::{Args, Subcommand};
use pulse_base::Result;
use pulse_base::units::{ago, count, number};
use pulse_org::{Cluster, Outcome, PublishOptions, PublishReport, Repository};
use pulse_store::{Change, RepoName, short_commit};
use serde::Serialize;
use serde_json::json;

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, bold, dim};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Use a cluster on this machine; credentials come from the environment
    Connect {
        /// The address of the cluster's API
        url: String,
        /// Read only these indexes, instead of all
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        index: Vec<String>,
    },
    /// Stop using the cluster
    Disconnect,
    /// Send this repository's default branch to the cluster, or what has changed in it
    Publish(Publish),
    /// Show each published repository, with its commit and age
    List,
    /// Withdraw a repository from the cluster
    Remove {
        name: RepoName,
        /// The index that has it, if several do
        #[arg(long, value_name = "NAME")]
        index: Option<String>,
    },
}

#[derive(Args)]
pub(crate) struct Publish {
    /// Its name on the cluster; by default its registered name, or the last part of its remote
    #[arg(long)]
    name: Option<RepoName>,
    /// The index to publish to, which decides who may read it
    #[arg(long, value_name = "NAME", default_value = "main")]
    index: String,
    /// Publish this revision instead of the default branch
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    /// The address of a line, with {commit}, {path} and {line}; by default taken from the remote
    #[arg(long, value_name = "URL")]
    link: Option<String>,
    /// Replace a later commit, or another repository of this name
    #[arg(long)]
    force: bool,
}

#[derive(Serialize)]
struct Listing {
    repositories: Vec<Repository>,
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    let cluster = || invocation.pulse_in_scope(true)?.cluster();
    match command {
        Command::Connect { url, index } => connect(url, index, invocation),
        Command::Disconnect => {
            let home = invocation.home()?;
            for name in ["org", "orgIndexes"] {
                home.change_setting(name, &Change::Unset)?;
            }
            invocation.done(&json!({"url": null}), "Disconnected")
        }
        Command::Publish(Publish { name, index, rev, link, force }) => {
            let pulse = invocation.pulse_in_scope(true)?;
            let options = PublishOptions { name, index, revision: rev, link, force };
            let progress = invocation.progress("Publishing");
            let report = pulse.cluster()?.publish(pulse.location(), &options)?;
            drop(progress);
            invocation.show_warnings(&report.warnings);
            invocation.print(&report, |page| show_report(page, &report))
        }
        Command::List => {
            let listing = Listing { repositories: cluster()?.list()? };
            invocation.print(&listing, |page| show_list(page, &listing.repositories, invocation))
        }
        Command::Remove { name, index } => {
            let index = cluster()?.remove(&name, index.as_deref())?;
            invocation.done(
                &json!({"name": name, "index": index}),
                format!("Withdrew {name} from {index}"),
            )
        }
    }
}

/// A cluster that is down is still connected, since it may be reachable from another network.
fn connect(url: String, indexes: Vec<String>, invocation: &Invocation) -> Result<Exit> {
    let home = invocation.home()?;
    indexes.iter().try_for_each(|name| pulse_org::index_named(name).map(drop))?;
    let indexes = if indexes.is_empty() { Change::Unset } else { Change::Set(indexes) };
    home.change_setting("org", &Change::Set(vec![url.clone()]))?;
    home.change_setting("orgIndexes", &indexes)?;
    let cluster = Cluster::of(&invocation.env, &home.settings()?);
    let problem = cluster.and_then(|cluster| cluster.check()).err();
    invocation.warn_each(&problem);
    invocation.print(&json!({"url": url, "reachable": problem.is_none()}), |page| {
        page.done(format!("Connected to {url}"));
        page.next("Search it with", "pulse search --org WORDS");
    })
}

fn show_report(page: &mut Page, report: &PublishReport) {
    let Repository { name, index, published } = &report.repository;
    let commit = short_commit(&published.commit);
    page.done(match report.outcome {
        Outcome::Published => format!(
            "Published {name} at {commit} to {index}: {} and {}, of which {} sent",
            count(published.files, "file"),
            count(published.records, "record"),
            number(report.sent),
        ),
        Outcome::Unchanged => format!("{name} is already published at {commit}"),
        Outcome::Superseded => {
            format!("{name} stays at the later commit {commit}; --force replaces it")
        }
    });
}

fn show_list(page: &mut Page, repositories: &[Repository], invocation: &Invocation) {
    if repositories.is_empty() {
        return page.next(
            "Nothing is published that you may read. In a repository, run",
            "pulse org publish",
        );
    }
    let ago = |time| Text::from(ago(time, invocation.env.now()));
    let row = |Repository { name, index, published }: &Repository| {
        let files = Text::from(number(published.files));
        let commit = Text::from(short_commit(&published.commit));
        [
            bold(name),
            dim(index),
            commit,
            ago(published.committed_at),
            ago(published.published_at),
            files,
        ]
    };
    page.table(
        ["repository", "index", "commit", "committed", "published", "files"],
        repositories.iter().map(row),
    );
}
