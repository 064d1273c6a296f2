//! Detects an agent that repeats itself, as opposed to one that is working or waiting.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::conversation::{Action, Call, Outcome, Output, Status};

const SAME_FAILURES: usize = 3;
const SAME_RESULTS: usize = 4;
const ALTERNATING_STEPS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[non_exhaustive]
pub enum Loop {
    #[strum(to_string = "the same call failed three times with nothing changed in between")]
    SameFailure,
    #[strum(to_string = "the same call gave the same result four times in a row")]
    SameResult,
    #[strum(to_string = "two calls alternated for six steps with the same results")]
    Alternation,
}

/// Watches tool calls one at a time. Polling and editing between test runs are not loops.
#[derive(Debug, Default)]
pub struct LoopDetector {
    /// Digests of the latest calls and of their results.
    recent: VecDeque<(u64, u64)>,
    /// How often each call has failed since anything last changed.
    failures: FxHashMap<u64, usize>,
}

impl LoopDetector {
    /// Records a finished call, and returns the loop that it completes, if any.
    pub fn observe(
        &mut self,
        tool: &str,
        arguments: &Value,
        output: &str,
        failed: bool,
    ) -> Option<Loop> {
        let mut call = Call::new(tool, arguments);
        call.outcome = Some(Outcome::judge(call.action, &Output::Plain(output.into()), failed));
        self.observe_call(&call)
    }

    /// Forgets all calls, as after a new prompt.
    pub fn reset(&mut self) {
        self.recent.clear();
        self.failures.clear();
    }

    pub(crate) fn observe_call(&mut self, call: &Call) -> Option<Loop> {
        let outcome = call.outcome.as_ref()?;
        if call.action == Action::Wait || outcome.status == Status::Declined {
            self.reset();
            return None;
        }
        if self.recent.len() == ALTERNATING_STEPS {
            self.recent.pop_front();
        }
        self.recent.push_back((call.digest, outcome.digest));

        if self.count_failures(call) >= SAME_FAILURES {
            Some(Loop::SameFailure)
        } else if self.repeats(1, SAME_RESULTS) {
            Some(Loop::SameResult)
        } else {
            self.repeats(2, ALTERNATING_STEPS).then_some(Loop::Alternation)
        }
    }

    fn count_failures(&mut self, call: &Call) -> usize {
        if call.has(Status::Failed) {
            let count = self.failures.entry(call.digest).or_default();
            *count += 1;
            return *count;
        }
        let only_looked = matches!(call.action, Action::Read | Action::Search | Action::Plan);
        if only_looked {
            self.failures.remove(&call.digest);
        } else {
            self.failures.clear();
        }
        0
    }

    /// Whether the last `steps` steps repeat with the given period.
    fn repeats(&self, period: usize, steps: usize) -> bool {
        let Some(start) = self.recent.len().checked_sub(steps) else { return false };
        (start + period..self.recent.len())
            .all(|step| self.recent[step] == self.recent[step - period])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Runs shell commands, each with its output; an output of "FAIL" fails.
    fn first_loop(steps: &[(&str, &str)]) -> Option<(usize, Loop)> {
        let mut detector = LoopDetector::default();
        steps.iter().zip(1..).find_map(|((command, output), step)| {
            let arguments = json!({"command": command});
            Some((step, detector.observe("bash", &arguments, output, *output == "FAIL")?))
        })
    }

    #[test]
    fn each_loop_is_found_at_the_step_that_completes_it() {
        let (test, look) = (("npm test", "FAIL"), ("cat a.js", "x"));
        assert_eq!(first_loop(&[test, look, test, test]), Some((4, Loop::SameFailure)));
        assert_eq!(first_loop(&[look; 5]), Some((4, Loop::SameResult)));
        assert_eq!(first_loop(&[look, ("ls", "a.js")].repeat(4)), Some((6, Loop::Alternation)));
    }

    #[test]
    fn polling_is_not_a_loop() {
        assert_eq!(first_loop(&[("gh run view 7", "in progress"); 9]), None);
        assert_eq!(first_loop(&[("./is-up", "FAIL"), ("sleep 5", "")].repeat(5)), None);
    }

    #[test]
    fn editing_between_test_runs_is_not_a_loop() {
        let edits = [
            "sed -i s/a/b/ a.js",
            "sed -i s/b/c/ a.js",
            "sed -i s/c/d/ a.js",
            "sed -i s/d/e/ a.js",
        ];
        let cycle: Vec<_> =
            edits.iter().flat_map(|edit| [(*edit, ""), ("npm test", "FAIL")]).collect();
        assert_eq!(first_loop(&cycle), None);
    }
}
