//! Agents' settings as people really have them: merged, or refused with the cause.

use super::*;

fn install(sandbox: &Sandbox, runtime: &str) -> Run {
    sandbox.pulse(&["integration", "install", runtime, "--scope", "user"])
}

#[test]
fn install_and_uninstall_keep_boms_comments_and_line_endings() {
    let sandbox = Sandbox::new();
    for (runtime, file, original) in [
        ("claude", ".claude/settings.json", "\u{feff}{\r\n\t\"model\": \"opus\"\r\n}\r\n"),
        ("claude", ".claude/settings.json", ""),
        ("codex", ".codex/config.toml", "# mine\r\nmodel   = 'o' # why\r\n"),
        ("gemini", ".gemini/settings.json", "{\n    /* mine */\n    \"ui\": {}\n}"),
        ("opencode", ".config/opencode/opencode.jsonc", "{\n  // mine\n  \"mcp\": {},\n}\n"),
        (
            "hermes",
            ".hermes/config.yaml",
            "# mine\nplugins:\n  enabled:\n  - spotify  # why\n\nx: 'y'\n",
        ),
    ] {
        let file = sandbox.write(&format!("home/{file}"), original);

        install(&sandbox, runtime).ok();
        let merged = fs::read_to_string(&file).unwrap();
        let mut rest = merged.chars();
        assert!(original.chars().all(|kept| rest.any(|found| found == kept)), "{merged}");
        assert!(merged.contains("bin/pulse"));
        assert_eq!(merged.replace("\r\n", "").contains('\n'), !original.contains('\r'), "{merged}");

        sandbox.pulse(&["integration", "uninstall", runtime, "--scope", "user"]).ok();
        assert_eq!(fs::read_to_string(&file).unwrap(), original);
    }
}

#[test]
fn a_file_that_the_agent_could_not_read_is_named_and_nothing_is_written() {
    let utf16: Vec<u8> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (runtime, file, content, cause) in [
        (
            "claude",
            ".claude/settings.json",
            &b"{\n  // mine\n  \"a\": 1,\n}"[..],
            "Comments are not allowed on line 2",
        ),
        (
            "claude",
            ".claude.json",
            b"{\"projects\": {\"/a",
            "Unterminated string literal on line 1",
        ),
        ("gemini", ".gemini/settings.json", &utf16, "another encoding than UTF-8"),
        ("codex", ".codex/config.toml", b"a = 1\n[features\n", "on line 2"),
        (
            "hermes",
            ".hermes/config.yaml",
            b"a:\n\tb: 1\n",
            "line 2: the line is indented with a tab",
        ),
        (
            "hermes",
            ".hermes/config.yaml",
            b"plugins:\n  enabled: all\n",
            "plugins.enabled is not a list",
        ),
    ] {
        let sandbox = Sandbox::new();
        let file = sandbox.write(&format!("home/{file}"), content);
        let before = tree(&sandbox.home());

        let error = install(&sandbox, runtime).error();

        let message = text(&error["message"]);
        assert!(message.starts_with(&format!("cannot edit {}: ", file.display())), "{message}");
        assert!(message.contains(cause), "{message}");
        assert_eq!(tree(&sandbox.home()), before);
    }
}

#[cfg(unix)]
#[test]
fn a_symlink_into_a_dotfiles_repository_stays_one_and_permissions_stay() {
    let sandbox = Sandbox::new();
    let real = sandbox.write("dotfiles/claude.json", "{\"model\": \"opus\"}\n");
    harness::set_mode(&real, 0o640);
    let link = sandbox.path("home/.claude/settings.json");
    fs::create_dir(link.parent().unwrap()).unwrap();
    harness::symlink("../../dotfiles/claude.json", &link).unwrap();

    for (verb, has_hooks) in [("install", true), ("uninstall", false)] {
        sandbox.pulse(&["integration", verb, "claude", "--scope", "user"]).ok();
        assert!(link.is_symlink());
        assert_eq!(read_json(&real)["hooks"].is_object(), has_hooks);
        assert_eq!(harness::mode(&real), 0o640);
    }
}
