//! Following the numerical code that the run skipped, where it works on vectors that the routine made itself.
//!
//! That tells nothing of types or requirements, so it is done afterwards, on a budget of its own.

use super::trace::{Event, Step, Trace};
use crate::domain::{Leaf, Origin, Value};
use crate::machine::Machine;
use sextant_ir::Op;

/// What all such calls of one routine may spend.
const STEPS: usize = 4_000;
/// A longer body would hardly be finished.
const MAX_BODY: usize = 250;

pub(super) fn with_numerical_code(machine: &mut Machine, events: Vec<Event>) -> Vec<Event> {
    let (limit, mut all) = (machine.steps() + STEPS, Vec::<Event>::with_capacity(events.len()));
    for event in events {
        let is_skipped = matches!(event.step, Step::Handed { .. }) && machine.steps() < limit;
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
    let (Step::Call { function, arguments, state }, code) = (&call.step, machine.code.clone()) else { return None };
    let is_short = code.body(*function).is_some_and(|body| body.insts.len() <= MAX_BODY);
    let inst = &code.body(call.site.function)?[call.site.inst?];
    let is_own = |leaf: Leaf| matches!(leaf, Leaf::Pointer(id, _) if matches!(machine.identity(id).origin, Origin::Made | Origin::Heap { .. }));
    let has_own = arguments.iter().flat_map(Value::leaves).any(is_own);
    if !is_short || !code.is_numerical(*function) || !has_own || !matches!(inst.op, Op::Call { .. }) {
        return None;
    }
    (machine.state, machine.site) = (state.clone(), call.site);
    machine.notes.trace = Some(Trace { events: Vec::new(), is_second_look: true });
    machine.allow_steps(STEPS);
    machine.call(&Value::One(Leaf::Function(*function)), arguments, inst.ty);
    let mut events = machine.notes.trace.take()?.events;
    events.remove(0);
    Some(events)
}
