//! Writes a changed value back into the text that it was read from.
//!
//! Only the difference between the old and the new value is applied. Keys that this Pulse does not
//! know are in neither value, so they stay, as do comments, order and quoting.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use yaml_edit::{Document, Mapping, Sequence, YamlFile, YamlNode};

use crate::{Error, Explain, Result};

/// A list item is matched between old and new by the first of these keys that it has.
const IDENTIFYING_KEYS: [&str; 3] = ["id", "name", "path"];

/// `value` as a new YAML document.
pub fn render(value: &impl Serialize) -> Result<String> {
    let style =
        serde_saphyr::ser_options! { prefer_block_scalars: false, compact_list_indent: false };
    serde_saphyr::to_string_with_options(value, style).cannot("write YAML")
}

/// Edits `text`, which came from `file`, as little as possible so that it parses as `new`.
pub fn rewrite<T: Serialize + DeserializeOwned>(
    text: &str,
    new: &T,
    file: &Path,
) -> Result<String> {
    let as_json = |value: &T| serde_json::to_value(value).cannot("write YAML");
    let read = |text: &str| as_json(&super::parse(text, file)?);
    let (before, after) = (read(text)?, as_json(new)?);
    if before == after {
        return Ok(text.to_owned());
    }

    let mut plain = text.replace("\r\n", "\n");
    if !plain.is_empty() && !plain.ends_with('\n') {
        plain.push('\n');
    }
    let edited = if super::is_blank(&plain) {
        Some(plain + &render(new)?)
    } else {
        edit(&plain, &before, &after)
    };
    match edited.filter(|edited| read(edited).is_ok_and(|parsed| parsed == after)) {
        Some(edited) if text.contains("\r\n") => Ok(edited.replace('\n', "\r\n")),
        Some(edited) => Ok(edited),
        None => Err(Error::new(format!("cannot change {} without changing more", file.display()))
            .hint(
                "make this change by hand, or replace the file's YAML aliases with their values",
            )),
    }
}

fn edit(text: &str, before: &Value, after: &Value) -> Option<String> {
    let file: YamlFile = text.parse().ok()?;
    edit_mapping(&file.document()?.as_mapping()?, before.as_object()?, after.as_object()?)?;
    Some(file.to_string())
}

fn edit_mapping(
    node: &Mapping,
    before: &Map<String, Value>,
    after: &Map<String, Value>,
) -> Option<()> {
    for (key, new) in after {
        let old = before.get(key).unwrap_or(&Value::Null);
        if old == new {
            continue;
        }
        if !node.get(key).is_some_and(|child| edit_in_place(&child, old, new)) {
            node.set(key, node_for(new)?);
        }
    }
    for (key, old) in before.iter().filter(|(key, _)| !after.contains_key(*key)) {
        // A mapping that was emptied may still hold keys that only a newer Pulse knows.
        if let (Some(child), Some(old)) = (node.get_mapping(key), old.as_object())
            && child.len() > old.len()
        {
            edit_mapping(&child, old, &Map::new())?;
        } else {
            node.remove(key);
        }
    }
    Some(())
}

/// Changes a collection in place. `false` means that it has to be replaced whole.
fn edit_in_place(node: &YamlNode, before: &Value, after: &Value) -> bool {
    let edited = match (node, before, after) {
        (YamlNode::Mapping(node), Value::Object(before), Value::Object(after))
            if !node.is_empty() && !after.is_empty() =>
        {
            edit_mapping(node, before, after)
        }
        (YamlNode::Sequence(node), Value::Array(before), Value::Array(after))
            if node.len() == before.len() && !before.is_empty() && !after.is_empty() =>
        {
            edit_sequence(node, before, after)
        }
        _ => None,
    };
    edited.is_some()
}

fn edit_sequence(node: &Sequence, before: &[Value], after: &[Value]) -> Option<()> {
    let mut items: Vec<&Value> = before.iter().collect();
    let mut at = 0;
    for new in after {
        match items[at..].iter().position(|old| is_same_item(old, new)) {
            Some(skipped) => {
                for _ in 0..skipped {
                    node.remove(at);
                    items.remove(at);
                }
                if items[at] != new && !edit_in_place(&node.get(at)?, items[at], new) {
                    node.set(at, node_for(new)?);
                }
            }
            None => {
                node.insert(at, node_for(new)?);
                items.insert(at, new);
            }
        }
        at += 1;
    }
    for _ in at..items.len() {
        node.remove(at);
    }
    Some(())
}

fn is_same_item(one: &Value, other: &Value) -> bool {
    match IDENTIFYING_KEYS.iter().find(|key| one.get(key).is_some()) {
        Some(key) => one.get(key) == other.get(key),
        None => one == other,
    }
}

fn node_for(value: &Value) -> Option<YamlNode> {
    render(&json!({ "value": value })).ok()?.parse::<Document>().ok()?.get("value")
}
