//! Building snapshots, and serving them.

mod building;
mod limits;
mod manual;
mod tools;
