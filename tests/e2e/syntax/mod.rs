//! Files as people really have them, from their bytes to a search result.

use harness::{Sandbox, column};

#[test]
fn every_encoding_gives_the_same_lines_and_readable_text() {
    let sandbox = Sandbox::new();
    let source = "# Überweisung\r\n\r\ndef settle_invoice():\r\n    return 'café'\r\n";
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let repo = sandbox.repo("billing", &[("crlf.py", source)]);
    repo.write("bom.py", format!("\u{feff}{source}"));
    repo.write("cr.py", source.replace("\r\n", "\r"));
    repo.write("latin1.py", source.chars().map(|c| c as u8).collect::<Vec<_>>());
    repo.write("utf16.py", wide(&format!("\u{feff}{source}")));
    sandbox.project("shop", &[&repo]);

    let found = repo.pulse(&["symbol", "settle_invoice"]).json();
    let definitions = found["definitions"].as_array().unwrap();
    assert_eq!(
        column(&found["definitions"], "path"),
        ["bom.py", "cr.py", "crlf.py", "latin1.py", "utf16.py"]
    );
    assert!(definitions.iter().all(|it| it["line"] == 3 && it["doc"].is_null()), "{definitions:?}");
    let hits = repo.pulse(&["search", "café", "--files"]).json();
    let excerpts = column(&hits["results"], "excerpt");
    assert!(
        excerpts.len() == 5 && excerpts.iter().all(|it| it.contains("return 'café'")),
        "{excerpts:?}"
    );
}

#[test]
fn a_credential_in_source_is_neither_shown_nor_searchable() {
    let sandbox = Sandbox::new();
    let source = "def connect_warehouse():\n    return open_pool('postgres://app:zebra9crossing@db/stock')\n";
    let repo = sandbox.repo("stock", &[("pool.py", source)]);
    sandbox.project("shop", &[&repo]);

    let hits = repo.pulse(&["search", "connect_warehouse"]).json();
    let content =
        repo.pulse(&["context", "get", hits["results"][0]["id"].as_str().unwrap()]).json();
    assert_eq!(
        content["content"].as_str().unwrap().trim_end(),
        source.replace("zebra9crossing", "[masked]").trim_end()
    );
    let by_password = repo.pulse(&["search", "zebra9crossing"]).json();
    assert_eq!(column(&by_password["results"], "id"), [""; 0]);
}
