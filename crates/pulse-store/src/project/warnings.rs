//! Warnings about entries in a project's files that parse but have no effect.

use std::path::Path;

use pulse_base::{Error, keys_of, misspelt_keys, yaml};
use serde_json::Value;

use super::{Agent, Component, Manifest, Project, Relationship, Repo, relationships};
use crate::Settings;

impl Project {
    /// Misspelt keys, and references to repositories or components that do not exist.
    pub fn warnings(&self) -> Vec<Error> {
        let mut warnings = misspelt_in_manifest(&self.manifest_file());
        warnings.extend(misspelt_in_relationships(&self.shared_relationships()));
        for component in self.components() {
            let unknown = self.repo(component.repo.as_str()).err();
            warnings.extend(unknown.map(|it| it.within(format!("component {}", component.name))));
        }
        for edge in self.relationships().unwrap_or_default() {
            warnings.extend(self.check_ends(&edge).err().map(|it| it.within(&edge)));
        }
        warnings
    }
}

fn misspelt_in_manifest(file: &Path) -> Vec<Error> {
    let manifest = read_untyped(file);
    let mut warnings = misspelt_keys(&manifest, keys_of::<Manifest>(), file);
    warnings.extend(misspelt_in_list(&manifest["repos"], keys_of::<Repo>(), file));
    warnings.extend(misspelt_in_list(&manifest["components"], keys_of::<Component>(), file));
    warnings.extend(misspelt_in_list(&manifest["agents"], keys_of::<Agent>(), file));
    warnings.extend(misspelt_keys(&manifest["settings"], keys_of::<Settings>(), file));
    warnings
}

fn misspelt_in_relationships(file: &Path) -> Vec<Error> {
    let written = read_untyped(file);
    let mut warnings = misspelt_keys(&written, keys_of::<relationships::File>(), file);
    warnings.extend(misspelt_in_list(&written["relationships"], keys_of::<Relationship>(), file));
    warnings
}

fn misspelt_in_list(list: &Value, known: &[&str], file: &Path) -> Vec<Error> {
    let items = list.as_array().into_iter().flatten();
    items.flat_map(|item| misspelt_keys(item, known, file)).collect()
}

/// Read errors are ignored here, since loading the file reports them.
fn read_untyped(file: &Path) -> Value {
    yaml::read(file).ok().flatten().unwrap_or_default()
}
