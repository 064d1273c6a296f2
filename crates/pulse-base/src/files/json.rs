//! A bound on what JSON grows into: a value of two bytes takes 72 once it is parsed.

use crate::{Code, Error, Result};

const MOST_VALUES: usize = 1_000_000;

/// Refuses `json`, which `what` names, if it holds too many values to parse in little memory.
pub fn check_json_size(json: &str, what: &str) -> Result<()> {
    if json.len() <= MOST_VALUES || count_values(json) <= MOST_VALUES {
        return Ok(());
    }
    Err(Error::coded(Code::InvalidInput, format!("{what} has over a million JSON values")))
}

/// Every value but the outermost follows a comma or opens a list or an object.
fn count_values(json: &str) -> usize {
    let (mut values, mut in_string) = (0, false);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b',' | b'[' | b'{' if !in_string => values += 1,
            _ => {}
        }
    }
    values
}
