//! Values as people type them: `tags: a, b`, `mandatory: yes`, `type: Rule`, a key left empty.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};

/// Deserializes through `FromStr`, so that a value in a file is checked like one in a flag.
pub fn parsed<'de, D, T>(reader: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: std::str::FromStr<Err: fmt::Display>,
{
    String::deserialize(reader)?.parse().map_err(de::Error::custom)
}

pub fn parse_flag(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

pub fn flag<'de, D: Deserializer<'de>>(reader: D) -> Result<bool, D::Error> {
    let Some(text) = Option::<String>::deserialize(reader)? else { return Ok(false) };
    parse_flag(&text).ok_or_else(|| de::Error::custom(format!("{text:?} is not true or false")))
}

/// A key with nothing after it reads as if it were absent.
pub fn or_default<'de, D, T>(reader: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Ok(Option::deserialize(reader)?.unwrap_or_default())
}

/// Trims tags, and drops empty and repeated ones.
pub fn tidy_tags(tags: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut tidy: Vec<String> = Vec::new();
    for tag in tags {
        for tag in tag.as_ref().split(',').map(str::trim).filter(|tag| !tag.is_empty()) {
            if !tidy.iter().any(|kept| kept == tag) {
                tidy.push(tag.to_owned());
            }
        }
    }
    tidy
}

/// A list of tags, or one line with commas.
pub fn tags<'de, D: Deserializer<'de>>(reader: D) -> Result<Vec<String>, D::Error> {
    reader.deserialize_any(Tags).map(tidy_tags)
}

struct Tags;

impl<'de> Visitor<'de> for Tags {
    type Value = Vec<String>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of tags, such as [auth, tokens]")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Vec::new())
    }

    fn visit_str<E>(self, line: &str) -> Result<Self::Value, E> {
        Ok(vec![line.to_owned()])
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(vec![number.to_string()])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut tags = Vec::new();
        while let Some(tag) = items.next_element::<Option<String>>()? {
            tags.extend(tag);
        }
        Ok(tags)
    }
}
