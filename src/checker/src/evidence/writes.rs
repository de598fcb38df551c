//! What is written to new vectors, blocks and variables.
//!
//! A write's condition is necessary for it, so where none holds, nothing has been written.

use super::{EventIndex, LibraryCall, RunView, SymbolicLoop};
use sextant_library::{Cell, Facets, Operation};
use sextant_shape::{Cond, Term};
use sextant_state::{Access, EventKind, Leaf, ObjectId, Value, Width};

const MAX_WRITES: usize = 400;

#[derive(Clone, Copy)]
pub struct ByteWrite {
    pub at: EventIndex,
    /// `None` if it isn't known.
    pub offset: Option<Term>,
    pub bytes: Term,
}

/// All that may write to an object before a moment; `None` if code out of view may.
pub fn before(run: &mut RunView, object: ObjectId, before: EventIndex) -> Option<Vec<ByteWrite>> {
    let (events, mut found, mut copying) = (run.events, Vec::new(), None);
    let born = events.partition_point(|event| event.objects <= object.0);
    for (at, event) in events.iter().enumerate().take(before).skip(born) {
        match &event.kind {
            EventKind::Access(Access { object: target, offset, width: Width::One(ty), writes: true, .. })
                if *target == object && copying != Some(event.site) =>
            {
                found.push(ByteWrite { at, offset: *offset, bytes: run.cx.algebra.terms.int(ty.bytes().into()) })
            }
            EventKind::Call { arguments, .. } => {
                let Some(call @ LibraryCall { function, facts, .. }) = LibraryCall::at(run, at) else { continue };
                let is_target =
                    |index| call.has(index, object) && facts.changes(function, index).overlaps(Facets::CONTENTS);
                let is_stored = match facts.operation {
                    Operation::SetElement(cell) => !matches!(cell, Cell::Byte | Cell::Complex),
                    _ => false,
                };
                if is_stored || !(0..arguments.len()).any(is_target) {
                    continue;
                }
                let is_copy = matches!(facts.operation, Operation::CopyMemory | Operation::FillMemory);
                let [Value::One(Leaf::Pointer(_, offset)), _, Value::One(Leaf::Number(bytes)), ..] = arguments[..]
                else {
                    return None;
                };
                found.push(is_copy.then_some(ByteWrite { at, offset: Some(offset), bytes })?);
                copying = Some(event.site);
            }
            EventKind::Block(_) | EventKind::Edge { .. } => copying = None,
            EventKind::Handed { arguments, .. } => {
                let roots: Vec<ObjectId> = arguments.iter().flat_map(Value::leaves).filter_map(Leaf::object).collect();
                (!roots.contains(&object) && !run.glance_at(at, |run| run.cx.below(&roots).contains(&object)))
                    .then_some(())?
            }
            _ => {}
        }
    }
    let next_state = events[before.min(events.len())..].iter().find_map(|event| match &event.kind {
        EventKind::Call { state, .. } | EventKind::Handed { state, .. } => Some(state),
        _ => None,
    });
    (!next_state.unwrap_or(&run.end).is_exposed(object) && found.len() <= MAX_WRITES).then_some(found)
}

/// Those before a read, or later in the outermost loop around it.
pub fn up_to_read(run: &mut RunView, object: ObjectId, at: EventIndex) -> Option<Vec<ByteWrite>> {
    before(run, object, loops_around(run, at, object).first().map_or(at, |count| run.loops[count].end))
}

pub fn is_raw(run: &RunView, object: ObjectId) -> bool {
    let identity = run.cx.identity(object);
    let maker = run.operation_at(identity.site);
    // An array's `dim` is made by the same call, and before it.
    let is_dim =
        identity.site.ordinal == 0 && matches!(maker, Operation::AllocateArray(_) | Operation::AllocateWithDim);
    let is_new = run.own_objects.contains(&object.0) && !is_dim;
    let is_unset = maker.makes_unset_vector() || maker == Operation::Allocate { is_zeroed: false, may_fail: true };
    is_new && !identity.many && !identity.is_summary && is_unset
}

/// Where any of some writes may have happened, whatever the loops and the data did.
pub fn condition(run: &mut RunView, writes: &[ByteWrite]) -> Cond {
    writes.iter().fold(Cond::FALSE, |any, write| {
        let path = run.path(write.at);
        let path = run.on_arguments(path);
        run.cx.or(any, path)
    })
}

/// The loops that are open at a moment, and began after an object was made.
pub fn loops_around(run: &RunView, at: EventIndex, object: ObjectId) -> Vec<Term> {
    let is_around = |own: &SymbolicLoop| (own.start..own.end).contains(&at) && run.events[own.start].objects > object.0;
    let mut counts: Vec<Term> = run.loops.iter().filter(|entry| is_around(entry.1)).map(|entry| *entry.0).collect();
    counts.sort_unstable();
    counts
}
