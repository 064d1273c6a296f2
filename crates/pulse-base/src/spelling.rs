//! Warnings for misspelt keys.
//!
//! An unknown key is not an error, since it may be the user's own or belong to a later release. But
//! one that is a letter away from a known key is probably a typo that silently does nothing.

use std::path::Path;

use serde::de::{self, Deserialize, Deserializer, Visitor, value};
use serde::forward_to_deserialize_any;
use serde_json::Value;

use crate::Error;

/// Keys up to this length allow one edit, not two, or ordinary words would match them.
const MAX_SHORT_KEY_LEN: usize = 6;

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
    let max_edits = if known.len() <= MAX_SHORT_KEY_LEN { 1 } else { 2 };
    strsim::osa_distance(&plain(written), &plain(known)) <= max_edits
}

/// The field names that `T` deserializes, taken from serde so that there is no second list.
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
