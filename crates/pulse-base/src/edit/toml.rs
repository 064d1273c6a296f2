//! TOML.

use serde::Serialize;
use serde_json::Value;
use toml_edit::ser::ValueSerializer;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::Outcome;

pub(super) fn read(text: &str) -> Outcome<Value> {
    toml_edit::de::from_str(text).map_err(|cause| {
        let start = cause.span().map_or(0, |span| span.start);
        let line = text.bytes().take(start).filter(|byte| *byte == b'\n').count() + 1;
        format!("{} on line {line}", cause.message().trim_end())
    })
}

pub(super) fn write(text: &str, before: &Value, after: &Value) -> Outcome<String> {
    let mut document = text.parse::<DocumentMut>().map_err(|cause| cause.to_string())?;
    update_table(document.as_table_mut(), before, after)?;
    Ok(document.to_string())
}

fn update_table(table: &mut dyn TableLike, before: &Value, after: &Value) -> Outcome<()> {
    for name in before.as_object().into_iter().flat_map(|fields| fields.keys()) {
        if after.get(name).is_none() {
            table.remove(name);
        }
    }
    let fields = after.as_object().into_iter().flatten();
    for (name, new) in fields.filter(|(name, new)| before.get(name) != Some(new)) {
        let Some(old) = table.get_mut(name) else {
            table.insert(name, item(new)?);
            continue;
        };
        match old.as_table_like_mut() {
            Some(inner) if new.is_object() => update_table(inner, &before[name], new)?,
            _ => replace(old, new)?,
        }
    }
    Ok(())
}

/// Keeps the comment that follows the old value.
fn replace(old: &mut Item, new: &Value) -> Outcome<()> {
    let mut new = new.serialize(ValueSerializer::new()).map_err(|cause| cause.to_string())?;
    if let Some(old) = old.as_value() {
        new.decor_mut().clone_from(old.decor());
    }
    *old = new.into();
    Ok(())
}

/// A map becomes a `[section]`, with no header of its own if it only holds other sections.
fn item(value: &Value) -> Outcome<Item> {
    if !value.is_object() {
        return value.serialize(ValueSerializer::new()).map(Item::Value).map_err(|e| e.to_string());
    }
    let mut table = Table::new();
    table.set_implicit(true);
    update_table(&mut table, &Value::Null, value)?;
    Ok(Item::Table(table))
}
