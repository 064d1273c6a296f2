//! What an edit by hand, or a merge, left in a project's files that reads well and does nothing.

use std::path::Path;

use pulse_base::{Error, keys_of, misspelt_keys, yaml};
use serde_json::Value;

use super::{Agent, Component, Manifest, Project, Relationship, Repo, relationships};
use crate::Settings;

impl Project {
    /// Misspelt keys, and names of parts that the project does not have.
    pub fn slips(&self) -> Vec<Error> {
        let mut slips = misspelt_in_manifest(&self.manifest_file());
        slips.extend(misspelt_in_relationships(&self.shared_relationships()));
        for component in self.components() {
            let unknown = self.repo(component.repo.as_str()).err();
            slips.extend(unknown.map(|it| it.within(format!("component {}", component.name))));
        }
        for edge in self.relationships().unwrap_or_default() {
            let unknown = self.check_node(&edge.from).and(self.check_node(&edge.to)).err();
            slips.extend(unknown.map(|it| it.within(&edge)));
        }
        slips
    }
}

fn misspelt_in_manifest(file: &Path) -> Vec<Error> {
    let manifest = as_written(file);
    let mut slips = misspelt_keys(&manifest, keys_of::<Manifest>(), file);
    slips.extend(misspelt_in_list(&manifest["repos"], keys_of::<Repo>(), file));
    slips.extend(misspelt_in_list(&manifest["components"], keys_of::<Component>(), file));
    slips.extend(misspelt_in_list(&manifest["agents"], keys_of::<Agent>(), file));
    slips.extend(misspelt_keys(&manifest["settings"], keys_of::<Settings>(), file));
    slips
}

fn misspelt_in_relationships(file: &Path) -> Vec<Error> {
    let written = as_written(file);
    let mut slips = misspelt_keys(&written, keys_of::<relationships::File>(), file);
    slips.extend(misspelt_in_list(&written["relationships"], keys_of::<Relationship>(), file));
    slips
}

fn misspelt_in_list(list: &Value, known: &[&str], file: &Path) -> Vec<Error> {
    let items = list.as_array().into_iter().flatten();
    items.flat_map(|item| misspelt_keys(item, known, file)).collect()
}

/// A file that cannot be read is reported by whatever needs it.
fn as_written(file: &Path) -> Value {
    yaml::read(file).ok().flatten().unwrap_or_default()
}
