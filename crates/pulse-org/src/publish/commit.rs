//! Turns one commit of a repository into documents, from git's objects.

use jiff::Timestamp;
use pulse_base::{Checkout, Error, Explain, Git, Result, remote_identity};
use pulse_graph::{Description, describe};
use pulse_index::{FieldTerms, ParsedFile, Sources, Tree};
use pulse_store::{Location, Project, RepoName, RepoPath};
use pulse_syntax::Language;
use rayon::prelude::*;

use super::PublishOptions;
use super::knowledge::Knowledge;
use crate::document::{Content, Document, Encoded};
use crate::head::Published;

const USUAL_BRANCHES: [&str; 2] = ["main", "master"];

pub(super) struct Commit {
    git: Git,
    pub(super) repo: RepoName,
    pub(super) published: Published,
    pub(super) documents: Vec<Encoded>,
    pub(super) warnings: Vec<String>,
}

impl Commit {
    pub(super) fn read(location: &Location, options: &PublishOptions) -> Result<Self> {
        let env = location.project.home().env();
        let root =
            location.checkout.clone().or_else(|| Some(Checkout::containing(env.cwd())?.root));
        let root = root.filter(|root| Checkout::at(root).is_some()).ok_or_else(|| {
            Error::new(format!("{} is not in a git repository", env.cwd().display()))
                .hint("run it in the repository that you want to publish")
        })?;
        let git = Git::new(env, &root);
        let origin = git.remotes().first().and_then(|remote| remote_identity(remote));
        let repo = options.name.clone().or(location.repo.clone()).unwrap_or_else(|| {
            let folder = root.file_name().unwrap_or_default().to_string_lossy();
            RepoName::suggest(origin.iter().flat_map(|it| it.rsplit('/')).next().unwrap_or(&folder))
        });
        let revision = options.revision.clone().map_or_else(|| default_branch(&git), Ok)?;
        let tree = Tree::at(env, repo.as_str(), &root, &revision)?;

        let knowledge = Knowledge::of(location, &root, &tree)?;
        let files = read_files(&tree, &knowledge)?;
        let (mut documents, file_count) = (Vec::new(), files.len());
        documents.extend(file_documents(&knowledge.project, &repo, origin.as_deref(), files)?);
        documents.extend(knowledge.documents(&repo, origin.as_deref())?);

        let seconds =
            git.text(["show", "--no-patch", "--no-show-signature", "--format=%ct", &tree.commit])?;
        let published = Published {
            committed_at: Timestamp::from_second(seconds.parse().unwrap_or(0))
                .cannot("read the commit's time")?,
            commit: tree.commit,
            published_at: env.now(),
            link: options
                .link
                .as_deref()
                .map(checked_link)
                .transpose()?
                .or(origin.as_deref().map(usual_link)),
            origin,
            files: file_count,
            records: documents.len() - file_count,
        };
        Ok(Self { git, repo, published, documents, warnings: knowledge.warnings })
    }

    /// False if `current` is a later commit: a slow CI job must not undo a quicker one.
    pub(super) fn may_replace(&self, current: &Published) -> Result<bool> {
        let own = &self.published;
        if let Some((other, _)) =
            current.origin.as_ref().zip(own.origin.as_ref()).filter(|(a, b)| a != b)
        {
            return Err(Error::invalid(
                "name",
                format!("{} is already the name of {other}", self.repo),
            )
            .hint("choose another with --name, or pass --force if the repository has moved"));
        }
        // The id came over the network, so git checks it before it is used as an argument.
        let other = self.git.commit(&current.commit).unwrap_or_default();
        Ok(self.git.is_ancestor(&other, &own.commit)
            // A shallow clone cannot relate the two, which leaves their times.
            || (!self.git.is_ancestor(&own.commit, &other) && own.committed_at >= current.committed_at))
    }
}

/// The later of the local default branch and its remote-tracking one.
fn default_branch(git: &Git) -> Result<String> {
    let stated = git.text(["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]).ok();
    let stated = stated.as_deref().and_then(|it| it.strip_prefix("refs/remotes/origin/"));
    let tip = |branch: &str| {
        let [local, remote] =
            ["heads", "remotes/origin"].map(|it| git.commit(&format!("refs/{it}/{branch}")));
        match (local, remote) {
            (Some(local), Some(remote)) if git.is_ancestor(&local, &remote) => Some(remote),
            (local, remote) => local.or(remote),
        }
    };
    let only_line = || git.head().filter(|_| git.remotes().is_empty());
    stated.into_iter().chain(USUAL_BRANCHES).find_map(tip).or_else(only_line).ok_or_else(|| {
        Error::invalid("rev", "this clone has no commit of its default branch")
            .hint("name what to publish with --rev, such as --rev HEAD")
    })
}

/// The files that the index would hold.
fn read_files(
    tree: &Tree,
    knowledge: &Knowledge,
) -> Result<Vec<(RepoPath, ParsedFile, FieldTerms)>> {
    let sources = Sources::outside_project(&knowledge.project.settings()?, Vec::new());
    let mut blobs = tree.counted(&sources)?.files;
    blobs.retain(|blob| !knowledge.holds(&blob.path));
    let read = |(blob, bytes): (&&pulse_index::Blob, Vec<u8>)| {
        let (parsed, terms) = ParsedFile::read(&blob.path, &bytes).ok()?;
        let path = RepoPath::new(&blob.path).ok()?;
        (!parsed.text.trim().is_empty()).then_some((path, parsed, terms))
    };
    Ok(blobs.par_iter().zip(tree.read(&blobs)?).filter_map(read).collect())
}

fn file_documents(
    project: &Project,
    repo: &RepoName,
    origin: Option<&str>,
    files: Vec<(RepoPath, ParsedFile, FieldTerms)>,
) -> Result<Vec<Encoded>> {
    let texts: Vec<_> =
        files.iter().map(|(path, parsed, _)| (path, parsed.text.as_str())).collect();
    let descriptions = describe(project.home(), repo, &texts);
    let encode =
        |((path, parsed, terms), Description { ends, keys }): ((RepoPath, ParsedFile, _), _)| {
            let (path, bytes, kind, role) =
                (path.as_str(), parsed.text.len(), parsed.kind, parsed.role);
            let language = Language::of(path).map(Language::name);
            let content = Content::File { parsed, ends };
            Document { repo, origin, path, bytes, kind, role, language, keys, terms, content }
                .encode()
        };
    files.into_par_iter().zip(descriptions).map(encode).collect()
}

/// GitHub's form, unless the host's name shows another forge.
fn usual_link(origin: &str) -> String {
    let host = origin.split('/').next().unwrap_or_default();
    let line = match host {
        "bitbucket.org" => "src/{commit}/{path}#lines-{line}",
        _ if host.contains("gitlab") => "-/blob/{commit}/{path}#L{line}",
        _ if host.contains("gitea") || host.contains("forgejo") || host == "codeberg.org" => {
            "src/commit/{commit}/{path}#L{line}"
        }
        _ => "blob/{commit}/{path}#L{line}",
    };
    format!("https://{origin}/{line}")
}

fn checked_link(link: &str) -> Result<String> {
    let url = url::Url::parse(link)
        .ok()
        .filter(|url| url.username().is_empty() && url.password().is_none());
    if url.is_some_and(|url| url.scheme().starts_with("http")) && link.contains("{path}") {
        return Ok(link.to_owned());
    }
    Err(Error::invalid(
        "link",
        "the link must be a web address with {path} in it, and no credentials",
    )
    .hint("as in https://git.example.com/shop/api/blob/{commit}/{path}#L{line}"))
}
