//! Setting fields in an example's configuration file, with its comments and layout kept.

use std::path::Path;

use pulse_base::edit::Format;
use pulse_base::{Error, Explain, Result};
use serde_json::{Map, Value};

use crate::manifest::Change;

pub(super) fn apply(change: &Change, text: &str) -> Result<String> {
    if change.set.is_empty() {
        return Ok(text.to_owned());
    }
    let format = format_of(Path::new(&change.path))?;
    let before = format.read(text).cannot("parse it")?;
    let mut after = before.clone();
    for (field, value) in &change.set {
        *field_mut(&mut after, field)? = value.clone();
    }
    format.write(Some(text), &before, &after).cannot("change it")
}

fn format_of(path: &Path) -> Result<Format> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("json" | "jsonc") => Ok(Format::LenientJson),
        Some("yaml" | "yml") => Ok(Format::Yaml),
        Some("toml") => Ok(Format::Toml),
        _ => Err(Error::invalid("configuration", "fields can be set only in JSON, YAML and TOML")
            .hint("leave out `set`, and say what to change under `choices`")),
    }
}

/// The field with a dotted name such as `server.port`. Missing parents are created.
fn field_mut<'a>(mut value: &'a mut Value, dotted: &str) -> Result<&'a mut Value> {
    let mut parent = "the file";
    for name in dotted.split('.') {
        let fields = value.as_object_mut().ok_or_else(|| {
            Error::invalid("set", format!("{parent} has no fields to set"))
                .hint("check the dotted name")
        })?;
        value = fields.entry(name).or_insert_with(|| Map::new().into());
        parent = name;
    }
    Ok(value)
}
