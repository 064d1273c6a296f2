//! Agents that own repositories, and tasks across them.

mod across;
mod agents;

use harness::fixtures::tasks::*;
