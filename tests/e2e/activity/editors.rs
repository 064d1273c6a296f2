//! `pulse activity focus`.

use harness::Sandbox;
use serde_json::json;

use super::Shop;

#[test]
fn focus_takes_an_absolute_path_or_a_unique_file_name() {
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
