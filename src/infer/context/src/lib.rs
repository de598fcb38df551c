//! The one context through which C's memory, R's objects and the models act on a run.
//!
//! It holds the current state, and works through the cases of guarded values. It can read and change objects, join and
//! widen states, havoc what is no longer known, and add to the trace. It can't evaluate code: it knows no frame, no loop
//! and no budget.

pub mod aliasing;
mod cases;
pub mod cells;
mod context;
pub mod gather;
pub mod havoc;
mod heap;
mod initial;
pub mod join;
#[cfg(test)]
mod laws;
mod meter;
pub mod needs;
mod paths;
pub mod record;
pub mod references;
mod registry;
mod types;
pub mod widen;

pub use context::Context;
pub use meter::Meter;
pub use registry::Registry;

/// The words in which operations on the context are written.
pub mod prelude {
    pub use crate::Context;
    pub use sextant_ir::{BinaryOp, Ty};
    pub use sextant_library::{Evaluation, Facets, attribute, layout};
    pub use sextant_shape::{Algebra, Cause, Cond, Name, Op, Range, Term, Type};
    pub use sextant_state::{Cases, Constant, Leaf, Mutation, Object, ObjectId, Origin, Role, Sharing, Site, Spread};
    pub use sextant_state::{State, Text, Touch, Value, Why};
}
