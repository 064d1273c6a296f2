//! Policies and claims, as decisions about an edit.
