//! Search by meaning, with the real model and the real ONNX Runtime.

mod embed_server;
mod mirror;
mod search;
mod setup;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use harness::{Repo, Sandbox, symlink};

use crate::tools;

const MODEL: &str = "Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9";
const MODEL_FOLDER: &str = "cache/models/minilm-751bff37";
const RUNTIME_FOLDER: &str = "cache/models/onnxruntime-1.23.2";

const NOTES: [(&str, &str); 3] = [
    (
        "Uploads are scanned",
        "Attachments are scanned by ClamAV and stay in quarantine until clean.",
    ),
    ("Returns window", "Goods can be returned within thirty days of delivery."),
    ("Money is stored in cents", "Amounts are integers. Floats are forbidden in billing."),
];
/// It shares no word with the first note, or with anything else in the shop.
const PARAPHRASE: &str = "do we check user files for viruses or malware";

/// A folder with the model's two files and the runtime's wheel, as their makers publish them.
fn published_files() -> PathBuf {
    tools::installed("model", &[MODEL, "onnxruntime==1.23.2"], |folder| {
        let hub = env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".to_owned());
        let urls =
            ["tokenizer.json", "onnx/model_quantized.onnx"].map(|f| format!("{hub}/{MODEL}/{f}"));
        let mut curl = Command::new("curl");
        curl.args(["--fail", "--silent", "--location", "--remote-name-all"]).args(urls);
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]);
        pip.args(["--python-version=3.12", "onnxruntime==1.23.2"]);
        for command in [&mut curl, &mut pip] {
            assert!(command.current_dir(folder).status().unwrap().success(), "{command:?}");
        }
    })
}

/// A home in which the model has been set up, once for all tests.
fn home_with_model() -> PathBuf {
    let files = published_files();
    tools::installed("home", &[MODEL_FOLDER, RUNTIME_FOLDER], |home| {
        let sandbox = tools::sandbox();
        sandbox
            .pulse(&["semantic", "setup", "--model-dir"])
            .arg(files)
            .env("PULSE_HOME", home)
            .ok();
    })
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    files
}

/// Sets the model up without copying it. A test that damages a file must replace its link.
fn link_model(sandbox: &Sandbox) {
    for folder in [MODEL_FOLDER, RUNTIME_FOLDER] {
        let own = sandbox.pulse_home().join(folder);
        fs::create_dir_all(&own).unwrap();
        for file in files_in(&home_with_model().join(folder)) {
            symlink(&file, own.join(file.file_name().unwrap())).unwrap();
        }
    }
}

/// An indexed project with two source files and the notes, and no model. Nothing refreshes it.
fn shop(sandbox: &Sandbox) -> Repo<'_> {
    let repo = sandbox.repo(
        "api",
        &[
            ("cart.py", "def add_to_cart(cart, product):\n    cart.append(product)\n"),
            ("invoice.py", "def invoice_total(lines):\n    return sum(lines)\n"),
        ],
    );
    sandbox.project("shop", &[&repo]);
    repo.pulse(&["config", "set", "autoIndex", "false"]).ok();
    for (title, body) in NOTES {
        repo.pulse(&["knowledge", "add", "--type", "fact", "--title", title, "--body", body]).ok();
    }
    repo.pulse(&["index"]).ok();
    repo
}

fn embedded_shop(sandbox: &Sandbox) -> Repo<'_> {
    let repo = shop(sandbox);
    link_model(sandbox);
    assert_eq!(repo.pulse(&["index"]).json()["embedded"], 5);
    repo
}
