//! Editing files that people also edit: read one as a JSON value, change the value, and write
//! back only the difference, so that comments, order and layout stay.

mod json;
mod toml;

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::yaml;
pub use json::parse_lenient_json;

const BOM: &str = "\u{feff}";

/// A file's syntax. Choose the JSON dialect that the file's own program accepts, so that a file
/// which that program would ignore is refused rather than edited to no effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Format {
    Json,
    JsonWithComments,
    /// Comments and trailing commas.
    Jsonc,
    /// Also single quotes, unquoted keys, missing commas and the number forms of JSON5.
    LenientJson,
    Toml,
    Yaml,
    /// A list of lines.
    Lines,
    /// One string.
    Text,
}

/// Why a text cannot be read or written, with the line where that is known.
pub type Outcome<T> = Result<T, String>;

impl Format {
    /// A JSON, TOML or YAML file must hold a map, or nothing.
    pub fn read(self, text: &str) -> Outcome<Value> {
        let text = text.strip_prefix(BOM).unwrap_or(text);
        let value = match self {
            Self::Text => return Ok(text.into()),
            Self::Lines => return Ok(text.lines().collect()),
            Self::Json | Self::JsonWithComments | Self::Jsonc | Self::LenientJson => {
                json::read(text, self)?
            }
            Self::Toml => toml::read(text)?,
            Self::Yaml => yaml::parse(text, Path::new("line"))
                .map_err(|error| error.message.replacen("line:", "line ", 1))?,
        };
        match value {
            Value::Null => Ok(Value::Object(Default::default())),
            Value::Object(_) => Ok(value),
            _ => Err("it does not hold a map of settings".to_owned()),
        }
    }

    /// Edits `text`, which reads as `before`, so that it reads as `after`. The result is read back
    /// to check that. `None` is a file that does not exist yet.
    pub fn write(self, text: Option<&str>, before: &Value, after: &Value) -> Outcome<String> {
        let text = text.unwrap_or_default();
        let (bom, body) = text.strip_prefix(BOM).map_or(("", text), |body| (BOM, body));
        let crlf = body.contains("\r\n") && !body.replace("\r\n", "").contains('\n');
        let body = if crlf { &body.replace("\r\n", "\n") } else { body };

        let edited = match self {
            Self::Text => return Ok(after.as_str().unwrap_or_default().to_owned()),
            Self::Lines => write_lines(body, after),
            Self::Json | Self::JsonWithComments | Self::Jsonc | Self::LenientJson => {
                json::write(body, before, after)?
            }
            Self::Toml => toml::write(body, before, after)?,
            Self::Yaml => yaml::rewrite(body, after, Path::new("it")).map_err(|e| e.to_string())?,
        };
        let edited = bom.to_owned() + &if crlf { edited.replace('\n', "\r\n") } else { edited };
        match self.read(&edited) {
            Ok(value) if value == *after => Ok(edited),
            _ => Err("an edit would change its meaning, as a repeated key can cause".to_owned()),
        }
    }

    /// The text of a file that holds nothing.
    pub fn blank(self) -> String {
        let is_json =
            matches!(self, Self::Json | Self::JsonWithComments | Self::Jsonc | Self::LenientJson);
        if is_json { "{}\n" } else { "" }.to_owned()
    }
}

fn write_lines(text: &str, after: &Value) -> String {
    let mut wanted = after.as_array().into_iter().flatten().filter_map(Value::as_str).peekable();
    let mut edited: String = text
        .split_inclusive('\n')
        .filter(|line| wanted.next_if(|next| line.lines().next() == Some(next)).is_some())
        .collect();
    for line in wanted {
        let separator = if edited.is_empty() || edited.ends_with('\n') { "" } else { "\n" };
        edited += &format!("{separator}{line}\n");
    }
    edited
}
