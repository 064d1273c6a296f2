//! Resolves the paths that a program printed to the project's files.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;
use jiff::Timestamp;
use pulse_index::{Index, IndexedFile, Viewpoint};
use pulse_store::{Location, RepoName, RepoPath};
use pulse_syntax::output::Frame;

use crate::{Place, Run};

const MAX_PLACES: usize = 12;
const MAX_LOOKUPS: usize = 200;
/// A name that is declared in more files than this is too ambiguous to use.
const MAX_DECLARATIONS: usize = 2;

/// Finds files for a command that ran in `folder`. The index is opened only if the disk is not
/// enough.
pub(crate) struct FileResolver<'a> {
    location: &'a Location,
    folder: &'a Path,
    viewpoint: Viewpoint,
    index: LazyCell<Option<Index>, Box<dyn FnOnce() -> Option<Index> + 'a>>,
}

/// A file of the project, and where it is on disk.
pub(crate) struct ProjectFile {
    pub(crate) repo: RepoName,
    pub(crate) path: RepoPath,
    pub(crate) checkout: PathBuf,
}

impl<'a> FileResolver<'a> {
    pub(crate) fn new(location: &'a Location, folder: &'a Path) -> Self {
        let project = &location.project;
        let open = || Index::open(&project.home().index_dir(project.id())).ok().flatten();
        let checkouts = Vec::from_iter(location.repo.clone().zip(location.checkout.clone()));
        Self {
            location,
            folder,
            viewpoint: Viewpoint { checkouts },
            index: LazyCell::new(Box::new(open)),
        }
    }

    /// The files of `run`'s frames, then those that declare what its error names, and then those
    /// on its command line.
    pub(crate) fn places(&self, run: &Run) -> Vec<Place> {
        let of_frames = run.frames().into_iter().take(MAX_LOOKUPS).filter_map(|frame| {
            let Frame { path, line, symbol } = frame;
            Some(self.printed(&path)?.into_place(line, symbol))
        });
        let of_symbols = run.symbols().into_iter().flat_map(|name| {
            self.declaring(name).into_iter().map(|file| file.into_place(None, Some(name.into())))
        });
        let of_arguments = run.arguments().into_iter().take(MAX_LOOKUPS).filter_map(|word| {
            Some(self.containing(&real_file(&self.folder.join(word))?)?.into_place(None, None))
        });

        let mut places: IndexMap<_, Place> = IndexMap::new();
        for place in of_frames.chain(of_symbols).chain(of_arguments) {
            let is_same_file =
                |known: &Place| (&known.repo, &known.path) == (&place.repo, &place.path);
            if place.line.is_some() || !places.values().any(is_same_file) {
                let key = (place.repo.clone(), place.path.clone(), place.line);
                let known = places.entry(key).or_insert_with(|| place.clone());
                known.symbol = known.symbol.take().or(place.symbol);
            }
        }
        places.into_values().take(MAX_PLACES).collect()
    }

    /// The project's file at the real path `file`. Secret files and installed packages are not.
    pub(crate) fn containing(&self, file: &Path) -> Option<ProjectFile> {
        let project = &self.location.project;
        let checkouts = project.repos().iter().flat_map(|repo| {
            let main = project.path_of(&repo.name).map(Path::to_owned);
            main.into_iter().chain(project.worktrees_of(&repo.name)).map(|root| (&repo.name, root))
        });
        let around = checkouts.filter(|(_, root)| file.starts_with(root));
        let (repo, checkout) = around.max_by_key(|(_, root)| root.as_os_str().len())?;
        let path = RepoPath::inside(&checkout, file)?;
        let is_installed = installed_part(&format!("/{path}")).is_some();
        (!is_installed && !pulse_syntax::is_secret_file(path.as_str())).then(|| ProjectFile {
            repo: repo.clone(),
            path,
            checkout,
        })
    }

    /// The indexed files that best fit a path from another machine, a package name or a title bar.
    /// Several are returned only if nothing tells them apart.
    pub(crate) fn resembling(&self, spelled: &str) -> Vec<ProjectFile> {
        let name = spelled.rsplit('/').next().unwrap_or(spelled);
        let named = self.indexed(|index| index.files_ending_with(name, &self.viewpoint));
        let fits = named.into_iter().filter_map(|file| Some((self.fit(&file, spelled)?, file)));
        fits.max_set_by_key(|(fit, _)| *fit).into_iter().map(|(_, file)| file).collect()
    }

    fn printed(&self, spelled: &str) -> Option<ProjectFile> {
        // Build tools print paths from the top of their workspace, wherever they were started.
        let top = self.location.checkout.as_deref().unwrap_or(self.folder);
        let above = self.folder.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
        let on_disk =
            [self.folder].into_iter().chain(above).find_map(|base| real_file(&base.join(spelled)));
        if let Some(found) = on_disk.as_deref().and_then(|file| self.containing(file)) {
            return Some(found);
        }
        let candidates: Vec<_> = match (installed_part(&format!("/{spelled}")), on_disk) {
            (Some(library), _) => {
                let copies = self.resembling(library).into_iter();
                copies
                    .filter(|file| library.contains('/') && file.full_name().ends_with(library))
                    .collect()
            }
            // The language's own library, on this machine or on the one that built it.
            (None, Some(_)) => Vec::new(),
            (None, None) if spelled.starts_with("/rustc/") => Vec::new(),
            (None, None) => {
                self.resembling(spelled.trim_start_matches("../").trim_start_matches("./"))
            }
        };
        candidates.into_iter().exactly_one().ok()
    }

    /// Greater for a better fit; `None` unless one path is the end of the other.
    fn fit(&self, file: &ProjectFile, spelled: &str) -> Option<(usize, bool, bool)> {
        let (full_name, spelled) = (file.full_name(), Path::new(spelled));
        let shared =
            full_name.iter().rev().zip(spelled.iter().rev()).take_while(|(a, b)| a == b).count();
        let is_here = self.location.repo.as_ref() == Some(&file.repo);
        let fits = full_name.ends_with(spelled)
            || spelled.ends_with(file.path.as_str()) && (is_here || shared > 1);
        fits.then(|| (shared, is_here, file.on_disk().starts_with(self.folder)))
    }

    fn declaring(&self, name: &str) -> Vec<ProjectFile> {
        let files = self.indexed(|index| index.files_declaring(name, &self.viewpoint));
        if files.len() <= MAX_DECLARATIONS { files } else { Vec::new() }
    }

    /// Without a readable index, nothing is found.
    fn indexed(
        &self,
        look_up: impl FnOnce(&Index) -> pulse_base::Result<Vec<IndexedFile>>,
    ) -> Vec<ProjectFile> {
        let files = self.index.as_ref().and_then(|index| look_up(index).ok()).unwrap_or_default();
        let found = |file: IndexedFile| {
            Some(ProjectFile { repo: file.repo, path: file.path, checkout: file.root? })
        };
        files.into_iter().filter_map(found).collect()
    }
}

impl ProjectFile {
    pub(crate) fn on_disk(&self) -> PathBuf {
        self.path.under(&self.checkout)
    }

    pub(crate) fn label(&self) -> String {
        format!("{}:{}", self.repo, self.path)
    }

    pub(crate) fn is_source(&self) -> bool {
        pulse_syntax::Language::of(self.path.as_str()).is_some()
    }

    /// With the repository's name in front, which is often that of its package.
    fn full_name(&self) -> PathBuf {
        self.path.under(Path::new(self.repo.as_str()))
    }

    fn into_place(self, line: Option<u32>, symbol: Option<String>) -> Place {
        let modified_at = modified_at(&self.on_disk());
        Place { repo: self.repo, path: self.path, line, symbol, modified_at }
    }
}

pub fn modified_at(file: &Path) -> Option<Timestamp> {
    file.metadata().ok()?.modified().ok()?.try_into().ok()
}

pub(crate) fn real_file(path: &Path) -> Option<PathBuf> {
    dunce::canonicalize(path).ok().filter(|path| path.is_file())
}

/// The path from its package's folder on, less any npm scope.
fn installed_part(path: &str) -> Option<&str> {
    let package = pulse_syntax::path_in_library(path)?;
    if package.starts_with('@') {
        package.split_once('/').map(|(_, rest)| rest)
    } else {
        Some(package)
    }
}
