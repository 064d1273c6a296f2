use std::fs::{self, File};

use harness::fixtures::context::{ABOUT_TOKENS, Shop, TOKENS};
use harness::mcp::Mcp;
use harness::{Sandbox, column, wait_for, wait_until};
use serde_json::{Value, json};

const SHIPPING: &str = "def estimate_shipping_cost(parcel):\n    return parcel.weight * 2\n";

fn search(shop: &Shop, words: &str) -> Value {
    shop.web.pulse(&["search", words, "--files", "--no-semantic"]).json()
}

/// Read from `status`, because a search would update the index.
fn indexed_files(shop: &Shop) -> u64 {
    let status = shop.web.pulse(&["status"]).json();
    status["projects"][0]["repos"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|repo| repo["index"]["files"].as_u64())
        .sum()
}

#[test]
fn a_search_catches_up_with_additions_renames_branches_and_deletions() {
    let sandbox = Sandbox::new();
    let shop = Shop::refreshing(&sandbox);
    let found = || column(&search(&shop, "estimate_shipping_cost")["results"], "path").join(" ");

    shop.billing.git(&["switch", "--quiet", "--create", "shipping"]);
    shop.billing.write("post.py", SHIPPING);
    assert_eq!(found(), "post.py");
    fs::rename(shop.billing.path("post.py"), shop.billing.path("parcels.py")).unwrap();
    assert_eq!(found(), "parcels.py");
    shop.billing.commit("Ship");
    shop.billing.git(&["switch", "--quiet", "main"]);
    assert_eq!(found(), "");

    let mut server = Mcp::start(shop.web.pulse(&["mcp"]));
    shop.billing.git(&["merge", "--quiet", "shipping"]);
    assert!(
        server
            .call("context_search", json!({"query": "estimate_shipping_cost"}))
            .contains("parcels.py:1")
    );
}

#[test]
fn when_much_has_changed_a_search_says_so_and_the_background_does_the_rest() {
    let sandbox = Sandbox::new();
    let shop = Shop::refreshing(&sandbox);
    for number in 0..201 {
        shop.billing.write(&format!("notes/{number}.md"), format!("Note {number}\n"));
    }

    let warnings = search(&shop, "invoice")["warnings"].take();

    assert_eq!(
        warnings,
        json!([
            "results may be out of date: much has changed, and is being indexed in the background"
        ])
    );
    wait_until("the refresh", || indexed_files(&shop) == 204);
}

#[test]
fn while_another_process_writes_a_search_warns_only_if_a_file_has_changed() {
    let sandbox = Sandbox::new();
    let shop = Shop::refreshing(&sandbox);
    let behind = json!(["results may be out of date: the index is being updated"]);
    let warnings_beside_a_writer = || {
        let lock = File::create(sandbox.path("home/.pulse/index/shop/write.lock")).unwrap();
        lock.lock().unwrap();
        search(&shop, "invoice")["warnings"].take()
    };
    // A file that was only just written cannot be told from a changed one.
    let settle = || {
        wait_until("the index to be current", || {
            search(&shop, "invoice");
            warnings_beside_a_writer() == json!([])
        });
    };

    settle();
    shop.billing.write("post.py", SHIPPING);
    assert_eq!(warnings_beside_a_writer(), behind);
    settle();
    fs::remove_file(shop.billing.path("post.py")).unwrap();
    assert_eq!(warnings_beside_a_writer(), behind);
}

#[test]
fn a_session_start_and_a_stale_pointer_each_start_a_refresh() {
    let sandbox = Sandbox::new();
    let shop = Shop::refreshing(&sandbox);
    shop.billing.write("post.py", SHIPPING);
    shop.start("s", "startup");
    wait_until("the refresh", || indexed_files(&shop) == 4);

    shop.auth.write("src/tokens.ts", format!("{}{TOKENS}", "\n".repeat(100)));
    let packet = wait_for("the new lines", || {
        Some(shop.prompt("s", ABOUT_TOKENS)).filter(|text| text.contains("ts:"))
    });
    assert!(packet.contains("tokens.ts:10"), "{packet}");
}

#[test]
fn requests_during_a_refresh_start_no_second_one_and_are_not_lost() {
    let sandbox = Sandbox::new();
    let shop = Shop::refreshing(&sandbox);
    let request = sandbox.pulse_home().join("local/shop/refresh-requested");
    sandbox.write("home/.pulse/local/shop/refresh-requested", "");
    let slow =
        shop.web.pulse(&["refresh"]).env("FAILPOINTS", "refresh::round=1*sleep(600000)").spawn();
    wait_until("the refresh to begin", || !request.exists());

    shop.billing.write("post.py", SHIPPING);
    shop.start("s", "startup");
    shop.web.pulse(&["refresh"]).ok();
    assert_eq!((request.exists(), indexed_files(&shop)), (true, 3));

    drop(slow);
    shop.web.pulse(&["refresh"]).ok();
    assert_eq!((request.exists(), indexed_files(&shop)), (false, 4));
}

#[test]
fn auto_index_and_pause_each_stop_all_refreshing() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    shop.billing.write("post.py", SHIPPING);
    let stays_put = || {
        shop.start("s", "startup");
        assert!(!sandbox.pulse_home().join("local/shop/refresh-requested").exists());
        assert_eq!(search(&shop, "estimate_shipping_cost")["results"], json!([]));
    };
    stays_put();
    shop.set("autoIndex", "true");
    shop.web.pulse(&["pause"]).ok();
    stays_put();
}

#[test]
fn a_deleted_index_comes_back_for_a_search_and_for_a_hook() {
    let sandbox = Sandbox::new();
    let shop = Shop::refreshing(&sandbox);
    fs::remove_dir_all(sandbox.pulse_home().join("index")).unwrap();
    assert_eq!(search(&shop, ABOUT_TOKENS)["results"][0]["path"], "src/tokens.ts");

    fs::remove_dir_all(sandbox.pulse_home().join("index")).unwrap();
    wait_until("a pointer", || shop.prompt("s", ABOUT_TOKENS).contains("tokens.ts:"));
}
