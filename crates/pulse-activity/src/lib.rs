//! What the developer is doing now: events, heat and failures.
