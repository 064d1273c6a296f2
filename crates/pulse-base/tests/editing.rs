//! An edit changes one value, and leaves the rest of the file as it was.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use pulse_base::edit::Format;

fn with_port_changed(format: Format, text: &str) -> String {
    let before = format.read(text).unwrap();
    let mut after = before.clone();
    after["server"]["port"] = 8080.into();
    format.write(Some(text), &before, &after).unwrap()
}

#[test]
fn comments_around_a_changed_value_stay() {
    for (format, text) in [
        (Format::Toml, "[server]\n# Above.\nport = 80 # Beside.\n"),
        (Format::Yaml, "server:\n  # Above.\n  port: 80 # Beside.\n"),
        (Format::LenientJson, "{ server: {\n  // Above.\n  'port': 80, // Beside.\n} }\n"),
    ] {
        for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            assert_eq!(with_port_changed(format, &text), text.replace("80", "8080"));
        }
    }
}

#[test]
fn the_last_value_of_a_repeated_json_key_is_the_one_changed() {
    let text = r#"{"server": {"port": 1, "port": 80}}"#;
    assert_eq!(with_port_changed(Format::Json, text), text.replace("80", "8080"));
}
