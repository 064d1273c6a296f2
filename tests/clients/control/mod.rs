//! Policies and file claims, with real agents.

mod claims;
mod enforced;

use harness::fixtures::control::*;
