//! What the interpreter notes on its way, about how a routine uses what it is given.
//!
//! `needs` is kept in the state and follows the paths. `changes` gathers what happens on any path. The rest is advice.

mod changes;
mod handles;
mod needs;
mod uses;

pub(crate) use changes::{Change, Changes};
pub(crate) use handles::Handles;
pub(crate) use needs::{ELEMENT_BYTES, Ending, Need};
pub(crate) use uses::Use;
