//! Text to vectors: setting the model up, running it, storing its results and lending it warm.
//!
//! It never knows what the texts are, nor anything of projects or the index. Only
//! [`Installation::set_up`] uses the network, and ONNX Runtime is loaded only when a text has to
//! be embedded in this process, which [`borrow`] never does.

mod backlog;
mod installation;
mod lending;
mod lock;
mod model;
mod pins;
mod setup;
mod vector;
mod vectors;

pub use crate::backlog::embed_missing;
pub use crate::installation::{Installation, State, Status};
pub use crate::lending::{Lender, borrow, embed_query};
pub use crate::setup::Sources;
pub use crate::vector::{Key, Vector};
pub use crate::vectors::Vectors;
