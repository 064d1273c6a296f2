//! One long-lived process a home keeps the model warm, and embeds queries for the others.
//!
//! A borrower connects, sends its text, closes its sending half and reads one [`Vector`]. Lenders
//! queue on a lock, so when the one that serves exits, the next takes over.

#[cfg_attr(unix, path = "lending/unix.rs")]
#[cfg_attr(not(unix), path = "lending/windows.rs")]
mod socket;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use bytemuck::Zeroable;
use pulse_base::{AtPath, Result};

use crate::installation::Installation;
use crate::lock::Lock;
use crate::model::{MAX_TEXT_BYTES, Model, opening_of};
use crate::pins::MODEL_ID;
use crate::vector::Vector;

/// How often a would-be lender looks whether the model has been set up or repaired meanwhile.
const RETRY: Duration = Duration::from_secs(5);
/// How long one who could load the model waits for the lender instead.
const PATIENCE_BEFORE_LOADING: Duration = Duration::from_millis(250);

/// Embeds a query with the home's warm model, or else loads the model and keeps it.
pub fn embed_query(installation: &Installation, text: &str) -> Result<Vector> {
    installation.check()?;
    let borrowed = borrow(installation, text, PATIENCE_BEFORE_LOADING);
    borrowed.map_or_else(|| embed_here(installation, text), Ok)
}

fn embed_here(installation: &Installation, text: &str) -> Result<Vector> {
    static WARM: Mutex<Option<Model>> = Mutex::new(None);
    let mut warm = WARM.lock().unwrap_or_else(PoisonError::into_inner);
    let model = warm.take().map_or_else(|| Model::load(installation, 1), Ok)?;
    warm.insert(model).embed(text)
}

/// Has the home's lender embed `text`. `None` if there is none, or it takes longer than `patience`.
pub fn borrow(installation: &Installation, text: &str, patience: Duration) -> Option<Vector> {
    if !installation.is_set_up() {
        return None;
    }
    let mut vector = Vector::zeroed();
    let answer = bytemuck::bytes_of_mut(&mut vector);
    socket::ask(&address(installation), opening_of(text).as_bytes(), answer, patience).ok()?;
    Some(vector)
}

/// Lends the model from a background thread, whenever no other process does, until it is dropped.
#[must_use = "lending stops when this is dropped"]
pub struct Lender(Arc<Desk>);

impl Lender {
    /// Returns at once. With no model it does nothing, and begins when one is set up.
    pub fn start(installation: Installation) -> Self {
        let desk = Arc::new(Desk { open: Mutex::new(true) });
        let lender = Self(Arc::clone(&desk));
        if socket::IS_SUPPORTED {
            thread::spawn(move || {
                // Borrowers manage without a lender, and report a broken model when they load it.
                while desk.serve(&installation).is_err() && desk.enter().is_some() {
                    thread::sleep(RETRY);
                }
            });
        }
        lender
    }
}

impl Drop for Lender {
    fn drop(&mut self) {
        if let Some(mut open) = self.0.enter() {
            *open = false;
        }
    }
}

/// Held whenever ONNX Runtime is at work, because it crashes if the process exits under it.
struct Desk {
    open: Mutex<bool>,
}

impl Desk {
    /// `None` once the [`Lender`] is gone.
    fn enter(&self) -> Option<MutexGuard<'_, bool>> {
        Some(self.open.lock().unwrap_or_else(PoisonError::into_inner)).filter(|open| **open)
    }

    fn serve(&self, installation: &Installation) -> Result<()> {
        installation.check()?;
        let address = address(installation);
        let _turn = Lock::wait(&address.with_extension("lock"))?;
        let embed = |text: &str| self.enter().map(|_at_work| embed_here(installation, text));
        // Nobody is kept waiting while the model loads.
        if embed("").transpose()?.is_none() {
            return Ok(());
        }
        let answer = |text: &[u8]| {
            let vector = embed(&String::from_utf8_lossy(text))?.ok()?;
            Some(bytemuck::bytes_of(&vector).to_vec())
        };
        socket::serve(&address, MAX_TEXT_BYTES, answer).at("listen on", &address)
    }
}

/// Named after the model, so that releases with different models never answer each other.
fn address(installation: &Installation) -> PathBuf {
    installation.folder().join(format!("{MODEL_ID}.sock"))
}
