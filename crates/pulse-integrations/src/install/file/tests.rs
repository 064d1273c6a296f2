use fastrand::Rng;
use serde_json::json;

use super::*;

fn entries(format: Format) -> Vec<Entry> {
    let file = SettingsFile::new("settings".into(), format);
    let server = json!({"command": "/a b/pulse: \"#x", "args": ["mcp"], "env": {"HOME": "no"}});
    vec![
        file.item(&["plugins", "enabled"], json!("pulse")),
        file.key(&["servers", "pulse"], server),
    ]
}

fn install(format: Format, text: &str) -> Result<String> {
    let entries = entries(format);
    let revision = Revision::adding(entries.iter().collect());
    Ok(entries[0].file.revise(Some(text), &revision)?.unwrap())
}

fn uninstall(format: Format, text: &str, original: &str) -> String {
    let entries = entries(format);
    let (stale, original) = (entries.iter().collect(), Some(original.to_owned()));
    let revision = Revision { stale, original, ..Revision::adding(Vec::new()) };
    entries[0].file.revise(Some(text), &revision).unwrap().unwrap()
}

/// Settings as someone might lay them out, with a comment that says "mine".
fn settings(random: &mut Rng, format: Format) -> String {
    let mut pick = |options: &[&'static str]| *random.choice(options).unwrap();
    let mut parts = match format {
        Format::Toml => vec![
            pick(&[
                "",
                "[plugins]\n",
                "[plugins]\nenabled = [\"a\"]\n",
                "[plugins]\nenabled = []\n",
            ]),
            pick(&["", "[servers.other]\nport = 0x10\n", "[servers]\nother = { a = 1 }\n"]),
            "[ui]\ntheme   = 'dark' # mine\n",
        ],
        Format::Yaml => vec![
            pick(&[
                "",
                "plugins: {}\n",
                "plugins:\n  enabled:\n  - a\n",
                "plugins: {enabled: [a]}\n",
            ]),
            pick(&["", "servers: {}\n", "servers:\n    other:\n        url: 'x'\n"]),
            "theme:   dark # mine\n",
        ],
        _ => vec![
            pick(&["", "\"plugins\": {},\n", "\"plugins\":{\"enabled\":[\"a\",]},\n"]),
            pick(&["", "\t\"servers\": {\n\t\t\"other\": 1.50\n\t},\n"]),
            "\"theme\":   \"d\\u00e4rk\", // mine\n",
        ],
    };
    let (bom, line_end) = (pick(&["", "\u{feff}"]), pick(&["\n", "\r\n"]));
    random.shuffle(&mut parts);
    let (open, close) = if format == Format::Jsonc { ("{\n", "}") } else { ("", "") };
    format!("{bom}{open}{}{close}", parts.concat()).replace('\n', line_end)
}

#[test]
fn installing_is_repeatable_and_undone_in_every_format_and_layout() {
    for seed in 0..150 {
        let format = [Format::Jsonc, Format::Toml, Format::Yaml][seed % 3];
        let original = settings(&mut Rng::with_seed(seed as u64), format);
        let installed = install(format, &original).unwrap_or_else(|e| panic!("{e}\n{original}"));

        let value = format.read(&installed).unwrap();
        assert!(entries(format).iter().all(|entry| entry.is_in(&value)), "{installed}");
        let mine = original.lines().find(|line| line.ends_with("mine")).unwrap();
        assert!(installed.contains(mine), "{installed}");
        assert_eq!(install(format, &installed).unwrap(), installed);
        assert_eq!(uninstall(format, &installed, &original), original);

        let edit = |text: &str| text.replace("mine", "still mine");
        let restored = uninstall(format, &edit(&installed), &original);
        assert_eq!(format.read(&restored), format.read(&original), "{restored}");
        assert!(restored.contains(&edit(mine)), "{restored}");
    }
}

#[test]
fn a_file_that_cannot_be_merged_is_refused_with_the_cause() {
    for (format, text, cause) in [
        (Format::Json, "{\n// note\n}", "Comments are not allowed on line 2 column 1"),
        (Format::JsonWithComments, "{\"a\": 1,}", "Trailing commas are not allowed on line 1"),
        (Format::Json, "[]", "it does not hold a map of settings"),
        (Format::Json, r#"{"servers": []}"#, "servers is not a map"),
        (Format::Json, r#"{"plugins": {"enabled": true}}"#, "plugins.enabled is not a list"),
        (Format::Json, r#"{"servers": {}, "servers": {"a": 1}}"#, "a repeated key"),
        (Format::Toml, "a = 1\nb = \n", "on line 2"),
    ] {
        let message = install(format, text).unwrap_err().message;
        assert!(
            message.starts_with("cannot edit settings: ") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_key_that_yaml_left_without_a_value_is_filled_in() {
    let installed = install(Format::Yaml, "plugins:\nservers: null\nlast: 1\n").unwrap();
    assert_eq!(Format::Yaml.read(&installed).unwrap()["plugins"], json!({"enabled": ["pulse"]}));
}
