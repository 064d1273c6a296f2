//! Search, packets, the map, rules and the ledger.

mod crowd;
mod freshness;
mod ledger;
mod map;
mod packets;
mod search;
