//! Building snapshots, and serving them.

mod building;
mod clients;
mod limits;
mod manual;
mod sdk;
mod tools;
