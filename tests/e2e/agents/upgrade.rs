//! The copy of Pulse that agents call: it survives upgrades and is never downgraded.

use std::os::unix::fs::MetadataExt;

use harness::pulse_executable;

use super::*;

const LOCAL: &str = ".claude/settings.local.json";

/// Puts Pulse in `folder` as a package manager would: as a new file. Bytes after a program's end
/// do not change how it runs, so `build` tells two copies apart.
fn unpack(sandbox: &Sandbox, folder: &str, build: &str) -> PathBuf {
    let script =
        r#"mkdir -p "$2" && rm -f "$2/pulse" && cp "$1" "$2/pulse" && printf "$3" >> "$2/pulse""#;
    let folder = sandbox.path(folder);
    sandbox
        .program("sh")
        .args(["-c", script, "sh"])
        .arg(pulse_executable())
        .arg(&folder)
        .arg(build)
        .ok();
    folder.join("pulse")
}

fn size(file: &Path) -> u64 {
    fs::metadata(file).unwrap().size()
}

/// Changes the version that is recorded for the installed copy.
fn relabel(sandbox: &Sandbox, version: &str) {
    let file = sandbox.pulse_home().join("bin/pulse.json");
    let mut stamp = read_json(&file);
    stamp["version"] = json!(version);
    fs::write(file, stamp.to_string()).unwrap();
}

#[test]
fn the_hook_runs_with_a_space_in_its_path_no_path_and_its_origin_gone() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("PULSE_HOME", sandbox.path("Ann's home/.pulse"));
    let [web, _] = shop(&sandbox);
    let versioned = unpack(&sandbox, "v1", "");
    for runtime in ["claude", "gemini"] {
        sandbox.program(&versioned).args(["integration", "install", runtime]).cwd(&web.root).ok();
    }
    fs::remove_dir_all(sandbox.path("v1")).unwrap();

    let gemini = read_json(&sandbox.path("home/.gemini/settings.json"));
    let line = text(&gemini["hooks"]["SessionStart"][0]["hooks"][0]["command"]);
    for hook in [
        installed_hook(&sandbox, &web.path(LOCAL)),
        sandbox.program(harness::find_program("sh")).args(["-c", line]),
    ] {
        let bare = hook.env("PATH", "").env("PULSE_HOME", "");
        assert!(context_of(&answer(bare, start(&web, "s", "startup"))).contains(MAP));
    }

    let stable = sandbox.pulse_home().join("bin/pulse");
    let doctor = || sandbox.program(&stable).cwd(&web.root);
    let bytes = web.pulse(&["context", "map"]).json()["bytes"].take();
    assert_eq!(
        diagnosis(doctor(), "claude hook"),
        [format!("pass: runs, and gives a map of {bytes} bytes")]
    );
    let failing = doctor().env("FAILPOINTS", "hook::answer=panic(boom)");
    assert_eq!(
        diagnosis(failing, "claude hook"),
        ["problem: the hook panicked: boom; please report it"]
    );
}

#[test]
fn an_upgrade_replaces_the_copy_under_a_running_server_and_never_with_an_older_one() {
    let sandbox = Sandbox::new();
    let [web, _] = shop(&sandbox);
    let stable = sandbox.pulse_home().join("bin/pulse");
    let installed = unpack(&sandbox, "prefix", "1");
    sandbox.program(&installed).args(["integration", "install", "claude"]).cwd(&web.root).ok();
    let mut old_server = sandbox.program(&stable).arg("mcp").cwd(&web.root).spawn();
    let mut search = |id: u32| {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params =
            json!({"name": "context_search", "arguments": {"query": QUESTION}, "_meta": meta});
        let call = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params});
        old_server.write_line(&call.to_string());
        assert!(old_server.read_line().contains("src/tokens.ts"));
    };
    search(1);

    // Upgraded in place, and the first thing to run is a session's start.
    relabel(&sandbox, "0.0.1");
    unpack(&sandbox, "prefix", "22");
    let map = answer(installed_hook(&sandbox, &web.path(LOCAL)), start(&web, "s", "startup"));
    assert!(context_of(&map).contains(MAP));
    assert_eq!(size(&stable), size(&installed));
    search(2);

    relabel(&sandbox, "99.0.0");
    web.pulse(&["integration", "install", "claude"]).ok();
    assert_eq!(size(&stable), size(&installed));

    // Upgraded into another folder, and the first thing to run is any command.
    relabel(&sandbox, "0.0.1");
    web.pulse(&["project", "list"]).ok();
    assert_eq!(size(&stable), size(&pulse_executable()));
    search(3);
}
