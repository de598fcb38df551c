//! What the interpreter notes on its way, about how a routine uses what it is given.
//!
//! Only `needs` leads to promises, so only that is kept in the state and follows the paths. The rest is advice.

mod handles;
mod needs;
mod uses;

pub(crate) use handles::Handles;
pub(crate) use needs::{ELEMENT_BYTES, Ending, Need};
pub(crate) use uses::Use;
