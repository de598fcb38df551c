//! The abstract values, objects and states that the interpreter works on.

mod cells;
mod object;
mod state;
mod table;
mod value;

pub(crate) use cells::{Cell, Cells};
pub(crate) use object::{Constant, Identity, Object, ObjectId, Origin, Role, Site};
pub(crate) use sextant_library::{Evaluation, Facets};
pub(crate) use state::{Mutation, Spread, State};
pub(crate) use value::{Cases, Leaf, Sharing, Value, Why};
