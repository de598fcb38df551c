//! Counters that live in memory, such as the end of a container that each iteration of a loop appends to.
//!
//! The first pass over a loop suggests them, and each later one has to bear them out.

use crate::loops::exits;
use sextant_context::prelude::*;
use sextant_context::widen::Watermark;
use sextant_memory::numbers;
use sextant_state::Cell;
use std::sync::Arc;

/// A cell that each iteration changes by the same amount.
pub(crate) struct MemoryCounter {
    holder: ObjectId,
    /// As it is before the loop.
    first: Cell,
    step: Term,
}

fn cell_in<'a>(state: &'a State, holder: ObjectId, like: &Cell) -> Option<&'a Cell> {
    let cells = &state.heap.get(holder)?.cells;
    cells.known[cells.overlapping(like.offset, like.end())]
        .iter()
        .find(|cell| (cell.offset, cell.ty) == (like.offset, like.ty))
}

impl MemoryCounter {
    fn put(&self, state: &mut State, value: Value) {
        let Some(old) = state.heap.get(self.holder) else { return };
        let mut object = Object::clone(old);
        let is_it = |cell: &&mut Cell| (cell.offset, cell.ty) == (self.first.offset, self.first.ty);
        object.cells.known.iter_mut().find(is_it).into_iter().for_each(|cell| cell.value = value.clone());
        state.heap.set(self.holder, Some(Arc::new(object)));
    }
}

/// The cells that the first iteration moves by an amount from before the loop.
pub(crate) fn find(cx: &mut Context, marks: Watermark, head: &State, back: &State) -> Vec<MemoryCounter> {
    let mut found = Vec::new();
    for holder in head.heap.differences(&back.heap) {
        let identity = cx.identity(holder);
        let is_single = matches!(identity.origin, Origin::Stack | Origin::Heap { .. }) && !identity.many;
        for first in head.heap.get(holder).filter(|_| is_single).iter().flat_map(|object| &object.cells.known) {
            let (from, to) = match (&first.value, cell_in(back, holder, first).map(|cell| &cell.value)) {
                (&Value::One(Leaf::Number(from)), Some(&Value::One(Leaf::Number(to)))) => (from, to),
                (&Value::One(Leaf::Pointer(a, from)), Some(&Value::One(Leaf::Pointer(b, to)))) if a == b => (from, to),
                _ => continue,
            };
            let terms = &mut cx.algebra.terms;
            if from != to && !terms.is_real(from) && !terms.is_real(to) {
                let step = terms.sub(to, from);
                let is_invariant = terms.newest_symbol(step) <= marks.symbols;
                found.extend(is_invariant.then(|| MemoryCounter { holder, first: first.clone(), step }));
            }
        }
    }
    found
}

fn stepped(cx: &mut Context, counter: &MemoryCounter, count: Term) -> Value {
    let distance = cx.algebra.terms.mul(counter.step, count);
    numbers::advanced(cx, &counter.first.value, distance)
}

/// Sets the counters to what they are after some iterations.
pub(crate) fn advance(cx: &mut Context, counters: &[MemoryCounter], count: Term) {
    for counter in counters {
        let value = stepped(cx, counter, count);
        counter.put(&mut cx.state, value);
    }
}

/// Drops the counters that an iteration hasn't moved by their step.
pub(crate) fn confirm(cx: &mut Context, counters: &mut Vec<MemoryCounter>, count: Term, back: &State) {
    let next = cx.algebra.terms.shift(count, 1);
    counters.retain(|counter| {
        let expected = stepped(cx, counter, next);
        cell_in(back, counter.holder, &counter.first).is_some_and(|cell| cell.value == expected)
    });
}

/// Hides the counters' moves from widening.
pub(crate) fn rewind(counters: &[MemoryCounter], back: &mut State) {
    counters.iter().for_each(|counter| counter.put(back, counter.first.value.clone()));
}

/// Where a loop has run to its limit, these counters have closed forms too.
pub(crate) fn close(cx: &mut Context, counters: &[MemoryCounter], count: Term, trips: Term) {
    for counter in counters {
        if let Some(value) = cell_in(&cx.state, counter.holder, &counter.first).map(|cell| cell.value.clone()) {
            let closed = exits::with_count(cx, &value, count, trips);
            counter.put(&mut cx.state, closed);
        }
    }
}
