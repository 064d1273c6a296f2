//! Where the model and ONNX Runtime are kept, and whether they are installed.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::{fs, io};

use pulse_base::{AtPath, Error, Lock, Result};
use serde::Serialize;

use crate::pins::{self, Pin, Runtime};

const SETUP_HINT: &str = "run `pulse semantic setup`";

/// The model and the runtime of one home, whether or not they have been set up.
#[derive(Debug, Clone)]
pub struct Installation {
    pub(crate) folder: PathBuf,
    custom_runtime: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Ready,
    NotInstalled,
    /// It was set up, but a file is now missing or truncated.
    Broken,
    /// There is no ONNX Runtime for this platform, and the user has named none.
    Unsupported,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub state: State,
    pub model: &'static str,
    pub revision: &'static str,
    pub folder: PathBuf,
    /// The ONNX Runtime library that is, or would be, loaded.
    pub runtime: Option<PathBuf>,
    pub installed_bytes: u64,
    /// What setting up would have to fetch.
    pub download_bytes: u64,
    /// Why it is not ready, and how to fix that.
    pub problem: Option<String>,
}

/// One file of an installation.
pub(crate) struct Part {
    pub(crate) pin: Pin,
    /// The archive that it arrives in, if it does not come from the model hub.
    pub(crate) wheel: Option<Pin>,
    pub(crate) path: PathBuf,
}

impl Part {
    /// What has to be fetched to get it.
    pub(crate) fn download(&self) -> Pin {
        self.wheel.unwrap_or(self.pin)
    }

    /// Checks only the size, which is cheap and still keeps a truncated library from being loaded.
    fn is_present(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|metadata| metadata.len() == self.pin.bytes)
    }
}

impl Installation {
    /// `folder` is where models are kept, and `custom_runtime` is the value of `ORT_DYLIB_PATH`.
    pub fn new(folder: PathBuf, custom_runtime: Option<PathBuf>) -> Self {
        Self { folder, custom_runtime }
    }

    /// Whether the user has set the model up, and so expects it to be used.
    pub fn is_set_up(&self) -> bool {
        self.folder.join(pins::MODEL_ID).is_dir()
    }

    /// Reports why the model cannot be loaded, as far as is known without loading it.
    pub fn check(&self) -> Result<()> {
        let runtime = self.runtime()?;
        if !self.is_set_up() {
            return Err(Error::new("semantic search is not set up").hint(SETUP_HINT));
        }
        if let Some(part) = self.parts().iter().find(|part| !part.is_present()) {
            let path = part.path.display();
            return Err(Error::new(format!("{path} is missing or damaged")).hint(SETUP_HINT));
        }
        // A bare name is left to the system's library search.
        if runtime.is_absolute() && !runtime.is_file() {
            let path = runtime.display();
            return Err(Error::new(format!("ORT_DYLIB_PATH names {path}, which is not a file"))
                .hint(self.runtime_hint()));
        }
        Ok(())
    }

    pub fn status(&self) -> Status {
        let problem = self.check().err();
        let runtime = self.runtime().ok();
        let state = match (&problem, &runtime) {
            (None, _) => State::Ready,
            (_, None) => State::Unsupported,
            _ if self.is_set_up() => State::Broken,
            _ => State::NotInstalled,
        };
        let (present, absent): (Vec<_>, _) = self.parts().into_iter().partition(Part::is_present);
        Status {
            state,
            model: pins::MODEL_NAME,
            revision: pins::MODEL_REVISION,
            folder: self.folder.clone(),
            runtime,
            installed_bytes: present.iter().map(|part| part.pin.bytes).sum(),
            download_bytes: absent.iter().map(|part| part.download().bytes).sum(),
            problem: problem.map(|problem| problem.to_string()),
        }
    }

    /// Deletes the model and the runtime that was fetched for it. `false` if there were neither.
    pub fn remove(&self) -> Result<bool> {
        if !self.folder.is_dir() {
            return Ok(false);
        }
        let _lock = self.lock()?;
        let model = remove_folder(&self.folder.join(pins::MODEL_ID))?;
        let runtime = remove_folder(&self.folder.join(pins::RUNTIME_ID))?;
        remove_folder(&self.staging_folder())?;
        Ok(model || runtime)
    }

    pub(crate) fn staging_folder(&self) -> PathBuf {
        self.folder.join("staging")
    }

    pub(crate) fn lock(&self) -> Result<Lock> {
        Lock::acquire(self.folder.join("setup.lock"))
    }

    pub(crate) fn model_file(&self, pin: Pin) -> PathBuf {
        self.folder.join(pins::MODEL_ID).join(pin.name())
    }

    pub(crate) fn runtime(&self) -> Result<PathBuf> {
        let fetched = || self.fetched_runtime().map(|part| part.path);
        self.custom_runtime.clone().or_else(fetched).ok_or_else(|| {
            Error::new(format!("ONNX Runtime is not published for {OS} on {ARCH}"))
                .hint("search keeps matching words; for meaning, set ORT_DYLIB_PATH to a build")
        })
    }

    pub(crate) fn runtime_hint(&self) -> &'static str {
        match self.custom_runtime {
            Some(_) => {
                "point ORT_DYLIB_PATH at ONNX Runtime 1.22 or later, \
                 or unset it and run `pulse semantic setup`"
            }
            None => "run `pulse semantic setup`, or set ORT_DYLIB_PATH to a build that runs here",
        }
    }

    /// The model comes last, because its folder marks a finished set-up.
    pub(crate) fn parts(&self) -> Vec<Part> {
        let model = [pins::TOKENIZER, pins::WEIGHTS];
        let model = model.map(|pin| Part { pin, wheel: None, path: self.model_file(pin) });
        self.fetched_runtime().into_iter().chain(model).collect()
    }

    fn fetched_runtime(&self) -> Option<Part> {
        let runtime = Runtime::for_this_platform().filter(|_| self.custom_runtime.is_none())?;
        let path = self.folder.join(pins::RUNTIME_ID).join(runtime.library.name());
        Some(Part { pin: runtime.library, wheel: Some(runtime.wheel), path })
    }
}

/// `false` if it was not there.
pub(crate) fn remove_folder(folder: &Path) -> Result<bool> {
    match fs::remove_dir_all(folder) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => removed.map(|()| true).at("remove", folder),
    }
}
