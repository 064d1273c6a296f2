//! `run_js`: runs JavaScript in QuickJS, with no access to files, network or modules.

use std::cell::RefCell;
use std::rc::Rc;
use std::thread;
use std::time::{Duration, Instant};

use rquickjs::{CatchResultExt, CaughtError, Coerced, Context, Ctx, Function, Object, Runtime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::clip::{HeadAndTail, clip};
use crate::engine::Run;
use crate::tool::{ToolError, ToolOutput, Typed};

const DEFAULT_TIMEOUT_MS: u64 = 2_000;
const MAX_TIMEOUT_MS: u64 = 30_000;
/// Some QuickJS built-ins cannot be interrupted. This long after the timeout, the thread is
/// abandoned.
const GRACE: Duration = Duration::from_secs(2);
const MAX_MEMORY_BYTES: usize = 64 << 20;
const MAX_STACK_BYTES: usize = 1 << 20;

const CONSOLE: &str = r#"(write) => {
  const show = (value) => {
    if (typeof value !== "object" || value instanceof Error) return String(value);
    try { return JSON.stringify(value); } catch { return String(value); }
  };
  const to = (stream) => (...values) => write(stream, values.map(show).join(" ") + "\n");
  globalThis.console = { log: to(0), info: to(0), debug: to(0), warn: to(1), error: to(1) };
}"#;

/// Run JavaScript for a calculation or to reshape data. There are no files, network, modules or
/// timers. The result is what the code returns, or else its last expression.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RunJs {
    pub(crate) code: String,
    /// Any JSON, which the code sees as `input`.
    #[serde(default)]
    pub(crate) input: Value,
    /// 2000, if left out.
    pub(crate) timeout_ms: Option<u64>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    ok: bool,
    result: Value,
    stdout: String,
    stderr: String,
    error: Option<Fault>,
    duration_ms: u128,
    output_truncated: bool,
}

#[derive(Serialize)]
struct Fault {
    code: &'static str,
    message: String,
}

type Streams = Rc<RefCell<[HeadAndTail; 2]>>;

impl Typed for RunJs {
    const NAME: &str = "run_js";

    async fn act(self, run: &Run<'_>) -> ToolOutput {
        let timeout_ms = self.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS).clamp(1, MAX_TIMEOUT_MS);
        let time_limit = Duration::from_millis(timeout_ms);
        // The limit for each of result, stdout and stderr, leaving room for the surrounding JSON.
        let limit = run.engine.limits.tool_output_bytes / 5;
        let abort = CancellationToken::new();
        let _abort_on_drop = abort.clone().drop_guard();
        let (sender, receiver) = oneshot::channel();
        let started = Instant::now();
        thread::Builder::new()
            .stack_size(8 * MAX_STACK_BYTES)
            .spawn(move || drop(sender.send(self.evaluate(time_limit, limit, abort))))
            .map_err(ToolError::new)?;

        let report = match timeout(time_limit + GRACE, receiver).await {
            Ok(report) => report.map_err(ToolError::new)?.map_err(ToolError::new)?,
            Err(_) => Report { error: Some(Fault::timeout(time_limit)), ..Report::default() },
        };
        let report = Report { duration_ms: started.elapsed().as_millis(), ..report };
        let text = serde_json::to_string(&report).map_err(ToolError::new)?;
        if report.ok { Ok(text) } else { Err(ToolError(text)) }
    }
}

impl RunJs {
    fn evaluate(
        &self,
        time_limit: Duration,
        limit: usize,
        abort: CancellationToken,
    ) -> rquickjs::Result<Report> {
        let runtime = Runtime::new()?;
        runtime.set_memory_limit(MAX_MEMORY_BYTES);
        runtime.set_max_stack_size(MAX_STACK_BYTES);
        let context = Context::full(&runtime)?;
        let deadline = Instant::now() + time_limit;
        let is_late = move || Instant::now() >= deadline;
        runtime.set_interrupt_handler(Some(Box::new(move || is_late() || abort.is_cancelled())));

        let streams =
            Streams::new(RefCell::new([HeadAndTail::new(limit), HeadAndTail::new(limit)]));
        let outcome =
            context.with(|js| self.result_as_json(&js, &streams).catch(&js).map_err(describe));

        let [stdout, stderr] = streams.replace([HeadAndTail::new(0), HeadAndTail::new(0)]);
        let mut report = Report {
            ok: outcome.is_ok(),
            output_truncated: stdout.is_clipped() || stderr.is_clipped(),
            stdout: stdout.into_text(),
            stderr: stderr.into_text(),
            ..Report::default()
        };
        match outcome {
            Ok(json) if json.len() > limit => {
                (report.result, report.output_truncated) = (clip(&json, limit).into(), true);
            }
            Ok(json) => report.result = serde_json::from_str(&json).unwrap_or(json.into()),
            Err(_) if is_late() => report.error = Some(Fault::timeout(time_limit)),
            Err(message) => report.error = Some(Fault::thrown(clip(&message, limit))),
        }
        Ok(report)
    }

    fn result_as_json(&self, js: &Ctx<'_>, streams: &Streams) -> rquickjs::Result<String> {
        let streams = streams.clone();
        let write =
            move |stream: usize, text: String| streams.borrow_mut()[stream].push(text.as_bytes());
        js.eval::<Function, _>(CONSOLE)?.call::<_, ()>((Function::new(js.clone(), write)?,))?;
        js.globals().set("input", js.json_parse(self.input.to_string())?)?;

        // This fails only on a syntax error, usually a top-level `return`, so retry inside a
        // function.
        let running = js.eval_promise(&*self.code).or_else(|_| {
            js.catch();
            js.eval_promise(format!("await (async () => {{{}\n}})()", self.code))
        })?;
        let mut result: rquickjs::Value = running.finish::<Object>()?.get("value")?;
        if let Some(promise) = result.as_promise() {
            result = promise.finish()?;
        }
        js.json_stringify(result)?.map_or(Ok("null".into()), |json| json.to_string())
    }
}

fn describe(error: CaughtError<'_>) -> String {
    let thrown = match error {
        CaughtError::Error(rquickjs::Error::WouldBlock) => return "a promise never settled".into(),
        CaughtError::Error(error) => return error.to_string(),
        CaughtError::Exception(exception) => exception.into_value(),
        CaughtError::Value(value) => value,
    };
    // With no memory left even for an error, QuickJS throws null.
    let text = thrown.get::<Coerced<String>>().ok().filter(|_| !thrown.is_null());
    text.map_or_else(|| "out of memory".into(), |text| text.0)
}

impl Fault {
    fn timeout(time_limit: Duration) -> Self {
        Self { code: "TIMEOUT", message: format!("stopped after {} ms", time_limit.as_millis()) }
    }

    fn thrown(message: String) -> Self {
        let code = if message.contains("out of memory") { "OOM" } else { "RUNTIME_ERROR" };
        Self { code, message }
    }
}
