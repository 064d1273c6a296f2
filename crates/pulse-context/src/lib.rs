//! The handle that every door calls: search, packets, map, rules and ledger.
