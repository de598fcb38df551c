//! R's objects, and what the library's functions do to them. All of it acts on the context, so none of it runs code.
//!
//! `objects` has R's own behaviour. `access` loads and stores through any pointer. `unseen` is the one policy for calls
//! that aren't evaluated. `calls` has the model of each of the library's operations, in those terms.

pub mod access;
pub mod calls;
pub mod classes;
pub mod objects;
pub mod unseen;
