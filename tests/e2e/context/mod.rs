//! Search, packets, the map, rules and the ledger.

mod concurrency;
mod freshness;
mod ledger;
mod map;
mod packets;
mod search;
