//! The trace: what a run leaves for contracts, explanations and rules to read.
//!
//! Its timeline follows the paths that count. The other parts gather what happens on any path, in any pass of a loop.

mod events;
mod handles;
mod uses;
mod variables;
mod writes;

pub use events::{Access, ErrorPath, Event, EventKind, Start, Timeline, Width};
pub use handles::{GivenHandle, Handles, MadeHandle};
pub use uses::{Use, Uses};
pub use variables::{Assignment, Edit, Variables};
pub use writes::{Change, Writes, Written};

/// What a run is for, which decides what it records.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Types,
    Locals,
    Explanation,
    /// From here on, accesses are followed as well as shapes.
    Contract,
    /// From here on, there is a timeline.
    Timeline,
    /// For the code that the run itself left out.
    SidePaths,
}

#[derive(Clone, Default)]
pub struct Trace {
    purpose: Purpose,
    pub timeline: Timeline,
    pub uses: Uses,
    pub writes: Writes,
    pub handles: Handles,
    pub variables: Variables,
}

impl Trace {
    pub fn new(purpose: Purpose) -> Trace {
        Trace { purpose, ..Trace::default() }
    }

    pub fn is_for(&self, purpose: Purpose) -> bool {
        self.purpose == purpose
    }

    pub fn follows_accesses(&self) -> bool {
        self.purpose == Purpose::Contract || self.has_timeline()
    }

    pub fn has_timeline(&self) -> bool {
        matches!(self.purpose, Purpose::Timeline | Purpose::SidePaths)
    }
}
