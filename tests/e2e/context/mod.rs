//! Search, packets, the map, rules and the ledger.

mod concurrency;
mod conversation;
mod freshness;
mod ledger;
mod map;
mod packets;
mod search;
