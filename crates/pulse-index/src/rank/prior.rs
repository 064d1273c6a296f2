//! How likely a file is to be the answer, before any word is matched.

use super::{Candidate, Question};
use crate::Kind;
use crate::query::Intent;
use crate::role::Role;

const ASKED_FOR: f32 = 2.2;
const ASIDE: f32 = 0.45;
/// These declare what another file does.
const INTERFACES: [&str; 4] = [".h", ".hpp", ".d.ts", ".pyi"];
const INTERFACE: f32 = 0.8;
/// More of the work is done in long files, which BM25 alone holds against them.
const LENGTH_EXPONENT: f32 = 0.055;

/// By the number of each role.
pub(crate) fn role_factors(intent: &Intent) -> [f32; Role::ALL.len()] {
    Role::ALL.map(|role| match role {
        _ if intent.asks_for(role) => ASKED_FOR,
        Role::Main => 1.0,
        _ => ASIDE,
    })
}

/// Whether it is neither the code that does the work, nor the kind of file that was asked for.
pub(super) fn is_aside(question: &Question, candidate: &Candidate) -> bool {
    candidate.is_deprioritised
        || candidate.role != Role::Main && !question.query.intent.asks_for(candidate.role)
}

pub(super) fn factor(question: &Question, candidate: &Candidate) -> f32 {
    if candidate.kind == Kind::Knowledge {
        return 1.0;
    }
    let role = match candidate.is_deprioritised {
        true => ASIDE,
        false => role_factors(&question.query.intent)[candidate.role as usize],
    };
    let is_interface = INTERFACES.iter().any(|ending| candidate.path.ends_with(ending));
    let length = f32::midpoint(1.0, question.length_of(candidate)).powf(LENGTH_EXPONENT);
    role * length * if is_interface { INTERFACE } else { 1.0 }
}
