//! Which findings can be believed of a run that doesn't start at a routine, and so knows nothing of its callers.

use crate::faults::observation::{Certainty, Fault, Observation};
use sextant_infer::RunKind;
use sextant_ir::BlockId;

/// `block` is where the outermost function is when it goes wrong.
pub(super) fn admits(kind: RunKind, seen: &Observation, block: Option<BlockId>) -> bool {
    use Fault::*;
    let followed = match kind {
        RunKind::Routine => return true,
        // These are wrong only in what R code passes.
        _ if matches!(seen.fault, MutatedArgument | UntestedAddress) => return false,
        _ if seen.certainty == Certainty::Always => return true,
        RunKind::Stretch => return seen.fault == UnusedAllocation,
        RunKind::Function(followed) if block.is_some_and(|block| followed.contains(block)) => return false,
        RunKind::Function(followed) => followed,
    };
    match (seen.fault, seen.certainty) {
        (UnusedAllocation, _) => true,
        (CallbackResult, _) => followed.is_empty(),
        (_, Certainty::Assumed) => false,
        // A helper may be meant for small sizes only, and a list's elements are no strings.
        (SizeOverflow | StringKind, _) => false,
        // Where a routine leads here, its run knows better which types do.
        (LooseGuard | TypeSwitchGap | WrongType, _) => followed.is_empty(),
        _ => true,
    }
}
