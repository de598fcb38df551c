//! Counters that live in memory, such as the end of a container that each iteration of a loop appends to.
//!
//! The first pass over a loop suggests them, and each later one has to bear them out.

use super::Machine;
use super::widen::Marks;
use crate::domain::{Cell, Leaf, Object, ObjectId, Origin, State, Value};
use sextant_shape::Term;
use std::sync::Arc;

/// A cell that each iteration changes by the same amount.
pub(super) struct Stepper {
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

impl Stepper {
    fn put(&self, state: &mut State, value: Value) {
        let Some(old) = state.heap.get(self.holder) else { return };
        let mut object = Object::clone(old);
        let is_it = |cell: &&mut Cell| (cell.offset, cell.ty) == (self.first.offset, self.first.ty);
        object.cells.known.iter_mut().find(is_it).into_iter().for_each(|cell| cell.value = value.clone());
        state.heap.set(self.holder, Some(Arc::new(object)));
    }
}

impl Machine {
    /// The cells that the first iteration moves by an amount from before the loop.
    pub(super) fn find_steppers(&mut self, marks: Marks, head: &State, back: &State) -> Vec<Stepper> {
        let mut found = Vec::new();
        for holder in head.heap.differences(&back.heap) {
            let identity = self.identity(holder);
            let is_single = matches!(identity.origin, Origin::Stack | Origin::Heap { .. }) && !identity.many;
            for first in head.heap.get(holder).filter(|_| is_single).iter().flat_map(|object| &object.cells.known) {
                let (from, to) = match (&first.value, cell_in(back, holder, first).map(|cell| &cell.value)) {
                    (&Value::One(Leaf::Number(from)), Some(&Value::One(Leaf::Number(to)))) => (from, to),
                    (&Value::One(Leaf::Pointer(a, from)), Some(&Value::One(Leaf::Pointer(b, to)))) if a == b => {
                        (from, to)
                    }
                    _ => continue,
                };
                let terms = &mut self.algebra.terms;
                if from != to && !terms.is_real(from) && !terms.is_real(to) {
                    let step = terms.sub(to, from);
                    let is_invariant = terms.newest_symbol(step) <= marks.symbols;
                    found.extend(is_invariant.then(|| Stepper { holder, first: first.clone(), step }));
                }
            }
        }
        found
    }

    fn stepped(&mut self, stepper: &Stepper, count: Term) -> Value {
        let distance = self.algebra.terms.mul(stepper.step, count);
        self.advanced(&stepper.first.value, distance)
    }

    /// Sets the counters to what they are after some iterations.
    pub(super) fn advance_steppers(&mut self, steppers: &[Stepper], count: Term) {
        for stepper in steppers {
            let value = self.stepped(stepper, count);
            stepper.put(&mut self.state, value);
        }
    }

    /// Drops the counters that an iteration hasn't moved by their step.
    pub(super) fn confirm_steppers(&mut self, steppers: &mut Vec<Stepper>, count: Term, back: &State) {
        let next = self.algebra.terms.shift(count, 1);
        steppers.retain(|stepper| {
            let expected = self.stepped(stepper, next);
            cell_in(back, stepper.holder, &stepper.first).is_some_and(|cell| cell.value == expected)
        });
    }

    /// Hides the counters' moves from widening.
    pub(super) fn rewind_steppers(&self, steppers: &[Stepper], back: &mut State) {
        steppers.iter().for_each(|stepper| stepper.put(back, stepper.first.value.clone()));
    }

    /// Where a loop has run to its limit, these counters have closed forms too.
    pub(super) fn close_steppers(&mut self, steppers: &[Stepper], count: Term, trips: Term) {
        for stepper in steppers {
            if let Some(value) = cell_in(&self.state, stepper.holder, &stepper.first).map(|cell| cell.value.clone()) {
                let closed = self.with_count(&value, count, trips);
                stepper.put(&mut self.state, closed);
            }
        }
    }
}
