//! Which arguments a routine changes in place, and which it may.
//!
//! The interpreter can lose track of a part of an argument, which is then an outsider to it. So for a write to an
//! outsider, the routine's summary, which never does, says which arguments may be the one.

use crate::domain::{Facets, Leaf, ObjectId, Origin, Role, Sharing, Value};
use crate::machine::Machine;
use crate::objects::BY_REFERENCE;
use sextant_ir::{FunctionId, Ty};
use sextant_shape::{Cause, Cond, Op, Term, Type};
use sextant_slice::{Hop, Summary};

/// The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    Seen,
    Possible,
    /// It happens to what a copy holds, which is the argument's own unless that is an atomic vector.
    IfHolder,
    /// It happens to a duplicate, which is the argument itself if that is an environment or the like.
    IfReference,
}

#[derive(Clone, Copy)]
struct Noted {
    /// Of an argument, or of a part of one.
    path: Term,
    change: Change,
    facets: Facets,
}

#[derive(Clone, Default)]
pub(crate) struct Changes {
    noted: Vec<Noted>,
    /// The paths that code out of view has been able to reach so far.
    escaped: Vec<Term>,
    /// So has an outsider.
    has_outsider_escaped: bool,
    /// What was changed in objects that the interpreter lost track of.
    in_lost: Facets,
    /// And in those from R code or from an earlier call, which may be any argument.
    in_any: Facets,
    /// Where nothing refers to an object, so that no one sees a change to it.
    unreferenced: Vec<(ObjectId, Cond)>,
}

impl Changes {
    fn note(&mut self, path: Term, change: Change, facets: Facets) {
        match self.noted.iter_mut().find(|noted| (noted.path, noted.change) == (path, change)) {
            Some(noted) => noted.facets = noted.facets | facets,
            None => self.noted.push(Noted { path, change, facets }),
        }
    }
}

/// The types of the objects in which, or inside which, a change can show.
fn affected_types(Noted { change, facets, .. }: Noted) -> Vec<Type> {
    let has_part = |ty: &Type| match ty {
        _ if change == Change::IfReference => BY_REFERENCE.contains(ty),
        Type::Null => false,
        _ if change == Change::IfHolder => !Type::ATOMIC.contains(ty),
        _ if facets.without(Facets::CONTENTS) != Facets::NONE => true,
        Type::Logical | Type::Integer | Type::Raw => facets.overlaps(Facets::INTEGERS),
        Type::Double | Type::Complex => facets.overlaps(Facets::FLOATS),
        _ => true,
    };
    Type::ALL.iter().copied().filter(has_part).collect()
}

impl Machine {
    /// The argument, or the part of one, that a path lies in; `None` for an outsider's.
    fn enclosing_argument(&mut self, mut path: Term) -> Option<Term> {
        loop {
            if let Some(general) = self.general_path(path) {
                return Some(general);
            }
            let terms = &self.algebra.terms;
            let is_step = matches!(terms.op(path)?, Op::Element | Op::Named | Op::Attribute | Op::Cell(_));
            path = (is_step && terms.arity(path) > 0).then(|| terms.child(path, 0))?;
        }
    }

    fn notes_changes(&self) -> bool {
        self.with_contracts && !self.algebra.conds.has_overflowed()
    }

    /// Notes a change to whatever a value points at.
    pub fn note_changes(&mut self, value: &Value, change: Change, facets: Facets) {
        let may_be_given =
            |id| matches!(self.identity(id).origin, Origin::Foreign(..)) || self.identity(id).original.is_some();
        if self.notes_changes() && facets != Facets::NONE && value.leaves().filter_map(Leaf::object).any(may_be_given) {
            for (guard, leaf) in self.cases(value) {
                let Some(id) = leaf.object() else { continue };
                // Only a vector has data, and its duplicate is another object.
                if leaf == Leaf::Pointer(id, self.zero) || self.identity(id).original.is_none() {
                    self.under(guard, |machine| machine.note_change(id, change, facets));
                }
            }
        }
    }

    pub fn note_change(&mut self, id: ObjectId, change: Change, facets: Facets) {
        if !self.notes_changes() || facets == Facets::NONE {
            return;
        }
        if let Some(original) = self.identity(id).original.filter(|&original| original != id) {
            return self.note_change(original, Change::IfReference, facets.without(Facets::NUMBERS));
        }
        let Origin::Foreign(path, Role::Object | Role::Raw) = self.identity(id).origin else { return };
        match self.enclosing_argument(path) {
            _ if self.is_unreferenced(id) => {}
            Some(argument) => self.notes.changes.note(argument, change, facets),
            // The cells of a `.External` call's own list are no argument, but lead to all.
            None if self.algebra.terms.newest_symbol(path) == 0 => {
                self.note_stray_change(facets, change == Change::Possible)
            }
            None => {
                let why = self.why_unstated(path);
                let is_kept = matches!(self.reason(why).cause, Cause::State | Cause::RCode);
                let may_be_data = self.is_r_object(id) || self.code.keeps_vector_data();
                self.note_stray_change(facets, is_kept && may_be_data && change != Change::IfReference);
                self.notes.changes.in_lost = self.notes.changes.in_lost | facets;
            }
        }
    }

    /// Notes that what an object holds may change, and so what it has from an argument.
    pub fn note_change_inside(&mut self, id: ObjectId, facets: Facets, is_handed: bool) {
        let is_copy = matches!(self.identity(id).origin, Origin::Made | Origin::Cons) && facets != Facets::NONE;
        let Some(object) = self.state.heap.get(id).filter(|_| is_copy && self.notes_changes()).cloned() else { return };
        for leaf in object.cells.values().chain([&object.other_attributes]).flat_map(Value::leaves) {
            if let Leaf::Entry(source, sharing) = leaf
                && let Some(argument) = self.enclosing_argument(source)
            {
                let change = if is_handed && sharing == Sharing::Shared { Change::Possible } else { Change::IfHolder };
                self.notes.changes.note(argument, change, facets | Facets::ATTRIBUTES);
            }
        }
    }

    /// Notes that code may change all that has escaped, or with `reaches_any`, any argument.
    pub fn note_stray_change(&mut self, facets: Facets, reaches_any: bool) {
        if !self.notes_changes() || facets.without(self.notes.changes.in_any) == Facets::NONE {
            return;
        }
        let changes = &mut self.notes.changes;
        for (all, applies) in [(&mut changes.in_any, reaches_any), (&mut changes.in_lost, changes.has_outsider_escaped)]
        {
            *all = if applies { *all | facets } else { *all };
        }
        changes.escaped.clone().into_iter().for_each(|path| changes.note(path, Change::Possible, facets));
        self.state.exposed.clone().iter().for_each(|&id| self.note_change_inside(id, facets, false));
    }

    /// Notes what a call that isn't evaluated is seen to write, and what it may through pointers that it wasn't given.
    pub fn note_skipped_changes(&mut self, function: FunctionId, summary: &Summary, arguments: &[Value]) {
        if !self.notes_changes() {
            return;
        }
        let code = self.code.clone();
        for route in code.written_routes(function) {
            let written = arguments.get(route.param).map_or(Value::Nothing, |start| self.along(start, &route.hops));
            self.note_changes(&written, Change::Seen, Facets::ALL);
            self.observe_skipped_write(&written);
        }
        if summary.wild != Facets::NONE {
            self.note_stray_change(summary.wild, summary.uses_objects || code.keeps_vector_data());
        }
    }

    /// What some hops lead to from a pointer, or the R object that it is a part of.
    fn along(&mut self, start: &Value, hops: &[Hop]) -> Value {
        let [Hop::Field(field), rest @ ..] = hops else {
            return if hops.iter().all(|&hop| hop == Hop::Part) { start.clone() } else { Value::Nothing };
        };
        self.map(start, |machine, leaf| {
            let Leaf::Pointer(id, offset) = leaf else { return Value::Nothing };
            let is_memory = matches!(machine.identity(id).origin, Origin::Stack | Origin::Heap { .. });
            let at = machine.constant_offset(Some(offset)).filter(|_| is_memory).map(|at| at.saturating_add(*field));
            let object = machine.object(id);
            let cell = object.cells.known.iter().find(|cell| Some(cell.offset) == at);
            cell.map_or(Value::Nothing, |cell| machine.along(&cell.value, rest))
        })
    }

    /// The rules are told of such a write to an argument's data.
    fn observe_skipped_write(&mut self, written: &Value) {
        for (guard, leaf) in self.cases(written) {
            let is_data = |id: &ObjectId| leaf != Leaf::Pointer(*id, self.zero);
            let is_given = |id: &ObjectId| matches!(self.identity(*id).origin, Origin::Foreign(_, Role::Object));
            if let Some(id) = leaf.object().filter(is_data).filter(is_given) {
                self.under(guard, |machine| machine.observe_store(id, None, Ty::Int(8)));
            }
        }
    }

    pub fn note_escape(&mut self, id: ObjectId) {
        if let Origin::Foreign(path, Role::Object) = self.identity(id).origin
            && self.notes_changes()
        {
            match self.enclosing_argument(path) {
                Some(argument) if self.notes.changes.escaped.contains(&argument) => {}
                Some(argument) => self.notes.changes.escaped.push(argument),
                None => self.notes.changes.has_outsider_escaped = true,
            }
        }
    }

    /// Notes that nothing refers to an object where a number is 0.
    pub fn note_reference_count(&mut self, object: &Value, count: Term) {
        if self.notes_changes() {
            let is_zero = self.algebra.is(count, 0);
            for (guard, leaf) in self.cases(object) {
                let holds = self.and(guard, is_zero);
                self.notes.changes.unreferenced.extend(leaf.object().map(|id| (id, holds)));
            }
        }
    }

    fn is_unreferenced(&mut self, id: ObjectId) -> bool {
        let tests: Vec<Cond> = self.notes.changes.unreferenced.iter().filter(|it| it.0 == id).map(|it| it.1).collect();
        !self.identity(id).many && tests.into_iter().any(|holds| self.certain(holds))
    }

    /// Once the routine has returned: the paths in which a write is seen, and the others that may change.
    pub fn changed_arguments(&mut self, summary: &Summary, count: usize, is_one_list: bool) -> [Vec<Term>; 2] {
        let mut changes = std::mem::take(&mut self.notes.changes);
        for position in 0..count {
            let reaches = summary.params.iter().enumerate().filter(|param| is_one_list || param.0 == position);
            let written =
                reaches.fold(
                    Facets::NONE,
                    |all, (_, reach)| {
                        if reach.kept { Facets::ALL } else { all | reach.direct | reach.deep }
                    },
                );
            let facets = changes.in_any | if written == Facets::NONE { written } else { changes.in_lost };
            if facets != Facets::NONE {
                // It may be an attribute that is changed.
                let path = self.algebra.terms.apply(Op::Param(position as u32), &[]);
                changes.note(path, Change::Possible, facets | Facets::ATTRIBUTES);
            }
        }
        changes.noted.retain(|&noted| {
            let is_affected = self.algebra.has_type(noted.path, &affected_types(noted));
            noted.change == Change::Seen || self.possible(is_affected) || self.algebra.conds.take_overflow()
        });
        // Listing an object covers all that is inside it.
        let covers = |outer: &Noted, inner: &Noted| match outer.path == inner.path {
            true => outer.change < inner.change,
            false => {
                self.is_within(inner.path, outer.path) && (inner.change != Change::Seen || outer.change == Change::Seen)
            }
        };
        let listed = changes.noted.iter().filter(|inner| !changes.noted.iter().any(|outer| covers(outer, inner)));
        let (seen, possible): (Vec<&Noted>, _) = listed.partition(|noted| noted.change == Change::Seen);
        [seen, possible].map(|noted| noted.iter().map(|noted| noted.path).collect())
    }
}
