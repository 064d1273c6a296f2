//! Actix, and with it axum and Rocket.

use pulse_syntax::Family;

use super::{Framework, NONE};
use crate::links::calls::Names;

pub(super) const FRAMEWORK: Framework = Framework {
    family: Some(Family::Rust),
    mount_calls: Names("configure merge nest service"),
    group_calls: Names("resource"),
    ..NONE
};
