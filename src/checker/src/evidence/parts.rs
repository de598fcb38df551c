//! Paths into the arguments, and into what R code gave.

use super::{LibraryCall, RunView, calls};
use sextant_library::{Operation, attribute};
use sextant_shape::{Op, Term};
use sextant_state::Site;

/// Whether a path leads into an argument, or into what R code gave.
pub fn is_given(run: &RunView, path: Term) -> bool {
    let terms = &run.cx.algebra.terms;
    match run.cx.op(path) {
        Some(Op::Param(_) | Op::Cell(0)) => true,
        Some(Op::Attribute | Op::Named) => is_given(run, run.child(path)),
        Some(Op::Element) => {
            let is_opaque = |atom| matches!(run.cx.op(atom), Some(Op::Symbol(..))) && !run.is_count(atom);
            !terms.mentions(terms.child(path, 1), is_opaque) && is_given(run, run.child(path))
        }
        _ => calls::evaluation(run, path).is_some(),
    }
}

/// Whether a path goes through a slot, whose class vouches for it.
pub fn is_slot(run: &RunView, path: Term) -> bool {
    let is_from_slot = |id| {
        let site = Site { ordinal: 0, ..run.cx.identity(id).site };
        let first = run.events.iter().position(|event| event.site == site).and_then(|at| LibraryCall::at(run, at));
        first.is_some_and(|call| call.facts.operation == Operation::GetSlot)
    };
    match run.cx.op(path) {
        Some(Op::Attribute) if run.object_at(path).is_some_and(is_from_slot) => true,
        Some(Op::Attribute | Op::Element | Op::Named) => is_slot(run, run.child(path)),
        _ => false,
    }
}

/// The extent that an element of `dimnames` labels.
pub fn labelled_extent(run: &mut RunView, path: Term) -> Option<Term> {
    let list = (run.cx.op(path) == Some(Op::Element)).then(|| run.child(path))?;
    let (owner, _) = run.cx.attribute_path(list).filter(|path| path.1 == *attribute::DIMNAMES)?;
    let terms = &mut run.cx.algebra.terms;
    let axis = *[Op::Rows, Op::Columns].get(usize::try_from(terms.constant(terms.child(path, 1))?).ok()?)?;
    Some(terms.apply(axis, &[owner]))
}
