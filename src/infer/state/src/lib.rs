//! The interpreter's data: abstract values, objects and states, the tables that hold on every path, and the trace.
//!
//! Nothing here evaluates code or decides a condition. A [`State`] is cheap to clone, and a clone never changes.

mod aliases;
mod calls;
mod cells;
mod footprint;
mod hidden;
mod identities;
mod lookups;
mod object;
mod reasons;
mod state;
mod symbols;
mod table;
mod trace;
mod value;

pub use aliases::Aliases;
pub use calls::CallTree;
pub use cells::{Cell, Cells};
pub use footprint::{Contact, Footprint, Touch};
pub use hidden::{AttributeList, AttributeLists, Hidden, Mark};
pub use identities::Identities;
pub use lookups::{Lookup, Lookups};
pub use object::{Constant, Identity, Object, ObjectId, Origin, Role, Site};
pub use reasons::{Explanation, Reason, Reasons};
pub use state::{Mutation, Need, Spread, State};
pub use symbols::{LoopVariable, Symbols};
pub use trace::*;
pub use value::{Cases, Leaf, Sharing, Text, Value, Why};
