//! Long conversations in a small window.

use harness::model_api::{ModelApi, Step, Usage};
use harness::{Repo, Sandbox};
use serde_json::json;

use super::{DIALECTS, code, results};

const WINDOW: usize = 16_000;
const REQUEST: &str = "Read every chapter, and keep the names";

/// Each chapter takes about a fifth of the window.
fn book(sandbox: &Sandbox) -> Repo<'_> {
    let repo = sandbox.repo("book", &[]);
    for n in 1..=4 {
        repo.write(&format!("{n}.txt"), format!("chapter-{n} ").repeat(1_200));
    }
    repo
}

fn read(chapter: u32) -> Step {
    Step::call("read", json!({"filePath": format!("{chapter}.txt")}))
}

#[test]
fn one_long_turn_is_summarised_on_the_way() {
    for dialect in DIALECTS {
        let sandbox = Sandbox::new();
        let repo = book(&sandbox);
        let api = ModelApi::start((1..=4).map(read).chain([Step::say("NOTES ON THREE").side()]));
        let run = || {
            code(&repo, &api, &["--provider", dialect])
                .env("CONTEXT_WINDOW_TOKENS", WINDOW.to_string())
        };
        run().args(["-p", REQUEST]).ok();

        let [.., summary, last] = &api.requests()[..] else { panic!() };
        assert!(summary.conversation().contains("chapter-1") && summary.tool_names().is_empty());
        let sent = last.conversation();
        assert!(
            sent.contains("NOTES ON THREE")
                && sent.contains(REQUEST)
                && !sent.contains("chapter-1")
        );
        assert_eq!(results(last), [format!("1\t{}\n", repo.read("4.txt"))]);
        assert!(last.body.to_string().len() / 4 < WINDOW / 2);

        run().args(["-p", "next", "--resume", "last"]).ok();
        assert_eq!(results(&api.turns()[5]), results(last), "a resumed session stays compacted");
    }
}

#[test]
fn without_a_summary_old_messages_are_pruned() {
    let sandbox = Sandbox::new();
    let repo = book(&sandbox);
    let api = ModelApi::start((1..=4).map(read).chain([Step::fail(400, "no").side()]));
    let output = code(&repo, &api, &["-p", REQUEST, "--context-window", &WINDOW.to_string()]).ok();

    assert!(output.stderr.contains("Compacted by pruning"), "{output:?}");
    let last = api.turns().pop().unwrap();
    let sent = last.conversation();
    assert!(sent.contains(r#"Called read {"filePath":"1.txt"}"#) && !sent.contains("chapter-1"));
    assert_eq!(results(&last).len(), 1);
}

#[test]
fn the_providers_token_count_overrides_the_estimate() {
    let counted = vec![read(1), read(2).usage(Usage { input: 60_000, ..Usage::default() })];
    let refused = vec![read(1), read(2), Step::fail(400, "prompt is too long")];
    for steps in [counted, refused] {
        let sandbox = Sandbox::new();
        let repo = book(&sandbox);
        let api = ModelApi::start(steps.into_iter().chain([Step::say("NOTES").side()]));
        code(&repo, &api, &["-p", REQUEST]).ok();
        let sent = api.turns().pop().unwrap().conversation();
        assert!(
            sent.contains("NOTES") && sent.contains("chapter-2") && !sent.contains("chapter-1")
        );
    }
}
