//! Stack traces of real toolchains resolve to the project's files.

use super::{capture, frames};
use crate::tools;

#[test]
fn a_real_python_failure_points_at_the_faulty_line() {
    let sandbox = tools::sandbox();
    let test = "import sys, unittest\nsys.path.append('../my lib')\nimport rates\n
class Rates(unittest.TestCase):\n    def test_share(self):\n        rates.share(0)\n";
    let app = sandbox.repo("app", &[("test_rates.py", test)]);
    let lib =
        sandbox.repo("my lib", &[("rates.py", "def share(people):\n    return 1 / people\n")]);
    sandbox.project("shop", &[&app]);
    app.pulse(&["repo", "add", "--name", "lib"]).arg(&lib.root).ok();

    capture(&app, &["python3", "-B", "-m", "unittest"]).fails();
    assert_eq!(frames(&app), ["lib:rates.py:2", "app:test_rates.py:7"]);
}
