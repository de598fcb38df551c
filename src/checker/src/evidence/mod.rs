//! What rules share to read a finished run. Nothing here knows a rule.
//!
//! A path's condition is only necessary for the path, so that a fault isn't excluded proves nothing. A fault is
//! reported where `examples` finds inputs that show it, and `reach` finds no decision on the way that was missed.
//!
//! A module uses only those of its own group and of the groups above it, and there is no cycle.

// What a run holds.
pub mod blocks;
pub mod calls;
mod certainty;
pub mod null_slots;
pub mod parts;
pub mod places;
mod run;
pub mod values;
pub mod writes;

// Which inputs lead where.
pub mod examples;
pub mod guards;
pub mod inputs;
pub mod iterations;
mod limits;
pub mod reach;

// Wording and keeping a finding.
pub mod naming;
pub mod report;

// Diagnoses that several rules classify.
pub mod absences;
pub mod changes;
pub mod overruns;
pub mod returns;
pub mod sizes;
pub mod subscripts;
pub mod types;

pub use absences::{Absence, NullArgument};
pub use calls::LibraryCall;
pub use certainty::{Reachability, require};
pub use changes::InPlaceChange;
pub use naming::FEW_TYPES;
pub use overruns::Overrun;
pub use report::{Draft, Repeats};
pub use returns::Returned;
pub use run::{BlockInContext, EventIndex, FindingKey, RunView, Supposed, SymbolicLoop};
pub use sextant_shape::Example;
pub use sizes::{AttributeSet, SizePair};
pub use subscripts::Subscript;
pub use types::{Suspect, TypeMismatch, TypeSource};
pub use writes::ByteWrite;
