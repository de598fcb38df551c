//! What a rule can look at.

use crate::evidence::{
    AttributeSet, Draft, EventIndex, InPlaceChange, LibraryCall, NullArgument, Overrun, Returned, RunView, Subscript,
    TypeMismatch,
};
use crate::{Finding, Severity, Subject};
use sextant_infer::RunKind;
use sextant_ir::{BinaryOp, BlockId};
use sextant_state::{Access, Value};

/// A function that gets the run and one thing in it, and gives its finding on that, if any.
macro_rules! look {
    ($($thing:ty),*) => { fn(&mut RunView, $($thing),*) -> Option<Draft> };
}

/// Those that get a run are called in this order for each event, and within a kind in the order of the rules.
pub(crate) enum Hook {
    // A library call in the user's code.
    Null(look!(LibraryCall, NullArgument)),
    Type(look!(&TypeMismatch)),
    Call(look!(LibraryCall)),
    Attribute(look!(AttributeSet)),
    /// The position of each size that a call allocates, in a library's code too.
    Size(look!(LibraryCall, usize)),

    /// A finding here explains the access, which then isn't tested for an overrun.
    Subscript(look!(Subscript)),
    Overrun(look!(Subscript, &Overrun)),
    /// A load, a store or a span in the user's code.
    Access(look!(EventIndex, &Access)),
    Change(look!(InPlaceChange)),
    /// An access through the null pointer in the user's code.
    NullAccess(look!(EventIndex)),
    /// A division, or a product or a sum in 32 bits, in the user's code, with its right operand.
    Arithmetic(look!(EventIndex, BinaryOp, &Value)),

    /// The whole timeline, after its events.
    Run(fn(&mut RunView)),
    /// What a routine returns, looked at in its last state.
    Result(look!(&Value)),
    Returned(look!(Returned)),

    /// Which of the rule's findings count in a function that is run alone, if not `Alone::Warnings`.
    Alone(Alone),
    /// Whether the rest of the package makes a finding of this severity a mere note.
    Excuse(fn(&Subject, Severity) -> bool),
    /// All the routines' contracts and the R code, once every run is over.
    Package(fn(&Subject) -> Vec<Finding>),
}

/// What can be believed of a run that knows nothing of its function's callers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Alone {
    Nothing,
    Errors,
    /// Down to this severity, if no routine's run has entered the function; otherwise errors.
    Unreached(Severity),
    Warnings,
    /// Even in a stretch, where the tests on the way aren't known.
    Everything,
}

impl Alone {
    /// `block` is where the outermost function is when it goes wrong.
    pub fn admits(self, kind: RunKind, severity: Severity, block: Option<BlockId>) -> bool {
        match (self, kind) {
            (_, RunKind::Routine) => true,
            (Alone::Nothing, _) => false,
            _ if severity == Severity::Error => true,
            (_, RunKind::Function(followed)) if block.is_some_and(|block| followed.contains(block)) => false,
            (Alone::Everything, _) => true,
            (Alone::Errors, _) | (_, RunKind::Stretch) => false,
            (Alone::Unreached(least), RunKind::Function(followed)) => severity <= least && followed.is_empty(),
            (Alone::Warnings, _) => severity == Severity::Warning,
        }
    }
}
