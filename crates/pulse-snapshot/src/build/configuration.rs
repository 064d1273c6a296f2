//! Setting fields in an example's configuration file, with its comments and layout kept.

use std::path::Path;

use jsonc_parser::cst::{CstInputValue, CstRootNode};
use pulse_base::{Error, Explain, Result, yaml};
use serde::Serialize;
use serde_json::Value;

use crate::manifest::Change;

pub(super) fn apply(change: &Change, text: &str) -> Result<String> {
    let path = Path::new(&change.path);
    let set = |text: String, (field, value): (&String, &Value)| {
        let mut parents: Vec<_> = field.split('.').collect();
        let name = parents.pop().unwrap_or_default();
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("json" | "jsonc") => set_json(&text, &parents, name, value),
            Some("yaml" | "yml") => set_yaml(&text, path, &parents, name, value),
            Some("toml") => set_toml(&text, &parents, name, value),
            _ => Err(Error::invalid(
                "configuration",
                "fields can be set only in JSON, YAML and TOML",
            )
            .hint("leave out `set`, and say what to change under `choices`")),
        }
    };
    change.set.iter().try_fold(text.to_owned(), set)
}

fn not_a_table(name: &str) -> Error {
    Error::invalid("set", format!("{name} has no fields to set")).hint("check the dotted name")
}

fn set_json(text: &str, parents: &[&str], name: &str, value: &Value) -> Result<String> {
    let root =
        CstRootNode::parse(text, &jsonc_parser::ParseOptions::default()).cannot("parse it")?;
    let mut object = root.object_value().ok_or_else(|| not_a_table("the file"))?;
    for parent in parents {
        object = object.object_value_or_create(parent).ok_or_else(|| not_a_table(parent))?;
    }
    match object.get(name) {
        Some(field) => field.set_value(json_input(value)),
        None => drop(object.append(name, json_input(value))),
    }
    Ok(root.to_string())
}

fn json_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(json_input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(name, value)| (name.clone(), json_input(value))).collect(),
        ),
    }
}

fn set_yaml(
    text: &str,
    file: &Path,
    parents: &[&str],
    name: &str,
    value: &Value,
) -> Result<String> {
    let mut document: Value = yaml::parse(text, file)?;
    let mut table = document.as_object_mut().ok_or_else(|| not_a_table("the file"))?;
    for parent in parents {
        let child = table.entry(*parent).or_insert_with(|| Value::Object(serde_json::Map::new()));
        table = child.as_object_mut().ok_or_else(|| not_a_table(parent))?;
    }
    table.insert(name.to_owned(), value.clone());
    yaml::rewrite(text, &document, file)
}

fn set_toml(text: &str, parents: &[&str], name: &str, value: &Value) -> Result<String> {
    let mut document: toml_edit::DocumentMut = text.parse().cannot("parse it")?;
    let mut table: &mut dyn toml_edit::TableLike = document.as_table_mut();
    for parent in parents {
        let child = table.entry(parent).or_insert_with(toml_edit::table);
        table = child.as_table_like_mut().ok_or_else(|| not_a_table(parent))?;
    }
    let mut value =
        value.serialize(toml_edit::ser::ValueSerializer::new()).cannot("write it as TOML")?;
    let field = table.entry(name).or_insert(toml_edit::Item::None);
    if let Some(old) = field.as_value() {
        value.decor_mut().clone_from(old.decor());
    }
    *field = value.into();
    Ok(document.to_string())
}
