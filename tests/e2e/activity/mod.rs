//! Activity: capturing commands, heat, and what agents and people make of them.

mod capture;
mod editors;
mod failures;
mod frames;
mod heat;
mod history;
mod insights;
mod now;
mod shells;

use serde_json::Value;

use crate::harness::{Output, Repo, Run, Sandbox, wait_for};

const TEST: &str = r#"const assert = require("node:assert");
const { test } = require("node:test");
const { withTax } = require("../../tax/rates.js");

test("a basket is taxed", () => {
  assert.equal(withTax(100, process.env.COUNTRY ?? "NL"), 121);
});
"#;
const BROKEN: &str = "const RATES = { nl: { percent: 21 } };

function withTax(amount, country) {
  return amount + RATES[country].percent;
}

module.exports = { withTax };
";
const FIXED: &str = "exports.withTax = (amount) => amount + 21;\n";
const LOGIN: &str = "// Signs a visitor out when the session timeout passes.
function expireLoginSession(session) {
  return session.timeout < Date.now();
}
";
const ERROR: &str = "Cannot read properties of undefined (reading 'percent')";
const RUN_TESTS: [&str; 4] = ["node", "--test", "--test-reporter=tap", "test/basket.test.js"];

/// A project whose tests in `web` fail because of line 4 of `rates.js` in `tax`.
struct Shop<'a> {
    web: Repo<'a>,
    tax: Repo<'a>,
}

impl<'a> Shop<'a> {
    fn new(sandbox: &'a Sandbox) -> Self {
        let web_files =
            [("package.json", "{}\n"), ("test/basket.test.js", TEST), ("src/login.js", LOGIN)];
        let shop = Self {
            web: sandbox.repo("web", &web_files),
            tax: sandbox.repo("tax", &[("rates.js", BROKEN)]),
        };
        sandbox.project("shop", &[&shop.web, &shop.tax]);
        shop
    }

    fn tests(&self) -> Run {
        capture(&self.web, &RUN_TESTS)
    }

    fn now(&self) -> Value {
        self.web.pulse(&["context", "now"]).json()
    }

    /// The latest first.
    fn events(&self) -> Vec<Value> {
        self.web.pulse(&["activity", "list", "--limit", "100"]).json().as_array().unwrap().clone()
    }

    /// A shell records its successes in the background.
    #[track_caller]
    fn wait_for_event(&self, field: &str, value: &str) -> Value {
        wait_for(value, || self.events().into_iter().find(|event| event[field] == value))
    }
}

fn capture(repo: &Repo, words: &[&str]) -> Run {
    repo.pulse(&["capture", "--"]).args(words)
}

/// Has a command print `output` and fail.
fn fail_with(repo: &Repo, output: &str) -> Output {
    capture(repo, &["sh", "-c", "cat; exit 1"]).stdin(output).fails()
}

fn packet(repo: &Repo, prompt: &str) -> String {
    repo.pulse(&["context", "resolve", prompt]).json()["text"].as_str().unwrap().to_owned()
}

/// Sets the clock to so many minutes after ten on a fixed morning.
trait Clocked {
    fn at_minute(self, minute: i64) -> Self;
}

impl Clocked for Run {
    fn at_minute(self, minute: i64) -> Self {
        let ten: jiff::Timestamp = "2026-03-02T10:00:00Z".parse().unwrap();
        self.env("PULSE_NOW", (ten.as_second() + minute * 60).to_string())
    }
}
