//! Searching a folder that is not registered, and need not be a repository.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pulse_base::{AtPath, Environment, Error, Result, real_path};
use pulse_index::{Index, Outcome, Repository, SearchOptions, Sources, UpdateOptions};
use pulse_store::{Home, RepoName};
use xxhash_rust::xxh3::xxh3_64;

use crate::search::Search;
use crate::{Mode, SearchRequest, SearchResults};

/// The index of a folder that nobody has searched for this long is removed.
const RETENTION: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const LAST_USE: &str = "last-use";

/// Indexes `folder` into the home's cache, or brings that index up to date, and searches it.
pub fn search_folder(
    home: &Home,
    folder: &Path,
    text: &str,
    request: &SearchRequest,
) -> Result<SearchResults> {
    let root = real_folder(&home.env().absolute(folder))?;
    home.check_version()?;
    let settings = home.settings()?;
    let question = request.parse(text, &settings.stopwords)?;
    let name = RepoName::suggest(&root.file_name().unwrap_or_default().to_string_lossy());

    let mut warnings = Vec::new();
    let scratch;
    let cache = match cache_for(home, &root) {
        Ok(cache) => cache,
        Err(cause) => {
            warnings.push(format!("the index will not be kept: {cause}"));
            scratch = tempfile::tempdir().at("create a folder in", std::env::temp_dir())?;
            scratch.path().to_owned()
        }
    };
    let repository = Repository { name, root, worktrees: Vec::new() };
    let sources = Sources::outside_project(&settings, vec![repository]);
    let outcome =
        pulse_index::update(home.env(), &cache, &sources, &UpdateOptions::default(), &|step| {
            request
                .progress
                .inspect(|progress| progress("indexing", step.done as u64, step.total as u64));
        })?;
    if let Outcome::Done(report) = outcome {
        warnings.extend(report.warnings);
    }

    let gone = || Error::new("the folder's index was removed meanwhile").hint("search again");
    let options = SearchOptions { deprioritise: settings.deprioritise, ..SearchOptions::default() };
    let index = Index::open(&cache)?.ok_or_else(gone)?;
    let search =
        Search { index: &index, request, options: request.applied_to(options)?, record: &|_| None };
    search.run(&question, Mode::Lexical, warnings)
}

/// True for the user's home and the folders above it, which are indexed only if named explicitly.
pub fn is_too_broad_to_index(env: &Environment, folder: &Path) -> bool {
    let folder = real_path(folder);
    folder.parent().is_none() || env.user_home().is_some_and(|it| real_path(it).starts_with(folder))
}

fn real_folder(folder: &Path) -> Result<PathBuf> {
    dunce::canonicalize(folder).ok().filter(|real| real.is_dir()).ok_or_else(|| {
        Error::invalid("path", format!("{} is not a folder", folder.display()))
            .hint("pass the folder to search with --path")
    })
}

fn cache_for(home: &Home, root: &Path) -> Result<PathBuf> {
    let caches = home.folder_indexes_dir();
    let cache = caches.join(format!("{:016x}", xxh3_64(root.as_os_str().as_encoded_bytes())));
    if !cache.exists() {
        remove_unused(&caches);
        pulse_base::create_private_dir(&cache)?;
    }
    let last_use = cache.join(LAST_USE);
    fs::write(&last_use, root.as_os_str().as_encoded_bytes()).at("write", &last_use)?;
    Ok(cache.join("index"))
}

/// Errors are ignored: a cache that cannot be removed now is tried again next time.
fn remove_unused(caches: &Path) {
    for cache in fs::read_dir(caches).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let last_use = fs::metadata(cache.join(LAST_USE)).and_then(|about| about.modified());
        if last_use.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > RETENTION)) {
            let _ = fs::remove_dir_all(cache);
        }
    }
}
