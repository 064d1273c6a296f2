//! The text that an agent is handed: entries under headings, inside one frame.

mod budget;
mod entry;
mod frame;
mod inert;

pub use self::budget::Budget;
pub(crate) use self::entry::{Delivered, Entry, Mark, Section, shorten};
pub use self::frame::{FRAME_END, FRAME_START};
pub(crate) use self::frame::{fit, render};
pub use self::inert::inert;
