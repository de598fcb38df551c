//! What is written to new vectors, blocks and variables.
//!
//! A write's condition is necessary for it, so where none holds, nothing has been written.

use crate::faults::judge::{EventIndex, Judge};
use sextant_library::{Cell, Facets, Operation};
use sextant_shape::{Cond, Term};
use sextant_state::{Access, EventKind, Leaf, ObjectId, Value, Width};

const MAX_WRITES: usize = 400;

#[derive(Clone, Copy)]
pub(super) struct Write {
    pub at: EventIndex,
    /// `None` if it isn't known.
    pub offset: Option<Term>,
    pub bytes: Term,
}

impl Judge<'_> {
    /// All that may write to an object before a moment; `None` if code out of view may.
    pub fn writes(&mut self, object: ObjectId, before: EventIndex) -> Option<Vec<Write>> {
        let (events, code, mut found) = (self.events.clone(), self.code.clone(), Vec::new());
        let born = events.partition_point(|event| event.objects <= object.0);
        let mut copying = None;
        for (at, event) in events.iter().enumerate().take(before).skip(born) {
            match &event.kind {
                EventKind::Access(Access { object: target, offset, width: Width::One(ty), writes: true, .. })
                    if *target == object && copying != Some(event.site) =>
                {
                    found.push(Write { at, offset: *offset, bytes: self.cx.algebra.terms.int(ty.bytes().into()) })
                }
                EventKind::Call { function, arguments, .. } => {
                    let (about, Some(model)) = (&code.program[*function], code.model(*function)) else { continue };
                    let is_target = |value: &Value| value.leaves().any(|leaf| leaf.object() == Some(object));
                    if !(0..arguments.len()).any(|index| {
                        is_target(&arguments[index]) && model.changes(about, index).overlaps(Facets::CONTENTS)
                    }) || matches!(model.operation, Operation::SetElement(cell) if !matches!(cell, Cell::Byte | Cell::Complex))
                    {
                        continue;
                    }
                    let is_copy = matches!(model.operation, Operation::CopyMemory | Operation::FillMemory);
                    let [Value::One(Leaf::Pointer(_, offset)), _, Value::One(Leaf::Number(bytes)), ..] = arguments[..]
                    else {
                        return None;
                    };
                    found.push(is_copy.then_some(Write { at, offset: Some(offset), bytes })?);
                    copying = Some(event.site);
                }
                EventKind::Block(_) | EventKind::Edge { .. } => copying = None,
                EventKind::Handed { arguments, state } => {
                    let roots: Vec<ObjectId> =
                        arguments.iter().flat_map(Value::leaves).filter_map(Leaf::object).collect();
                    let outer = std::mem::replace(&mut self.cx.state, state.clone());
                    let is_reached = roots.contains(&object) || self.cx.below(&roots).contains(&object);
                    self.cx.state = outer;
                    (!is_reached).then_some(())?
                }
                _ => {}
            }
        }
        let next_state = events[before.min(events.len())..].iter().find_map(|event| match &event.kind {
            EventKind::Call { state, .. } | EventKind::Handed { state, .. } => Some(state),
            _ => None,
        });
        (!next_state.unwrap_or(&self.end).is_exposed(object) && found.len() <= MAX_WRITES).then_some(found)
    }

    pub fn is_raw(&self, object: ObjectId) -> bool {
        let identity = self.cx.identity(object);
        let maker = self.operation_at(identity.site);
        // An array's `dim` is made by the same call, and before it.
        let is_dim =
            identity.site.ordinal == 0 && matches!(maker, Operation::AllocateArray(_) | Operation::AllocateWithDim);
        let is_new = self.own_objects.contains(&object.0) && !is_dim;
        let is_unset = maker.makes_unset_vector() || maker == Operation::Allocate { is_zeroed: false, may_fail: true };
        is_new && !identity.many && !identity.is_summary && is_unset
    }

    /// Where any of some writes may have happened, whatever the loops and the data did.
    pub fn where_written(&mut self, writes: &[Write]) -> Cond {
        writes.iter().fold(Cond::FALSE, |any, write| {
            let path = self.path(write.at);
            let path = self.cx.algebra.conds.without_symbols_after(path, 0);
            self.cx.or(any, path)
        })
    }

    /// The loops that are open at a moment, and began after an object was made.
    pub fn loops_around(&self, at: EventIndex, object: ObjectId) -> Vec<Term> {
        let around = self
            .cycles
            .iter()
            .filter(|(_, cycle)| (cycle.start..cycle.end).contains(&at) && self.events[cycle.start].objects > object.0);
        let mut counts: Vec<Term> = around.map(|entry| *entry.0).collect();
        counts.sort_unstable();
        counts
    }
}
