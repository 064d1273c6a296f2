//! Real agent clients.
