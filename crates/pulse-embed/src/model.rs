//! Runs the model through ONNX Runtime, which is loaded on first use.

use std::sync::{Mutex, PoisonError};

use ort::environment::Environment;
use ort::logging::LogLevel;
use ort::session::Session;
use ort::value::Tensor;
use pulse_base::{Error, Explain, Result, at_once};
use tokenizers::{Tokenizer, TruncationParams};

use crate::installation::Installation;
use crate::pins;
use crate::vector::{DIMENSIONS, Vector};

/// The input length that the model is meant for.
const MAX_TOKENS: usize = 256;
/// Ample for that many tokens. Longer text, such as a pasted log, is cut before it is tokenized.
pub(crate) const MAX_TEXT_BYTES: usize = MAX_TOKENS * 8;

/// The part of `text` that the model reads.
pub(crate) fn truncate_input(text: &str) -> &str {
    let text = text.trim_start();
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}

/// The loaded model. Loading takes about as long as embedding twenty texts.
pub(crate) struct Model {
    tokenizer: Tokenizer,
    session: Session,
}

impl Model {
    pub(crate) fn load(installation: &Installation, threads: usize) -> Result<Self> {
        installation.check()?;
        let (tokenizer, session) =
            at_once(|| read_tokenizer(installation), || open_session(installation, threads))?;
        Ok(Self { session: session?, tokenizer: tokenizer? })
    }

    /// Texts go through one at a time: the quantized model scales its activations by the whole
    /// batch, which would make a text's vector depend on its neighbours.
    pub(crate) fn embed(&mut self, text: &str) -> Result<Vector> {
        let tokens =
            self.tokenizer.encode_fast(truncate_input(text), true).cannot("read a text")?;
        self.infer(tokens.get_ids()).cannot("run the model")
    }

    fn infer(&mut self, tokens: &[u32]) -> ort::Result<Vector> {
        let row = |values: Vec<i64>| Tensor::from_array(([1, values.len()], values));
        let outputs = self.session.run(ort::inputs![
            "input_ids" => row(tokens.iter().copied().map(i64::from).collect())?,
            "attention_mask" => row(vec![1; tokens.len()])?,
            "token_type_ids" => row(vec![0; tokens.len()])?,
        ])?;
        let (_shape, states) = outputs[0].try_extract_tensor::<f32>()?;
        // Mean pooling. The sum is enough, since the vector is normalised afterwards.
        let mut sum = [0.0; DIMENSIONS];
        for state in states.chunks_exact(DIMENSIONS) {
            sum.iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
        }
        Ok(Vector::quantize(&sum))
    }
}

fn read_tokenizer(installation: &Installation) -> Result<Tokenizer> {
    let path = installation.model_file(pins::TOKENIZER);
    let read = || -> tokenizers::Result<_> {
        let mut tokenizer = Tokenizer::from_file(&path)?;
        let truncation = TruncationParams { max_length: MAX_TOKENS, ..Default::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation))?;
        Ok(tokenizer)
    };
    read().cannot(format_args!("read {}", path.display())).map_err(with_setup_hint)
}

fn open_session(installation: &Installation, threads: usize) -> Result<Session> {
    let runtime = runtime(installation)?;
    let path = installation.model_file(pins::WEIGHTS);
    let open = || -> ort::Result<_> {
        Session::builder(&runtime)?
            .with_intra_threads(threads)?
            .with_intra_op_spinning(false)?
            // Texts differ in length, so a memory plan made for one does not fit the next.
            .with_memory_pattern(false)?
            .commit_from_file(&path)
    };
    open().cannot(format_args!("load {}", path.display())).map_err(with_setup_hint)
}

fn with_setup_hint(error: Error) -> Error {
    error.hint("run `pulse semantic setup` to repair it")
}

/// A process can start ONNX Runtime only once.
fn runtime(installation: &Installation) -> Result<Environment> {
    static STARTED: Mutex<Option<Environment>> = Mutex::new(None);
    let mut started = STARTED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(runtime) = &*started {
        return Ok(runtime.clone());
    }
    let runtime =
        start_runtime(installation).map_err(|error| error.hint(installation.runtime_hint()))?;
    Ok(started.insert(runtime).clone())
}

fn start_runtime(installation: &Installation) -> Result<Environment> {
    const TELEMETRY_SWITCH: &str = "ORT_DISABLE_TELEMETRY";
    if std::env::var_os(TELEMETRY_SWITCH).is_none_or(|value| value != "1") {
        #[expect(unsafe_code, reason = "newer runtimes read this switch before any call of ours")]
        // SAFETY: this happens once, before the library is loaded, and Rust's own reads of the
        // environment take the same lock as this write.
        unsafe {
            std::env::set_var(TELEMETRY_SWITCH, "1");
        }
    }
    let library = ort::init_from(installation.runtime()?).cannot("load ONNX Runtime")?;
    let runtime = library.with_telemetry(false).build().cannot("start ONNX Runtime")?;
    // Its failures come back as errors; it need not print them too.
    runtime.set_log_level(LogLevel::Fatal);
    Ok(runtime)
}
