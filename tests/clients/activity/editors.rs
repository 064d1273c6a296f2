//! The editor plugins that Pulse ships.

use harness::{pulse_executable, workspace};

use super::Shop;
use crate::tools;

#[test]
fn neovim_reports_the_buffer_that_it_enters() {
    let sandbox = tools::sandbox();
    let shop = Shop::new(&sandbox);
    sandbox.put_on_path("pulse", &pulse_executable());
    let plugin = std::fs::read(workspace().join("integrations/editors/pulse.lua")).unwrap();
    sandbox.write("home/.config/nvim/plugin/pulse.lua", plugin);

    let neovim = sandbox.program(tools::conda(&["nvim=0.12.2"]).join("bin/nvim"));
    neovim.args(["--headless", "+quit"]).arg(shop.web.path("src/login.js")).ok();

    assert_eq!(shop.wait_for_event("path", "src/login.js")["kind"], "focus_changed");
}

/// VS Code itself does not run here, so a stub replaces its `vscode` module.
#[test]
fn the_vs_code_extension_reports_files_and_nothing_else() {
    let sandbox = tools::sandbox();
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
        .arg(workspace().join("integrations/editors/vscode"))
        .ok();

    let paths: Vec<_> = shop.events().iter().map(|event| event["path"].clone()).collect();
    assert_eq!(paths, ["src/login.js"]);
}
