//! JSON, with or without comments.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::{Format, Outcome};
use crate::yaml::{invalid_at, merge_conflict};
use crate::{Result, conflict_line};

/// Parses `text`, which came from `file`, as [`Format::LenientJson`]. Errors name the file and
/// the line; a syntax error is given `hint`.
pub fn parse_lenient_json(text: &str, file: &Path, hint: &str) -> Result<Value> {
    jsonc_parser::parse_to_serde_value(text, &ParseOptions::default()).map_err(|cause| {
        match conflict_line(text) {
            Some(line) => merge_conflict(file, line),
            None => invalid_at(file, cause.line_display(), &cause.kind().to_string()).hint(hint),
        }
    })
}

pub(super) fn read(text: &str, format: Format) -> Outcome<Value> {
    let strict = ParseOptions {
        allow_comments: format != Format::Json,
        allow_trailing_commas: format == Format::Jsonc,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let options = if format == Format::LenientJson { ParseOptions::default() } else { strict };
    jsonc_parser::parse_to_serde_value(text, &options).map_err(|cause| cause.to_string())
}

pub(super) fn write(text: &str, before: &Value, after: &Value) -> Outcome<String> {
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    let root = CstRootNode::parse(text, &ParseOptions::default()).map_err(|e| e.to_string())?;
    update_object(&root.object_value_or_set(), before, after)?;
    Ok(root.to_string())
}

fn update_object(object: &CstObject, before: &Value, after: &Value) -> Outcome<()> {
    for property in object.properties() {
        if property.decoded_name().is_some_and(|name| after.get(name).is_none()) {
            property.remove();
        }
    }
    let fields = after.as_object().into_iter().flatten();
    for (name, new) in fields.filter(|(name, new)| before.get(name) != Some(new)) {
        let mut entries = object.properties();
        entries.retain(|entry| entry.decoded_name().as_ref() == Some(name));
        // If a key is repeated, readers use its last value.
        let Some(property) = entries.pop() else {
            object.append(name, input(new));
            continue;
        };
        match (property.object_value(), property.array_value(), new) {
            (Some(_), _, Value::Object(_)) if !entries.is_empty() => {
                return Err(format!(
                    "{name:?} is a repeated key, so its maps must be merged first"
                ));
            }
            (Some(inner), _, Value::Object(_)) => update_object(&inner, &before[name], new)?,
            (_, Some(list), Value::Array(items)) => update_array(&list, items),
            _ => property.set_value(input(new)),
        }
    }
    Ok(())
}

fn update_array(array: &CstArray, after: &[Value]) {
    let mut wanted = after.iter().peekable();
    for element in array.elements() {
        if wanted.next_if(|next| element.to_serde_value().as_ref() == Some(next)).is_none() {
            element.remove();
        }
    }
    for item in wanted {
        array.append(input(item));
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(k, v)| (k.clone(), input(v))).collect())
        }
    }
}
