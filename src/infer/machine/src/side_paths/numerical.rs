//! Following the numerical code that the run skipped, where it works on vectors that the routine made itself.

use crate::Machine;
use sextant_context::prelude::*;
use sextant_ir::Op;
use sextant_state::{Event, EventKind};

/// What all such calls of one routine may spend.
const STEPS: usize = 4_000;
/// A longer body would hardly be finished.
const MAX_BODY: usize = 250;

pub(crate) fn with_numerical_code(machine: &mut Machine, events: Vec<Event>) -> Vec<Event> {
    let (limit, mut all) = (machine.cx.steps() + STEPS, Vec::<Event>::with_capacity(events.len()));
    for event in events {
        let is_skipped = matches!(event.kind, EventKind::Handed { .. }) && machine.cx.steps() < limit;
        let call = all.last().filter(|call| is_skipped && call.site == event.site);
        match call.and_then(|call| follow(machine, call)) {
            // They count as made when the call began, so that objects are still found by their age.
            Some(inner) => all.extend(inner.into_iter().map(|inner| Event { objects: event.objects, ..inner })),
            None => all.push(event),
        }
    }
    all
}

fn follow(machine: &mut Machine, call: &Event) -> Option<Vec<Event>> {
    let (EventKind::Call { function, arguments, state }, code) = (&call.kind, machine.cx.code.clone()) else {
        return None;
    };
    let is_short = code.body(*function).is_some_and(|body| body.insts.len() <= MAX_BODY);
    let inst = &code.body(call.site.function)?[call.site.inst?];
    let is_own = |leaf: Leaf| matches!(leaf, Leaf::Pointer(id, _) if matches!(machine.cx.origin(id), Origin::Made | Origin::Heap { .. }));
    // C++ passes a container, which holds its block or its vector.
    let is_container = |id: ObjectId| {
        let is_data = |held| matches!(machine.cx.origin(held), Origin::Made | Origin::Heap { .. });
        let object = state.heap.get(id).filter(|_| machine.cx.origin(id) == Origin::Stack);
        code.program[*function].is_mangled() && object.is_some_and(|object| object.children().into_iter().any(is_data))
    };
    let has_own =
        arguments.iter().flat_map(Value::leaves).any(|leaf| is_own(leaf) || leaf.object().is_some_and(is_container));
    if !is_short || !code.is_numerical(*function) || !has_own || !matches!(inst.op, Op::Call { .. }) {
        return None;
    }
    (machine.cx.state, machine.cx.site) = (state.clone(), call.site);
    machine.budget.allow(machine.cx, STEPS);
    let mut events =
        machine.side_path(|machine| _ = machine.call(&Value::One(Leaf::Function(*function)), arguments, inst.ty));
    events.remove(0);
    Some(events)
}
