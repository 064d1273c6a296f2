//! Building snapshots, and serving them.

mod building;
mod limits;
#[cfg(unix)]
mod manual;
mod tools;
