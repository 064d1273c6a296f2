use harness::{Sandbox, column};

#[test]
fn plain_folders_are_registered_and_searched() {
    let sandbox = Sandbox::new();
    sandbox.pulse(&["project", "create", "shop"]).ok();
    for name in ["notes", "scripts"] {
        sandbox.write(&format!("code/{name}/a.py"), "beacon = 1\n");
        sandbox.pulse(&["repo", "add", name, "--project", "shop"]).ok();
    }
    let inside =
        |arguments: &[&str]| sandbox.pulse(arguments).cwd(sandbox.path("code/scripts")).json();
    assert_eq!(column(&inside(&["search", "beacon"])["results"], "repo"), ["scripts", "notes"]);
    assert!(inside(&["why", "beacon"])["warnings"].to_string().contains("has no history"));
    let home = sandbox.pulse(&["repo", "add", "--project", "shop"]).arg(sandbox.home()).error();
    assert_eq!(home["code"], "invalid_input");
}

#[test]
fn a_bare_clone_is_set_up_from_above_its_worktrees() {
    for (bare, pointer) in [("shop/.bare", true), ("shop/.git", false), ("shop/shop.git", false)] {
        let sandbox = Sandbox::new();
        let origin = sandbox.repo("origin", &[("a.py", "beacon = 1\n")]);
        let (top, bare) = (sandbox.path("code/shop"), sandbox.path(&format!("code/{bare}")));
        let git = |arguments: &[&str]| sandbox.program("git").args(arguments).cwd(&bare).ok();
        origin.git(&["clone", "--quiet", "--bare", ".", bare.to_str().unwrap()]);
        if pointer {
            sandbox.write("code/shop/.git", "gitdir: ./.bare\n");
        }
        git(&["worktree", "add", "../trunk", origin.git(&["branch", "--show-current"]).trim()]);
        git(&["worktree", "add", "../feature"]);
        sandbox.write("code/shop/feature/b.py", "beacon = 2\n");

        sandbox.pulse(&["setup", "--yes"]).cwd(&top).ok();
        let found = |folder| {
            sandbox.pulse(&["search", "beacon"]).cwd(top.join(folder)).json()["results"].take()
        };
        assert_eq!(
            (column(&found("."), "repo"), column(&found("."), "path")),
            (vec!["shop"], vec!["a.py"]),
            "{bare:?}"
        );
        assert_eq!(column(&found("feature"), "path"), ["a.py", "b.py"]);
    }
}

#[test]
fn a_long_list_of_relationships_is_read_again_once_it_is_edited() {
    let sandbox = Sandbox::new();
    let (api, web) =
        (sandbox.repo("api", &[("a.py", "a = 1\n")]), sandbox.repo("web", &[("b.py", "b = 1\n")]));
    sandbox.project("shop", &[&api, &web]);
    let edge = |n| {
        format!("  - {{from: 'repo:web', type: calls-{n}, to: 'repo:api', status: confirmed}}\n")
    };
    let file = sandbox.pulse_home().join("projects/shop/relationships.yaml");
    for count in [100, 99] {
        let edges: String = (0..count).map(edge).collect();
        std::fs::write(&file, format!("version: 1\nrelationships:\n{edges}")).unwrap();
        let [parsed, cached] = [(); 2].map(|()| api.pulse(&["relationship", "list"]).json());
        assert_eq!(parsed.to_string().matches("\"type\":\"calls-").count(), count);
        assert_eq!(parsed, cached);
    }
}
