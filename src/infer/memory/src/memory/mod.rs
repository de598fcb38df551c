//! The contents of objects, blocks and globals, by base and byte offset.

mod contents;
mod given;
mod globals;
mod lookup;
mod names;
mod strings;
mod unchanged;

pub use contents::*;
pub use given::*;
pub use globals::*;
pub use lookup::*;
pub use names::*;
pub use strings::*;
pub use unchanged::*;
