//! Focus, from the command and from the few lines that ship for editors.

use serde_json::json;

use super::Shop;
use crate::harness::{Sandbox, pulse_executable, tools};

#[test]
fn a_file_is_known_by_its_path_from_anywhere_or_by_a_name_that_only_it_has() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);

    sandbox.pulse(&["activity", "focus"]).cwd("/").arg(shop.tax.path("rates.js")).ok();
    assert_eq!(shop.now()["focused"], json!({"repo": "tax", "path": "rates.js"}));

    shop.tax.pulse(&["activity", "focus", "login.js"]).ok();
    assert_eq!(shop.now()["focused"], json!({"repo": "web", "path": "src/login.js"}));

    let outside = sandbox.write("elsewhere.js", "");
    assert_eq!(
        shop.web.pulse(&["activity", "focus"]).arg(outside).error()["code"],
        "invalid_input"
    );
}

#[test]
fn neovim_reports_the_buffer_that_it_enters() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    sandbox.put_on_path("pulse", &pulse_executable());
    let plugin = std::fs::read(tools::workspace().join("integrations/editors/pulse.lua")).unwrap();
    sandbox.write("home/.config/nvim/plugin/pulse.lua", plugin);

    let neovim = sandbox.program(tools::conda(&["nvim=0.12.2"]).join("bin/nvim"));
    neovim.args(["--headless", "+quit"]).arg(shop.web.path("src/login.js")).ok();

    assert_eq!(shop.wait_for_event("path", "src/login.js")["kind"], "focus_changed");
}

/// The editor itself does not run here, so its module is stood in for.
#[test]
fn the_vs_code_extension_reports_files_and_nothing_else() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    sandbox.put_on_path("pulse", &pulse_executable());
    let editor = "const showing = (scheme, fsPath) => ({ document: { uri: { scheme, fsPath } } });
        exports.window = {
          activeTextEditor: showing('git', 'package.json'),
          onDidChangeActiveTextEditor: (tell) => [undefined, showing('file', 'src/login.js')].map(tell),
        };";
    sandbox.write("modules/vscode.js", editor);

    (sandbox.program("node").cwd(&shop.web.root).env("NODE_PATH", sandbox.path("modules")))
        .args(["-e", "require(process.argv[1]).activate({ subscriptions: [] })"])
        .arg(tools::workspace().join("integrations/editors/vscode"))
        .ok();

    let paths: Vec<_> = shop.events().iter().map(|event| event["path"].clone()).collect();
    assert_eq!(paths, ["src/login.js"]);
}
