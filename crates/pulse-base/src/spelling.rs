//! Keys that were probably meant as others.
//!
//! An unknown key is no error, since it may be the user's own or a later release's. But one that
//! is a letter away from a known key is silently doing nothing.

use std::path::Path;

use serde::de::{self, Deserialize, Deserializer, Visitor, value};
use serde::forward_to_deserialize_any;
use serde_json::Value;

use crate::Error;

/// A key this short is two edits away from many ordinary words.
const SHORT_KEY: usize = 6;

/// A warning for each key of `mapping` that is nearly one of `known`.
pub fn misspelt_keys(mapping: &Value, known: &[&str], file: &Path) -> Vec<Error> {
    let keys = mapping.as_object().into_iter().flat_map(|mapping| mapping.keys());
    let unknown = keys.filter(|key| !known.contains(&key.as_str()));
    let warning = |key: &String| {
        let meant = known.iter().find(|known| is_near(key, known))?;
        let ignored = Error::new(format!("the key {key:?} is ignored"));
        Some(ignored.hint(format!("did you mean {meant}?")).within(file.display()))
    };
    unknown.filter_map(warning).collect()
}

fn is_near(written: &str, known: &str) -> bool {
    let plain = |key: &str| key.replace(['-', '_'], "").to_lowercase();
    let most_edits = if known.len() <= SHORT_KEY { 1 } else { 2 };
    strsim::osa_distance(&plain(written), &plain(known)) <= most_edits
}

/// The keys that the struct `T` reads, asked of serde so that no second list can drift.
pub fn keys_of<'de, T: Deserialize<'de>>() -> &'static [&'static str] {
    let mut keys: &[&str] = &[];
    let _ = T::deserialize(KeyRecorder(&mut keys));
    keys
}

struct KeyRecorder<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for KeyRecorder<'_> {
    type Error = value::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = keys;
        self.deserialize_any(visitor)
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("only the keys were wanted"))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
