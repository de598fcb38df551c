//! How long each vector has to be for the accesses that are sure to happen.
//!
//! A need's guard is *sufficient* for its access, where a path's condition is only necessary for the path.

use crate::domain::{Leaf, ObjectId, Origin, Role, State, Value};
use crate::machine::{Machine, layout};
use sextant_ir::Ty;
use sextant_shape::{Cond, Form, Op, Range, Term, Type};
use std::sync::Arc;

/// Further needs on one path are dropped, which only says less.
const MAX_NEEDS: usize = 64;
const MAX_GUARD_TESTS: usize = 16;

/// `length >= least`
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Need {
    pub length: Term,
    pub least: Term,
}

/// A way for a loop to end after a known number of iterations.
#[derive(Clone, Copy)]
pub(crate) struct Ending {
    pub reached: Cond,
    /// How many iterations were completed, if that is positive.
    pub limit: Term,
    /// The same, but never negative.
    pub trips: Term,
}

pub(crate) const ELEMENT_BYTES: &[(&[Type], i64)] = &[
    (&[Type::Integer, Type::Logical], 4),
    (&[Type::Double, Type::Character, Type::List, Type::Expression], 8),
    (&[Type::Complex], 16),
    (&[Type::Raw], 1),
];

impl Machine {
    /// Notes a load or a store of one value.
    pub fn note_access(&mut self, id: ObjectId, offset: Option<Term>, ty: Ty) {
        if !self.with_contracts || !self.is_vector_data(id, offset) {
            return;
        }
        let is_first = self.constant_offset(offset) == Some(layout::DATA);
        self.note_form(id, if is_first { Form::Scalar } else { Form::Vector });
        self.note_raw_read(id, ty);
        self.note_extent_read(id, offset);
        if let Some(offset) = offset {
            let end = self.algebra.terms.shift(offset, ty.bytes().into());
            self.note_extent(id, end, Some(ty));
        }
    }

    /// Notes that so many bytes from a pointer on are read or written, if they are any.
    pub fn note_span(&mut self, pointer: &Value, bytes: &Value) {
        if !self.with_contracts {
            return;
        }
        let any = self.within(bytes, Range::at_least(1));
        self.under(any, |machine| machine.note_whole_span(pointer, bytes));
    }

    pub fn note_whole_span(&mut self, pointer: &Value, bytes: &Value) {
        let spanned = |machine: &mut Machine, id, offset: Option<Term>| {
            machine.map_numbers(bytes, |machine, bytes| {
                machine.observe_span(id, offset, bytes);
                if let Some(offset) = offset.filter(|_| machine.is_vector_data(id, offset)) {
                    let end = machine.algebra.terms.add(offset, bytes);
                    machine.note_form(id, Form::Vector);
                    machine.note_extent(id, end, None);
                }
                Value::Nothing
            })
        };
        self.through(pointer, spanned);
    }

    fn is_vector_data(&self, id: ObjectId, offset: Option<Term>) -> bool {
        let in_header = self.constant_offset(offset).is_some_and(|offset| offset < layout::DATA);
        !in_header && matches!(self.identity(id).origin, Origin::Made | Origin::Foreign(_, Role::Object))
    }

    fn note_extent(&mut self, id: ObjectId, end: Term, access: Option<Ty>) {
        if !self.is_countable(end) || self.identity(id).many {
            return;
        }
        let by_type = ELEMENT_BYTES.iter().find(|entry| {
            let fits = self.object_has_type(id, entry.0);
            self.certain(fits)
        });
        // Where nothing has checked the type, the code takes it to be the one that it reads.
        let by_access = access.filter(|ty| matches!(ty, Ty::Int(32) | Ty::Float(8))).map(|ty| ty.bytes().into());
        let is_complex = self.object_has_type(id, &[Type::Complex]);
        let Some(bytes) =
            by_type.map(|entry| entry.1).or(by_access.filter(|&bytes| bytes == 4 || !self.possible(is_complex)))
        else {
            return;
        };
        let Some(least) = self.index_at(end, bytes) else { return };
        let length = self.object(id).length.clone();
        for (guard, length) in if length.is_loose() { Default::default() } else { self.cases(&length) } {
            if let Leaf::Number(length) = length
                && self.is_countable(length)
            {
                let guard = self.under(guard, |machine| machine.case_guard());
                self.add_need(Need { length, least }, guard);
            }
        }
    }

    /// Whether a term is over the parameters and the iteration counts of the loops that are open.
    fn is_countable(&self, term: Term) -> bool {
        let terms = &self.algebra.terms;
        let is_unknown =
            |atom: Term| matches!(terms.op(atom), Some(Op::Symbol(..))) && !self.open_counts.contains(&atom);
        terms.newest_symbol(term) == 0
            || (terms.newest_symbol(term) <= self.newest_count() && !terms.mentions(term, is_unknown))
    }

    fn newest_count(&self) -> u32 {
        self.open_counts.last().map_or(0, |&count| self.algebra.terms.newest_symbol(count))
    }

    fn is_useful(&mut self, guard: Cond) -> bool {
        let conds = &mut self.algebra.conds;
        guard != Cond::FALSE
            && !conds.is_larger_than(guard, MAX_GUARD_TESTS)
            && self.algebra.conds.newest_symbol(guard) <= self.newest_count()
    }

    fn add_need(&mut self, need: Need, guard: Cond) {
        if self.state.needs.iter().any(|entry| *entry == (need, guard) || *entry == (need, Cond::TRUE)) {
            return;
        }
        let is_met = self.algebra.differ_by(need.length, need.least, Range::at_least(0));
        let unmet = self.algebra.conds.without(guard, is_met);
        if !self.algebra.conds.intersects(self.state.path, unmet) {
            return;
        }
        let mut needs = Vec::clone(&self.state.needs);
        let mut guard = guard;
        for (other, other_guard) in needs.iter_mut().filter(|entry| entry.0.length == need.length) {
            let gap = self.algebra.terms.sub(other.least, need.least);
            match self.algebra.terms.constant(gap) {
                Some(0..) if self.algebra.conds.implies(guard, *other_guard) => return,
                Some(0) => guard = self.algebra.conds.or(guard, std::mem::replace(other_guard, Cond::FALSE)),
                Some(..0) if self.algebra.conds.implies(*other_guard, guard) => *other_guard = Cond::FALSE,
                _ => {}
            }
        }
        needs.retain(|entry| entry.1 != Cond::FALSE);
        if needs.len() < MAX_NEEDS && self.is_useful(guard) {
            needs.push((need, guard));
            self.state.needs = Arc::new(needs);
        }
    }

    /// The needs where two paths meet. `first` gives what tells them apart.
    pub fn merged_needs(
        &mut self,
        a: &State,
        b: &State,
        mut first: impl FnMut(&mut Machine) -> Cond,
    ) -> Arc<Vec<(Need, Cond)>> {
        if Arc::ptr_eq(&a.needs, &b.needs) {
            return a.needs.clone();
        }
        let guard_in = |state: &State, need: Need| {
            state.needs.iter().find(|entry| entry.0 == need).map_or(Cond::FALSE, |entry| entry.1)
        };
        let only_second = b.needs.iter().filter(|entry| guard_in(a, entry.0) == Cond::FALSE);
        let mut merged = Vec::new();
        for &(need, _) in a.needs.iter().chain(only_second) {
            let [left, right] = [a, b].map(|state| guard_in(state, need));
            let mut guard = left;
            if left != right {
                let (first, both) = (first(self), self.and(left, right));
                let (on_first, on_second) = (self.and(first, left), self.algebra.conds.without(right, first));
                let (either, paths) = (self.or(on_first, on_second), self.or(a.path, b.path));
                guard = self.for_all_after(either, self.newest_count(), paths);
                guard = if self.is_useful(guard) { guard } else { both };
            }
            merged.extend((guard != Cond::FALSE).then_some((need, guard)));
        }
        Arc::new(merged)
    }

    /// What holds on the current paths whatever the symbols after a mark are.
    fn for_all_after(&mut self, cond: Cond, mark: u32, path: Cond) -> Cond {
        let failing = self.algebra.conds.without(path, cond);
        let failing = self.algebra.conds.without_symbols_after(failing, mark);
        let holding = self.not(failing);
        self.algebra.conds.restrict(holding, path)
    }

    fn at_iteration(&mut self, (need, guard): (Need, Cond), count: Term, iteration: Term) -> (Need, Cond) {
        let replace = |atom: Term| (atom == count).then_some(iteration);
        let [length, least] = [need.length, need.least].map(|term| self.algebra.terms.substitute(term, &replace));
        let is_invariant = self.algebra.conds.newest_symbol(guard) < self.algebra.terms.newest_symbol(count);
        (Need { length, least }, if is_invariant { guard } else { self.algebra.substitute(guard, &replace) })
    }

    /// The needs of every completed iteration, as those of the first and the last.
    fn needs_of_iterations(&mut self, head: &State, back: &State, count: Term, ending: Ending) -> Vec<(Need, Cond)> {
        let (last, ran) =
            (self.algebra.terms.shift(ending.limit, -1), self.algebra.within(ending.limit, Range::at_least(1)));
        let mut found = Vec::new();
        for &(need, guard) in back.needs.iter().filter(|entry| !head.needs.contains(entry)) {
            let entry = (need, self.for_all_after(guard, self.algebra.terms.newest_symbol(count), back.path));
            let next = self.algebra.terms.shift(count, 1);
            let (later, _) = self.at_iteration((need, Cond::TRUE), count, next);
            let growth = self.algebra.terms.sub(later.least, need.least);
            let is_steady = later.length == need.length;
            let [rises, falls] = [Range::at_least(0), Range::at_most(0)]
                .map(|range| is_steady && self.algebra.proves(back.path, growth, range));
            let iterations = [
                (!rises).then_some(self.zero),
                (rises || !falls).then_some(last),
                self.any_index(need, count, ending, later),
            ];
            for iteration in iterations.into_iter().flatten() {
                let (need, guard) = self.at_iteration(entry, count, iteration);
                found.push((need, self.and(guard, ran)));
            }
            // Code that looks one element ahead skips the last iteration.
            let at_last = self.at_iteration(entry, count, last).1;
            if !falls && !self.algebra.conds.intersects(at_last, ran) {
                let (before, ran_twice) =
                    (self.algebra.terms.shift(last, -1), self.algebra.within(ending.limit, Range::at_least(2)));
                let (need, guard) = self.at_iteration(entry, count, before);
                found.push((need, self.and(guard, ran_twice)));
            }
        }
        found
    }

    /// The index that stands for all, if a loop over a whole list needs the same of each element.
    fn any_index(&mut self, need: Need, count: Term, ending: Ending, later: Need) -> Option<Term> {
        let terms = &mut self.algebra.terms;
        let element = (terms.op(need.length) == Some(Op::Length) && later.least == need.least)
            .then(|| terms.child(need.length, 0))?;
        let list = (terms.op(element) == Some(Op::Element) && terms.child(element, 1) == count)
            .then(|| terms.child(element, 0))?;
        (terms.apply(Op::Length, &[list]) == ending.limit).then(|| terms.apply(Op::AnyIndex, &[]))
    }

    /// At a loop's exit, replaces the needs that speak of an iteration with those of the whole loop.
    pub fn close_needs(&mut self, head: &State, back: &State, count: Term, ending: Option<Ending>) {
        let (mark, path) = (self.algebra.terms.newest_symbol(count) - 1, self.state.path);
        let current = std::mem::replace(&mut self.state.needs, head.needs.clone());
        let reached = ending.map_or(Cond::FALSE, |ending| self.for_all_after(ending.reached, mark, path));
        // A loop that is sure to run to its end only where no iteration can finish promises nothing.
        let finishes = self.algebra.conds.without_symbols_after(back.path, mark);
        let completing = ending.filter(|_| self.algebra.conds.intersects(finishes, reached));
        let completed = completing.map(|ending| self.needs_of_iterations(head, back, count, ending));
        for &(need, guard) in current.iter().filter(|entry| !head.needs.contains(entry)) {
            let guard = self.for_all_after(guard, mark + 1, path);
            let moves = [need.length, need.least].iter().any(|&term| self.algebra.terms.newest_symbol(term) > mark);
            if let Some(ending) = ending.filter(|_| moves || self.algebra.conds.newest_symbol(guard) > mark) {
                let (need, guard) = self.at_iteration((need, guard), count, ending.trips);
                let guard = self.and(guard, reached);
                self.add_need(need, guard);
            } else if !moves {
                let guard = self.for_all_after(guard, mark, path);
                self.add_need(need, guard);
            }
        }
        for (need, guard) in completed.unwrap_or_default() {
            let guard = self.and(guard, reached);
            let guard = self.algebra.conds.restrict(guard, path);
            self.add_need(need, guard);
        }
    }
}
