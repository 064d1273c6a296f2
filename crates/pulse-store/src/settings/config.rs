//! `config.json`: the global settings and prices. Comments and trailing commas are allowed.

use std::collections::BTreeMap;
use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::errors::ParseError;
use pulse_base::{
    Error, Explain, Result, check_format, conflict_line, keys_of, misspelt_keys, read_text,
    write_private,
    yaml::{invalid_at, merge_conflict},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Change, Key, Settings};
use crate::Home;

const FORMAT: u32 = 1;
const LARGEST: usize = 1 << 20;
const PRICES: &str = "prices";

/// A model's list price, per million tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

impl Price {
    fn validate(&self) -> Result<()> {
        let rates = [
            ("input", self.input),
            ("output", self.output),
            ("cacheRead", self.cache_read),
            ("cacheWrite", self.cache_write),
        ];
        match rates.into_iter().find(|(_, rate)| !rate.is_finite() || *rate < 0.0) {
            Some((field, rate)) => Err(Error::invalid(field, format!("{field} cannot be {rate}"))
                .hint("give the price of a million tokens, 0 or more")),
            None => Ok(()),
        }
    }
}

impl Settings {
    /// The price whose name is the longest part of `model`.
    pub fn price_of(&self, model: &str) -> Option<&Price> {
        let model = model.to_lowercase();
        let matching = self.prices.iter().filter(|(name, _)| model.contains(&name.to_lowercase()));
        matching.max_by_key(|(name, _)| name.len()).map(|(_, price)| price)
    }
}

impl Home {
    /// What `config.json` holds, unchecked.
    pub fn config(&self) -> Result<Map<String, Value>> {
        let file = self.config_file();
        parse(&read_text(&file, LARGEST)?.unwrap_or_default(), &file)
    }

    /// The keys of `config.json` that are nearly the name of a setting.
    pub fn config_slips(&self) -> Vec<Error> {
        let config = self.config().unwrap_or_default().into();
        misspelt_keys(&config, keys_of::<Settings>(), &self.config_file())
    }

    /// Validates and saves a change to one global setting, and returns the setting's proper name.
    pub fn change_setting(&self, name: &str, change: &Change) -> Result<&'static str> {
        let key = Key::named(name)?;
        self.edit_config(|stored, root| {
            put(root, key.name, key.changed(stored.get(key.name), change)?);
            Ok(key.name)
        })
    }

    /// Changes the price of the models whose id contains `model`. `change` is given the present
    /// one, and answers `None` to remove it.
    pub fn change_price(
        &self,
        model: &str,
        change: impl FnOnce(Price) -> Option<Price>,
    ) -> Result<Option<Price>> {
        if model.is_empty() {
            return Err(Error::invalid("model", "the model's name is empty")
                .hint("give its id, or a part of it such as \"sonnet\""));
        }
        self.edit_config(|stored, root| {
            let old = stored.get(PRICES).and_then(|prices| Price::deserialize(&prices[model]).ok());
            let new = change(old.unwrap_or_default());
            new.as_ref().map(Price::validate).transpose()?;
            let written = new.map(serde_json::to_value).transpose().cannot("write the price")?;
            put(&root.object_value_or_set(PRICES), model, written);
            Ok(new)
        })
    }

    pub(crate) fn create_config(&self) -> Result<()> {
        let file = self.config_file();
        if file.exists() { Ok(()) } else { write_private(file, empty_config()) }
    }

    fn edit_config<R>(
        &self,
        change: impl FnOnce(&Map<String, Value>, &CstObject) -> Result<R>,
    ) -> Result<R> {
        let _lock = self.lock_files()?;
        let file = self.config_file();
        let text = read_text(&file, LARGEST)?.filter(|text| !text.trim().is_empty());
        let text = text.unwrap_or_else(empty_config);
        let stored = parse(&text, &file)?;
        let tree = CstRootNode::parse(&text, &ParseOptions::default())
            .map_err(|cause| explain(&cause, &text, &file))?;
        let outcome = change(&stored, &tree.object_value_or_set())?;
        write_private(&file, tree.to_string())?;
        Ok(outcome)
    }
}

pub(super) fn prices(config: &Map<String, Value>, file: &Path) -> Result<BTreeMap<String, Price>> {
    let read = |written: &Value| {
        let prices: Option<BTreeMap<String, Price>> = serde_path_to_error::deserialize(written)
            .map_err(|cause| {
                Error::invalid(PRICES, format!("{PRICES}: {cause}"))
                    .hint("set it again with `pulse config price`")
            })?;
        prices.iter().flatten().try_for_each(|(_, price)| price.validate())?;
        Ok(prices.unwrap_or_default())
    };
    read(config.get(PRICES).unwrap_or(&Value::Null))
        .map_err(|cause: Error| cause.within(file.display()))
}

fn empty_config() -> String {
    format!("{{\n  \"version\": {FORMAT}\n}}\n")
}

fn parse(text: &str, file: &Path) -> Result<Map<String, Value>> {
    let value: Value = jsonc_parser::parse_to_serde_value(text, &ParseOptions::default())
        .map_err(|cause| explain(&cause, text, file))?;
    let config = match value {
        Value::Object(config) => config,
        Value::Null => Map::new(),
        _ => {
            return Err(invalid_at(file, 1, "the config is not a JSON object")
                .hint("write it as { \"contextTokens\": 800 }"));
        }
    };
    let version = config.get("version").and_then(Value::as_u64).unwrap_or(0);
    check_format(file, version.try_into().unwrap_or(u32::MAX), FORMAT)?;
    Ok(config)
}

fn explain(cause: &ParseError, text: &str, file: &Path) -> Error {
    match conflict_line(text) {
        Some(line) => merge_conflict(file, line),
        None => invalid_at(file, cause.line_display(), &cause.kind().to_string())
            .hint("correct the JSON, or delete the file to go back to the defaults"),
    }
}

fn put(object: &CstObject, key: &str, value: Option<Value>) {
    // Of two entries with one key the last counts, so that is the one to keep.
    let mut entries = object.properties();
    entries.retain(|entry| entry.decoded_name().is_some_and(|name| name == key));
    match value.map(input) {
        Some(value) => match entries.pop() {
            Some(entry) => entry.set_value(value),
            None => drop(object.append(key, value)),
        },
        None => entries.into_iter().for_each(|entry| entry.remove()),
    }
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(entries) => CstInputValue::Object(
            entries.into_iter().map(|(key, value)| (key, input(value))).collect(),
        ),
    }
}
