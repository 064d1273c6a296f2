//! `snapshot.yaml`: the allowlist of a snapshot's contents. Unknown keys are rejected, because a
//! misspelt `exclude` would publish the files that it was meant to leave out.

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexMap;
use pulse_base::{Error, Result, yaml};
use pulse_store::Project;
use serde::Deserialize;
use serde_json::Value;

use crate::model::{Dependency, Selection, Step};

const FORMAT: u32 = 1;
const DOCUMENTS: &str = "**/*.{md,mdx,markdown,rst,adoc}";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Manifest {
    format: u32,
    pub(crate) status: Option<String>,
    /// The name that citations use for the repository containing the manifest.
    pub(crate) repo: Option<String>,
    /// The revision of each repository that is not taken at `HEAD`.
    pub(crate) revisions: BTreeMap<String, String>,
    pub(crate) documents: Vec<Files>,
    pub(crate) source: Vec<Files>,
    pub(crate) knowledge: Option<Knowledge>,
    pub(crate) examples: Vec<Example>,
    pub(crate) goals: Vec<Goal>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Files {
    pub(crate) repo: Option<String>,
    /// A file, a folder or a glob.
    pub(crate) path: String,
    #[serde(default)]
    pub(crate) exclude: Vec<String>,
    /// One section of a document, or one declaration of a source file.
    #[serde(alias = "symbol")]
    pub(crate) heading: Option<String>,
    /// If true, matching no file is not an error.
    #[serde(default)]
    pub(crate) optional: bool,
    pub(crate) id: Option<String>,
    pub(crate) title: Option<String>,
    pub(crate) category: Option<String>,
    #[serde(default)]
    pub(crate) tags: Vec<String>,
    #[serde(default)]
    pub(crate) applicability: Vec<Selection>,
}

/// Records that are named by id or by tag, or all of them.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Knowledge {
    pub(crate) all: bool,
    pub(crate) ids: Vec<String>,
    pub(crate) tags: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Example {
    pub(crate) id: String,
    pub(crate) title: Option<String>,
    pub(crate) repo: Option<String>,
    /// Its folder.
    pub(crate) path: String,
    #[serde(default)]
    pub(crate) exclude: Vec<String>,
    #[serde(default)]
    pub(crate) tags: Vec<String>,
    #[serde(default)]
    pub(crate) applicability: Vec<Selection>,
    #[serde(default)]
    pub(crate) steps: Vec<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Goal {
    pub(crate) id: String,
    pub(crate) example: String,
    pub(crate) contracts: Vec<String>,
    pub(crate) imports: Vec<String>,
    pub(crate) dependencies: Vec<Dependency>,
    pub(crate) configuration: Option<Change>,
    pub(crate) commands: Vec<Step>,
    pub(crate) choices: Vec<String>,
    pub(crate) variants: Vec<Variant>,
}

/// What one provider and target add to their goal.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Variant {
    pub(crate) provider: String,
    pub(crate) target: String,
    pub(crate) imports: Vec<String>,
    pub(crate) dependencies: Vec<Dependency>,
    pub(crate) configuration: Option<Change>,
    pub(crate) commands: Vec<Step>,
    pub(crate) choices: Vec<String>,
}

/// New values for fields of a JSON, YAML or TOML file of the example.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Change {
    pub(crate) path: String,
    /// By dotted name, such as `server.port`.
    #[serde(default)]
    pub(crate) set: IndexMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Diagnostic {
    pub(crate) code: String,
    pub(crate) summary: Option<String>,
    pub(crate) remediation: Vec<String>,
    pub(crate) record: Option<String>,
    pub(crate) contracts: Vec<String>,
    pub(crate) checks: Vec<Step>,
}

impl Manifest {
    pub(crate) fn read(file: &Path) -> Result<Self> {
        let missing = || {
            Error::invalid("from", format!("there is no manifest at {}", file.display()))
                .hint("draft one with `pulse snapshot init`")
        };
        let manifest: Self = yaml::read(file)?.ok_or_else(missing)?;
        pulse_base::check_format(file, manifest.format, FORMAT)?;
        Ok(manifest)
    }

    /// The manifest used when none is given: the same as [`draft`].
    pub(crate) fn default_for(project: &Project) -> Result<Self> {
        yaml::parse(&draft(project)?, Path::new("snapshot.yaml"))
    }
}

/// Writes a first manifest for `project` to `file`, which must not exist yet.
pub fn write_draft(project: &Project, file: &Path) -> Result<()> {
    if file.exists() {
        return Err(Error::invalid("out", format!("{} exists already", file.display()))
            .hint("edit it, or draft another with --out"));
    }
    pulse_base::write_atomically(file, draft(project)?)
}

/// A manifest for the project's docs and confirmed knowledge, with the other parts as comments.
fn draft(project: &Project) -> Result<String> {
    let exclude = Value::from_iter(
        pulse_syntax::dependency_folders()
            .into_iter()
            .map(|folder| format!("{folder}/"))
            .chain(project.settings()?.exclusions),
    );
    let documents: String = (project.repos().iter())
        .map(|repo| {
            let name = Value::from(repo.name.as_str());
            format!("  - repo: {name}\n    path: \"{DOCUMENTS}\"\n    exclude: {exclude}\n    optional: true\n")
        })
        .collect();
    let documents =
        if documents.is_empty() { " []\n".to_owned() } else { format!("\n{documents}") };
    Ok(format!(
        "# What `pulse snapshot build --from` publishes. Nothing else gets in.\n\
         format: {FORMAT}\nstatus: candidate\n\ndocuments:{documents}\nknowledge:\n  all: true\n\n{}",
        include_str!("draft.yaml")
    ))
}
