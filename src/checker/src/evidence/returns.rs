//! What a routine returns, and by which way.

use super::{EventIndex, RunView, values};
use sextant_ir::InstId;
use sextant_ir::{Op as Instruction, Operand, Place, Terminator};
use sextant_shape::{Cond, Type};
use sextant_state::{Event, EventKind, ObjectId, Origin, Site, Value};

/// How many of the objects in a result are looked at.
const MAX_PARTS: usize = 60;

/// An object that the routine makes, and returns by itself or inside another.
#[derive(Clone, Copy)]
pub struct Returned {
    pub object: ObjectId,
    pub case: Cond,
    pub is_inside: bool,
}

pub fn each_part(run: &mut RunView, result: &Value, mut offer: impl FnMut(&mut RunView, Returned)) {
    let mut parts = values::objects(run, result);
    let (whole, mut next) = (parts.len(), 0);
    while let Some(&(case, id)) = parts.get(next).filter(|_| next < MAX_PARTS) {
        next += 1;
        run.look_at(run.last());
        let identity = run.cx.identity(id);
        let is_own = identity.origin == Origin::Made && !identity.many && !identity.is_summary;
        // What an external pointer protects is room for later calls.
        if !is_own || values::fixed_type(run, id) == Some(Type::ExternalPtr) {
            continue;
        }
        let object = run.cx.object(id);
        let held =
            object.cells.known.iter().map(|cell| &cell.value).chain(object.attributes.iter().map(|entry| &entry.1));
        for (guard, part) in held.flat_map(|value| values::objects(run, value)).collect::<Vec<_>>() {
            let case = run.cx.and(case, guard);
            parts.extend(parts.iter().all(|known| known.1 != part).then_some((case, part)));
        }
        offer(run, Returned { object: id, case, is_inside: next > whole });
    }
}

/// The edge by which the routine's own body comes to return, where a condition holds.
pub fn way_out(run: &mut RunView, cond: Cond, is_wanted: impl Fn(Operand) -> bool) -> Option<EventIndex> {
    (0..run.last()).rev().find(|&at| {
        let Event { site, path, kind: EventKind::Edge { from, to, cond: own }, .. } = run.events[at] else {
            return false;
        };
        let Some(body) = run.code.body(site.function) else { return false };
        let is_returned =
            |site: Site| run.plan(site.function).zip(site.inst).is_some_and(|(plan, inst)| plan.is_returned(inst));
        let gives = |inst: InstId| match &body[inst].op {
            Instruction::Phi(incoming) => incoming.iter().any(|entry| entry.0 == from && is_wanted(entry.1)),
            _ => false,
        };
        let is_way = run.cx.calls.stack(site).skip(1).all(is_returned)
            && body[to].inst_ids().any(|inst| is_returned(Site { inst: Some(inst), ..site }) && gives(inst));
        is_way.then(|| run.cx.and(path, own)).is_some_and(|taken| run.cx.intersects(taken, cond))
    })
}

/// The `return` statement by which the user's function gives a case of the result.
pub fn statement(run: &mut RunView, case: Cond) -> Option<Place> {
    let (code, cond) = (run.code, run.cx.and(run.end.path, case));
    let function = code.program[run.entry.function].wraps.unwrap_or(run.entry.function);
    let body = code.body(function)?;
    let statement = (0..run.last()).rev().find_map(|at| {
        let EventKind::Block(block) = run.events[at].kind else { return None };
        let place = (run.events[at].site.function == function).then(|| body.return_in(block))??;
        run.cx.intersects(run.events[at].path, cond).then_some(place)
    });
    statement.or(body.blocks.iter().find(|block| matches!(block.terminator, Terminator::Return(_)))?.place)
}

/// Whether the null pointer on an edge is a variable's first value, and not that of a `return NULL`.
pub fn skips_assignment(run: &RunView, edge: EventIndex) -> bool {
    let (EventKind::Edge { to, .. }, Some(body)) = (&run.events[edge].kind, run.code.body(run.site(edge).function))
    else {
        return false;
    };
    body.variables.iter().any(|variable| {
        body[*to].insts.contains(&variable.value.0) && matches!(body[variable.value].op, Instruction::Phi(_))
    })
}
