//! Symbols, relationships and impact across repositories.
