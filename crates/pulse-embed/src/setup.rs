//! Fetches the model and its runtime. Nothing else in this crate uses the network.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use pulse_base::{AtPath, Error, Explain, Result};
use pulse_http::root_cause;
use sha2::{Digest, Sha256};

use crate::installation::{Installation, Part, remove_folder};
use crate::model::Model;
use crate::pins::{MODEL_NAME, MODEL_REVISION, Pin};

const MODEL_HUB: &str = "https://huggingface.co";
const PYPI_FILES: &str = "https://files.pythonhosted.org";
/// How long a server may send nothing. There is no limit on the whole download.
const READ_TIMEOUT: Duration = Duration::from_secs(60);

/// Alternatives to the official download servers.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// A folder with the model's files, and perhaps the runtime's wheel.
    pub model_dir: Option<PathBuf>,
    /// A mirror of huggingface.co.
    pub model_endpoint: Option<String>,
    /// A mirror of files.pythonhosted.org.
    pub runtime_endpoint: Option<String>,
}

impl Installation {
    /// Fetches whatever is missing or damaged, and tests the result by embedding a text.
    ///
    /// No file is installed until all have arrived and match their checksums. `progress` receives
    /// the bytes fetched so far and their total. Returns that total.
    pub fn set_up(&self, sources: &Sources, mut progress: impl FnMut(u64, u64)) -> Result<u64> {
        self.runtime()?;
        let _lock = self.lock()?;
        let mut needed = self.parts();
        needed.retain(|part| !is_intact(part));
        let total = needed.iter().map(|part| part.download().bytes).sum();

        let staging = Staging::create(self.staging_folder())?;
        let mut done = 0;
        for part in &needed {
            staging.fetch(part, sources, |bytes| {
                done += bytes;
                progress(done, total);
            })?;
        }
        needed.iter().try_for_each(|part| staging.install(part))?;
        Model::load(self, 1)?.embed("pulse")?;
        Ok(total)
    }
}

fn is_intact(part: &Part) -> bool {
    let intact = |file| copy_matches(file, io::sink(), part.pin, |_| {});
    File::open(&part.path).and_then(intact).unwrap_or(false)
}

/// Holds downloads until all have arrived. Deleted on drop, whether or not set-up succeeded.
struct Staging(PathBuf);

impl Staging {
    fn create(folder: PathBuf) -> Result<Self> {
        // A set-up that was killed leaves its staging folder behind.
        remove_folder(&folder)?;
        fs::create_dir(&folder).at("create", &folder)?;
        Ok(Self(folder))
    }

    fn fetch(&self, part: &Part, sources: &Sources, progress: impl FnMut(u64)) -> Result<()> {
        let origin = sources.origin_of(part)?;
        self.receive(origin.open()?, part.download(), progress)
            .map_err(|error| error.within(origin.describe()).hint(origin.hint()))?;
        part.wheel.map_or(Ok(()), |wheel| self.unpack(wheel, part.pin))
    }

    fn unpack(&self, wheel: Pin, library: Pin) -> Result<()> {
        let path = self.0.join(wheel.name());
        let doing = format!("unpack {}", wheel.name());
        let mut archive =
            zip::ZipArchive::new(File::open(&path).at("read", &path)?).cannot(&doing)?;
        self.receive(archive.by_name(library.path).cannot(&doing)?, library, |_| {})
    }

    fn receive(&self, input: impl Read, pin: Pin, progress: impl FnMut(u64)) -> Result<()> {
        let path = self.0.join(pin.name());
        let file = File::create(&path).at("create", &path)?;
        let matches = copy_matches(input, &file, pin, progress).map_err(|cause| {
            Error::new(format!("the transfer broke off: {}", root_cause(&cause)))
        })?;
        if !matches {
            return Err(Error::new(format!("its checksum is not the pinned one, {}", pin.sha256)));
        }
        file.sync_all().at("write", &path)
    }

    fn install(&self, part: &Part) -> Result<()> {
        if let Some(folder) = part.path.parent() {
            fs::create_dir_all(folder).at("create", folder)?;
        }
        fs::rename(self.0.join(part.pin.name()), &part.path).at("write", &part.path)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // What cannot be removed now is removed by the next set-up.
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// Copies `input`, and says whether it was the pinned file. Stops as soon as it is too long.
fn copy_matches(
    input: impl Read,
    mut output: impl Write,
    pin: Pin,
    mut progress: impl FnMut(u64),
) -> io::Result<bool> {
    let mut input = input.take(pin.bytes + 1);
    let mut digest = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        let length = input.read(&mut buffer)?;
        if length == 0 {
            return Ok(hex::encode(digest.finalize()) == pin.sha256);
        }
        digest.update(&buffer[..length]);
        output.write_all(&buffer[..length])?;
        progress(length as u64);
    }
}

enum Origin {
    File(PathBuf),
    Server { url: String, hint: &'static str },
}

impl Sources {
    fn origin_of(&self, part: &Part) -> Result<Origin> {
        let pin = part.download();
        // The folder may be a copy of the hub's repository, or have its files side by side.
        let mut copies =
            self.model_dir.iter().flat_map(|it| [it.join(pin.path), it.join(pin.name())]);
        let copy = copies.find(|path| path.is_file());
        match (copy, &self.model_dir) {
            (Some(path), _) => Ok(Origin::File(path)),
            (None, _) if part.wheel.is_some() => Ok(Origin::Server {
                url: join(self.runtime_endpoint.as_deref().unwrap_or(PYPI_FILES), pin.path),
                hint: "nothing was installed; try again, check HTTPS_PROXY and SSL_CERT_FILE, \
                       or set PULSE_RUNTIME_ENDPOINT or ORT_DYLIB_PATH",
            }),
            (None, Some(folder)) => {
                let message = format!("{} does not hold {}", folder.display(), pin.path);
                Err(Error::invalid("model-dir", message).hint(copy_model_hint()))
            }
            (None, None) => Ok(Origin::Server {
                url: join(
                    self.model_endpoint.as_deref().unwrap_or(MODEL_HUB),
                    &format!("{MODEL_NAME}/resolve/{MODEL_REVISION}/{}", pin.path),
                ),
                hint: "nothing was installed; try again, check HTTPS_PROXY and SSL_CERT_FILE, \
                       or use HF_ENDPOINT or --model-dir",
            }),
        }
    }
}

fn join(endpoint: &str, path: &str) -> String {
    format!("{}/{path}", endpoint.trim_end_matches('/'))
}

fn copy_model_hint() -> String {
    format!("copy it from {MODEL_HUB}/{MODEL_NAME}/tree/{MODEL_REVISION}")
}

impl Origin {
    fn open(&self) -> Result<Box<dyn Read>> {
        match self {
            Self::File(path) => Ok(Box::new(File::open(path).at("read", path)?)),
            Self::Server { url, hint } => match download(url) {
                Ok(response) => Ok(Box::new(response)),
                Err(cause) => {
                    let cause = root_cause(&cause.without_url());
                    let message = format!("cannot download {}: {cause}", self.describe());
                    Err(Error::new(message).hint(*hint))
                }
            },
        }
    }

    /// A mirror's address may carry a password, which must not reach a message.
    fn describe(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Server { url, .. } => match reqwest::Url::parse(url) {
                Ok(url) => format!("{}{}", url.origin().ascii_serialization(), url.path()),
                Err(_) => url.clone(),
            },
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::File(_) => copy_model_hint(),
            Self::Server { hint, .. } => (*hint).to_owned(),
        }
    }
}

/// Goes through the user's proxy, and trusts the certificates that their system trusts.
fn download(url: &str) -> reqwest::Result<reqwest::blocking::Response> {
    let client = reqwest::blocking::ClientBuilder::from(pulse_http::client_builder())
        .timeout(READ_TIMEOUT)
        .build()?;
    client.get(url).send()?.error_for_status()
}
