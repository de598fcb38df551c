//! How sure a finding is.

use crate::Severity;

/// Whether a place is reached by the inputs that its path's condition allows.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reachability {
    Sure,
    /// The data has a say, or a check that wasn't followed may have.
    Doubtful,
    /// A condition was weakened to fit a limit, or a class may promise anything. Not even an R call makes this a warning.
    Shaky,
    /// A decision on the way wasn't evaluated, and may be the very guard that is missed.
    Blind,
}

impl Reachability {
    /// What is left of a severity.
    pub fn allows(self, severity: Severity) -> Option<Severity> {
        match self {
            Reachability::Sure => Some(severity),
            Reachability::Doubtful | Reachability::Shaky => Some(Severity::Note),
            Reachability::Blind => None,
        }
    }
}

impl Severity {
    /// A warning if the code shows the input to be expected, and else a note.
    pub(crate) fn warning_if(is_shown: bool) -> Severity {
        if is_shown { Severity::Warning } else { Severity::Note }
    }
}

/// With `?`, it gives up on a finding unless something holds.
pub fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}
