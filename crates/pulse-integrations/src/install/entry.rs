//! One thing that Pulse keeps in someone else's file, and how to find, add and remove it.
//!
//! This works on the file's value. Its text is the business of [`super::format`].

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::SettingsFile;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) file: SettingsFile,
    /// The keys that lead to it. None for a whole file, or for one of its lines.
    pub(crate) path: Vec<String>,
    pub(crate) place: Place,
    pub(crate) value: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Place {
    /// The value at the path.
    Key,
    /// One item of the list at the path. Any item whose words include one of `signs` is Pulse's.
    Item { signs: Vec<String> },
}

impl Entry {
    #[must_use]
    pub(crate) fn known_by(self, signs: Vec<String>) -> Self {
        Self { place: Place::Item { signs }, ..self }
    }

    /// Whether the user could have written the very same thing, in which case it stays theirs.
    pub(crate) fn is_anonymous(&self) -> bool {
        matches!(&self.place, Place::Item { signs } if signs.is_empty())
    }

    pub(crate) fn is_in(&self, document: &Value) -> bool {
        self.occupants(document).contains(&&self.value)
    }

    /// Whatever stands in this entry's place: the entry itself, or someone's version of it.
    pub(crate) fn occupants<'a>(&self, document: &'a Value) -> Vec<&'a Value> {
        let found = lookup(document, &self.path);
        let Place::Item { signs } = &self.place else { return Vec::from_iter(found) };
        let items = found.and_then(Value::as_array).into_iter().flatten();
        let signed = |item| signs.iter().any(|sign| words_of(item).contains(sign));
        items.filter(|item| **item == self.value || signed(item)).collect()
    }

    /// Fails with the path of a value that should be a map or a list and is something else.
    pub(crate) fn add_to(&self, document: &mut Value) -> Result<(), String> {
        let mut slot = document;
        for (depth, key) in self.path.iter().enumerate() {
            if !(slot.is_null() || slot.is_object()) {
                return Err(format!("{} is not a map", name_of(&self.path[..depth])));
            }
            slot = &mut slot[key];
        }
        match (&self.place, slot) {
            (Place::Key, slot) => *slot = self.value.clone(),
            (_, Value::Array(items)) => items.push(self.value.clone()),
            (_, slot @ Value::Null) => *slot = json!([self.value]),
            _ => return Err(format!("{} is not a list", self.name())),
        }
        Ok(())
    }

    /// Removes `occupant`, and then the maps and lists that this leaves empty, unless they were
    /// already empty in the `original`.
    pub(crate) fn evict(&self, occupant: &Value, document: &mut Value, original: &Value) {
        match (&self.place, lookup_mut(document, &self.path)) {
            (Place::Key, Some(found)) if found == occupant => remove(document, &self.path),
            (Place::Item { .. }, Some(Value::Array(items))) if items.contains(occupant) => {
                items.retain(|item| item != occupant);
            }
            _ => return,
        }
        for depth in (1..=self.path.len()).rev() {
            let path = &self.path[..depth];
            let is_empty_in = |document| lookup(document, path).is_some_and(is_empty);
            if is_empty_in(document) && !is_empty_in(original) {
                remove(document, path);
            }
        }
    }

    /// As a person would point to it: `hooks.SessionStart`.
    pub(crate) fn name(&self) -> String {
        match (&self.place, self.path.is_empty()) {
            (Place::Item { .. }, true) => "Pulse's line".to_owned(),
            _ => name_of(&self.path),
        }
    }
}

fn name_of(path: &[String]) -> String {
    if path.is_empty() { "the content".to_owned() } else { path.join(".") }
}

fn lookup<'a>(document: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(document, |value, key| value.get(key)).filter(|value| !value.is_null())
}

fn lookup_mut<'a>(document: &'a mut Value, path: &[String]) -> Option<&'a mut Value> {
    path.iter().try_fold(document, |value, key| value.get_mut(key))
}

fn remove(document: &mut Value, path: &[String]) {
    let Some((key, parent)) = path.split_last() else { return *document = Value::Null };
    if let Some(Value::Object(map)) = lookup_mut(document, parent) {
        map.shift_remove(key);
    }
}

fn is_empty(value: &Value) -> bool {
    *value == json!({}) || *value == json!([])
}

/// Every string in `value`, so that a command reads the same with and without `args`.
fn words_of(value: &Value) -> String {
    let parts: Vec<_> = match value {
        Value::String(text) => return text.replace(['"', '\''], ""),
        Value::Array(items) => items.iter().map(words_of).collect(),
        Value::Object(fields) => fields.values().map(words_of).collect(),
        _ => Vec::new(),
    };
    parts.join(" ")
}
