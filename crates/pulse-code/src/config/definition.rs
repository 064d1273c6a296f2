//! Skills and sub-agents: Markdown under a frontmatter that names and describes them.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use pulse_base::{Result, read_text, split_frontmatter};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::{MAX_FILE_BYTES, parse_yaml, typed, unreadable};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Definition {
    pub name: String,
    pub description: String,
    #[serde(rename = "prompt")]
    pub(crate) body: String,
    pub(crate) model: Option<String>,
    /// The only tools that a sub-agent gets.
    #[serde(deserialize_with = "list_or_commas")]
    pub(crate) tools: Option<Vec<String>>,
    #[serde(skip)]
    pub(crate) file: PathBuf,
}

impl Definition {
    /// Keyed by name; a later file overrides an earlier one. An unreadable file only adds a
    /// warning.
    pub(crate) fn read_all(
        files: impl IntoIterator<Item = PathBuf>,
        warnings: &mut Vec<String>,
    ) -> IndexMap<String, Self> {
        let mut definitions = IndexMap::new();
        for file in files {
            match read_text(&file, MAX_FILE_BYTES).and_then(|text| Self::parse(text, file)) {
                Ok(found) => drop(definitions.insert(found.name.clone(), found)),
                Err(error) => warnings.push(error.to_string()),
            }
        }
        definitions
    }

    fn parse(text: Option<String>, file: PathBuf) -> Result<Self> {
        let text = text.unwrap_or_default().replace("\r\n", "\n").replace('\r', "\n");
        let (frontmatter, body) = split_frontmatter(&text)
            .ok_or_else(|| unreadable(&file, "the frontmatter has no closing `---`"))?;
        let mut definition: Self = typed(fields(frontmatter), &file)?;
        definition.body = body.trim().to_owned();
        if definition.body.is_empty() {
            return Err(unreadable(&file, "there are no instructions after the frontmatter"));
        }
        if definition.name.trim().is_empty() {
            definition.name = name_from_path(&file);
        }
        if definition.description.is_empty() {
            definition.description = definition.body.lines().take(1).collect();
        }
        Ok(Self { file, ..definition })
    }
}

/// Descriptions often contain an unquoted ": ", which is invalid YAML, so fall back to `key: value`
/// lines.
fn fields(frontmatter: &str) -> Value {
    let by_line = || {
        let pairs = frontmatter.lines().filter_map(|line| line.split_once(':'));
        let read = |text: &str| parse_yaml(text).ok().filter(|value| !value.is_object());
        pairs.map(|(key, text)| (key.into(), read(text).unwrap_or(text.trim().into()))).collect()
    };
    let fields: Map<_, _> = match parse_yaml(frontmatter) {
        Ok(Value::Object(fields)) => fields,
        _ => by_line(),
    };
    fields.into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect()
}

/// `review/SKILL.md` and `review.md` are both called "review".
fn name_from_path(file: &Path) -> String {
    let stem = file.file_stem().filter(|stem| !stem.eq_ignore_ascii_case("skill"));
    let name = stem.or_else(|| file.parent()?.file_name());
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn list_or_commas<'de, D: Deserializer<'de>>(names: D) -> Result<Option<Vec<String>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of tool names")]
    enum Names {
        List(Vec<String>),
        Commas(String),
    }
    Ok(Some(match Names::deserialize(names)? {
        Names::List(names) => names,
        Names::Commas(text) => text.split(',').map(|name| name.trim().to_owned()).collect(),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frontmatter_is_read_as_its_author_meant_it() {
        for (text, name, description) in [
            ("---\nname: ship\ndescription: Release it\n---\nSteps", "ship", "Release it"),
            (
                "\r\n--- \r\nName: no\r\ndescription: 'Release it'\r\n---\r\nSteps",
                "no",
                "Release it",
            ),
            ("---\ndescription: Use when: releasing\n---\nSteps", "deploy", "Use when: releasing"),
            ("Steps", "deploy", "Steps"),
        ] {
            let read = Definition::parse(Some(text.into()), "deploy/SKILL.md".into()).unwrap();
            assert_eq!(
                (&*read.name, &*read.description, &*read.body),
                (name, description, "Steps")
            );
        }
    }
}
