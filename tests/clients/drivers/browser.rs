//! The machine's Chromium, offline. A page that fetches, logs, throws or opens a dialog fails its
//! test. Set `PULSE_TEST_SCREENSHOTS` to a folder to keep pictures of what the tests saw.

use std::env;
use std::path::Path;

use serde_json::{Value, json};

use crate::tools;
use harness::{Process, Sandbox, find_program};

const PLAYWRIGHT: &str = "playwright-core@1.64.1";

pub(crate) struct Browser {
    driver: Option<Process>,
}

impl Browser {
    pub(crate) fn start(sandbox: &Sandbox) -> Self {
        let script = tools::script("browser.mjs");
        let arguments = [script, tools::npm(&[PLAYWRIGHT]), find_program("chromium")];
        Self { driver: Some(sandbox.program("node").args(arguments).spawn()) }
    }

    #[track_caller]
    pub(crate) fn open(&mut self, file: &Path) {
        self.send("open", &format!("file://{}", file.display()));
    }

    #[track_caller]
    pub(crate) fn click(&mut self, selector: &str) {
        self.send("click", selector);
    }

    #[track_caller]
    pub(crate) fn evaluate(&mut self, expression: &str) -> Value {
        self.send("evaluate", expression)
    }

    /// What a reader sees in each visible element that `selector` finds, with white space collapsed.
    #[track_caller]
    pub(crate) fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.evaluate(&format!(
            r"[...document.querySelectorAll({})].filter(element => element.checkVisibility())
                .map(element => (element.innerText ?? element.textContent).replace(/\s+/g, ' ').trim())",
            json!(selector)
        ));
        serde_json::from_value(texts).unwrap()
    }

    #[track_caller]
    pub(crate) fn screenshot(&mut self, name: &str) {
        if let Ok(folder) = env::var("PULSE_TEST_SCREENSHOTS") {
            self.send("screenshot", &format!("{folder}/{name}.png"));
        }
    }

    #[track_caller]
    fn send(&mut self, command: &str, argument: &str) -> Value {
        let driver = self.driver.as_mut().unwrap();
        driver.write_line(&json!([command, argument]).to_string());
        let mut answer: Value = serde_json::from_str(&driver.read_line()).unwrap();
        assert_eq!(answer["complaints"], json!([]), "after {command} {argument}");
        answer["value"].take()
    }
}

/// The driver closes the browser when its input ends; killing it would leave the browser running.
impl Drop for Browser {
    fn drop(&mut self) {
        self.driver.take().map(Process::finish);
    }
}
