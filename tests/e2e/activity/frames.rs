//! What toolchains print resolves to the project's files.

use harness::{Sandbox, find_program};

use super::{Shop, capture, fail_with, frames};

#[test]
fn a_real_c_error_points_at_the_faulty_line() {
    let sandbox = Sandbox::new();
    let header = "int total(void) {\n  return missing;\n}\n";
    let app =
        sandbox.repo("app", &[("src/main.c", "#include \"cart.h\"\n"), ("src/cart.h", header)]);
    sandbox.project("shop", &[&app]);

    capture(&app, &[find_program("cc").to_str().unwrap(), "-fsyntax-only", "src/main.c"]).fails();

    assert_eq!(frames(&app), ["app:src/cart.h:2", "app:src/main.c:1"]);
}

#[test]
fn paths_from_packages_containers_and_other_systems_are_found_in_the_index() {
    let sandbox = Sandbox::new();
    let files = [
        "src/main/java/com/shop/Cart.java",
        "src/main/java/com/other/Cart.java",
        "pkg/cart/cart_test.go",
        "a/main.go",
        "b/main.go",
        "Shop/Cart.cs",
        "lib/cart.rb",
        "src/lib.rs",
        "src/cart.ts",
    ];
    let app = sandbox.repo("app", &files.map(|path| (path, "// one\n// two\n// three\n")));
    let lib = sandbox.repo(
        "money",
        &[("src/round.js", "// one\n"), ("money/core.py", "class Ledger:\n    pass\n")],
    );
    sandbox.project("shop", &[&app, &lib]);

    for (output, expected) in [
        (
            "\tat com.shop.Cart.total(Cart.java:2)\n\tat java.base/java.util.List.of(List.java:9)",
            "app:src/main/java/com/shop/Cart.java:2",
        ),
        (
            "--- FAIL: TestCart\n    cart_test.go:3: got 1\n    main.go:1: which?",
            "app:pkg/cart/cart_test.go:3",
        ),
        (
            "\tat org.junit.Run.run(Run.java:1)\nCaused by: no\n\tat com.other.Cart.of(Cart.java:3)",
            "app:src/main/java/com/other/Cart.java:3",
        ),
        (r"   at Shop.Cart.Total() in C:\build\Shop\Cart.cs:line 2", "app:Shop/Cart.cs:2"),
        ("/usr/src/service/lib/cart.rb:3:in `total': no (RuntimeError)", "app:lib/cart.rb:3"),
        ("  at /rustc/abc/library/std/src/lib.rs:9:1\n --> src/lib.rs:2:5", "app:src/lib.rs:2"),
        ("src/cart.ts(3,1): error TS2322: no", "app:src/cart.ts:3"),
        (
            "    at r (/srv/node_modules/@shop/money/src/round.js:1:1)\n    at /srv/node_modules/other/src/cart.ts:1:1",
            "money:src/round.js:1",
        ),
        (
            "  File \"/venv/lib/site-packages/money/core.py\", line 2, in add",
            "money:money/core.py:2",
        ),
        ("AttributeError: 'Ledger' object has no attribute 'balance'", "money:money/core.py:null"),
    ] {
        fail_with(&app, output);
        assert_eq!(frames(&app), [expected], "{output}");
    }
}

#[test]
fn a_failure_in_a_worktree_points_into_that_worktree() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let worktree = shop.web.worktree(sandbox.path("code/feature"), "feature");

    fail_with(&worktree, "src/login.js:3:1: error: no");

    let frame = &shop.now()["failures"][0]["frames"][0];
    assert_eq!(frame["file"], worktree.path("src/login.js").to_str().unwrap());
}
