use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use harness::Sandbox;
use harness::fixtures::context::{ABOUT_INVOICES, ABOUT_TOKENS, Shop};
use harness::mcp::Mcp;
use serde_json::json;

#[test]
fn sessions_servers_writers_and_a_rebuild_do_not_get_in_each_others_way() {
    let sandbox = Sandbox::new();
    let shop = &Shop::refreshing(&sandbox);
    let sessions_done = &AtomicBool::new(false);

    thread::scope(|scope| {
        let session = |number| {
            scope.spawn(move || {
                let id = &format!("session-{number}");
                assert!(shop.start(id, "startup").contains("- auth (TypeScript"));
                assert!(shop.prompt(id, ABOUT_TOKENS).contains("tokens.ts:"));
                assert!(shop.prompt(id, ABOUT_INVOICES).contains("invoices.py:"));
                assert_eq!(shop.prompt(id, ABOUT_TOKENS), "");
            })
        };
        let sessions: Vec<_> = (0..16).map(session).collect();
        for _ in 0..2 {
            scope.spawn(|| {
                let mut server = Mcp::start(shop.web.pulse(&["mcp"]));
                for _ in 0..5 {
                    assert!(
                        server
                            .call("context_search", json!({"query": ABOUT_TOKENS}))
                            .contains("tokens.ts:")
                    );
                }
            });
        }
        for writer in 0..3 {
            scope.spawn(move || {
                (0..4).for_each(|note| {
                    drop(shop.add_record("fact", &format!("Pallet {writer} {note}"), "Stored."))
                })
            });
        }
        scope.spawn(|| {
            while !sessions_done.load(Ordering::Relaxed) {
                shop.web.pulse(&["index", "--rebuild"]).ok();
            }
        });
        let outcomes: Vec<_> = sessions.into_iter().map(|session| session.join().is_ok()).collect();
        sessions_done.store(true, Ordering::Relaxed);
        assert_eq!(outcomes, [true; 16]);
    });

    let found = shop.web.pulse(&["search", "pallet", "--limit", "50"]).json();
    assert_eq!(found["results"].as_array().unwrap().len(), 12);
    assert_eq!(
        shop.web.pulse(&["status"]).json()["projects"][0]["sessions"].as_array().unwrap().len(),
        16
    );
}
