//! Lookup by name, recognised by what a loop does: it goes on only while `names(x)[[i]]` isn't some string.
//!
//! Where it stops at that string, `x[[i]]` is `x[["string"]]`. Where it runs out, `x[["string"]]` is `NULL`.

use super::names;
use crate::domain::{Cases, Constant, Leaf, ObjectId, Origin, Role, Value};
use crate::machine::{Machine, layout};
use sextant_shape::{Cond, Op, Range, Term, Type};

/// How many of a loop's first iterations may have been moved out of it.
const MAX_PEELED: i64 = 4;

#[derive(Clone)]
pub(crate) struct Lookup {
    list: Term,
    index: Term,
    name: Term,
    /// The name at `index` is the one wanted.
    found: Cond,
}

impl Machine {
    /// If a term that a loop's back edge tests makes it a lookup: what then holds at each of its exits.
    pub fn note_lookup(&mut self, tested: Term, count: Term, back: Cond) -> Option<Cond> {
        let (list, index, name) = self.name_test(tested)?;
        // An optimiser may have moved the first tests out of the loop.
        let skipped = self.algebra.terms.sub(index, count);
        let found = self.algebra.is(tested, 1);
        // The loop may search this list for some arguments only, and for others what it is converted to.
        let goes_past = self.and(back, found);
        let elsewhere = self.algebra.conds.without_symbols_after(goes_past, 0);
        let back = self.algebra.conds.without(back, elsewhere);
        if back == Cond::FALSE || !self.none_before(list, skipped, name, back) {
            return None;
        }
        let found_here = self.algebra.conds.without(found, elsewhere);
        self.lookups.push(Lookup { list, index, name, found: found_here });
        let algebra = &mut self.algebra;
        let (length, named) = (algebra.terms.apply(Op::Length, &[list]), algebra.terms.apply(Op::Named, &[list, name]));
        let [past_end, at_last] = [0, -1].map(|gap| algebra.differ_by(index, length, Range::at_least(gap)));
        let missed_last = algebra.conds.without(at_last, found);
        let (missed, is_null) = (algebra.conds.or(past_end, missed_last), algebra.has_type(named, &[Type::Null]));
        let excused = algebra.conds.or(is_null, elsewhere);
        let contradiction = algebra.conds.without(missed, excused);
        Some(algebra.conds.not(contradiction))
    }

    /// The list, the index and the name, if a term tests one of a list's names.
    fn name_test(&self, tested: Term) -> Option<(Term, Term, Term)> {
        let terms = &self.algebra.terms;
        let (string, name) =
            (terms.op(tested) == Some(Op::Spells)).then(|| (terms.child(tested, 0), terms.child(tested, 1)))?;
        let names = (terms.op(string) == Some(Op::Element)).then(|| terms.child(string, 0))?;
        let list = self.attribute_owner(names, *names::NAMES)?;
        // R's `[[` never finds the empty name.
        (terms.op(name) != Some(Op::Text("".into()))).then(|| (list, terms.child(string, 1), name))
    }

    fn names_of(&mut self, list: Term) -> Term {
        let text = self.algebra.terms.text(*names::NAMES);
        self.algebra.terms.apply(Op::Attribute, &[list, text])
    }

    /// Whether a list's first few names all differ from one, where `given` holds.
    fn none_before(&mut self, list: Term, count: Term, name: Term, given: Cond) -> bool {
        let (Some(count @ 0..=MAX_PEELED), names) = (self.algebra.terms.constant(count), self.names_of(list)) else {
            return false;
        };
        (0..count).all(|index| {
            let index = self.algebra.terms.int(index);
            let string = self.algebra.terms.apply(Op::Element, &[names, index]);
            let matches = self.algebra.fact(Op::Spells, &[string, name]);
            !self.algebra.conds.intersects(given, matches)
        })
    }

    /// The name that tests outside any loop have found first at a constant index.
    fn found_at_start(&mut self, list: Term, index: Term) -> Option<Term> {
        let (here, mut tests) = (self.here(), Vec::new());
        if self.lookups.iter().any(|lookup| lookup.list == list) {
            tests = self.algebra.conds.terms(here);
        }
        tests.into_iter().find_map(|tested| {
            let name = self.name_test(tested).filter(|test| (test.0, test.1) == (list, index))?.2;
            let found = self.algebra.is(tested, 1);
            (self.certain(found) && self.none_before(list, index, name, here)).then_some(name)
        })
    }

    /// The name that a lookup is known to have found at an index.
    fn found_name(&mut self, list: Term, index: Term) -> Option<Term> {
        if self.algebra.terms.constant(index).is_some() {
            return self.found_at_start(list, index);
        }
        // Optimised code counts in 64 bits, and cuts the index down once it has found it.
        let terms = &self.algebra.terms;
        let is_masked = matches!(terms.op(index), Some(Op::Rem | Op::Modulo))
            && terms.constant(terms.child(index, 1)) == Some(1 << 32);
        let index = if is_masked || terms.op(index) == Some(Op::Narrow) { terms.child(index, 0) } else { index };
        let lookup = self.lookups.iter().rev().find(|lookup| (lookup.list, lookup.index) == (list, index)).cloned()?;
        self.certain(lookup.found).then_some(lookup.name)
    }

    /// Whether an object is the copy of an element that a lookup for another name found, and so isn't at this offset.
    pub fn was_found_elsewhere(&mut self, copy: ObjectId, offset: Option<Term>) -> bool {
        let Some(&path) = self.found_copies.get(&copy) else { return false };
        let (list, name) = (self.algebra.terms.child(path, 0), self.algebra.terms.child(path, 1));
        let index = offset.and_then(|offset| self.index_at(offset, layout::POINTER));
        index.and_then(|index| self.found_name(list, index)).is_some_and(|found| found != name)
    }

    /// Notes that what a lookup has searched is used as an atomic vector, if it is.
    pub(super) fn note_atomic_search(&mut self, object: &Value, types: &[Type]) {
        if self.lookups.is_empty() || !types.iter().all(|ty| Type::ATOMIC.contains(ty)) {
            return;
        }
        for id in object.leaves().filter_map(Leaf::object) {
            if let Origin::Foreign(path, _) = self.identity(id).origin
                && self.lookups.iter().any(|lookup| lookup.list == path)
            {
                self.notes.searched_vectors.insert(path);
            }
        }
    }

    /// Drops what a condition says about the named elements of atomic vectors, where R's `[[` fails on a missing name.
    pub fn without_atomic_lookups(&mut self, cond: Cond) -> Cond {
        if self.notes.searched_vectors.is_empty() {
            return cond;
        }
        let (terms, vectors) = (&self.algebra.terms, &self.notes.searched_vectors);
        let is_lookup = |atom: Term| terms.op(atom) == Some(Op::Named) && vectors.contains(&terms.child(atom, 0));
        self.algebra.conds.without_terms(cond, |term| terms.mentions(term, is_lookup))
    }

    /// An element of a foreign list.
    pub(super) fn entry_element(&mut self, list: Term, index: Term) -> Value {
        match self.found_name(list, index) {
            Some(name) => self.foreign_reference(Op::Named, &[list, name], Role::Object),
            None => self.foreign_reference(Op::Element, &[list, index], Role::Object),
        }
    }

    /// Turns "`x[["a"]]` if it is found, else `NULL`" into just `x[["a"]]`.
    pub fn fold_missed_lookups(&mut self, cases: &mut Cases, path: Cond) {
        let origin = |leaf: Leaf| leaf.object().map(|id| self.identity(id).origin);
        let named = cases.iter().find_map(|case| match origin(case.1)? {
            Origin::Foreign(named, Role::Object) if self.algebra.terms.op(named) == Some(Op::Named) => {
                Some((case.1, named))
            }
            _ => None,
        });
        let Some((element, named)) = named else { return };
        let nulls: Vec<usize> =
            (0..cases.len()).filter(|&index| origin(cases[index].1) == Some(Origin::Constant(Constant::Nil))).collect();
        let list = self.algebra.terms.child(named, 0);
        let (names, algebra) = (self.names_of(list), &mut self.algebra);
        let length = algebra.terms.apply(Op::Length, &[list]);
        let reasons = [
            algebra.is(length, 0),
            algebra.has_type(names, &[Type::Null]),
            algebra.has_type(list, &[Type::Null]),
            algebra.has_type(named, &[Type::Null]),
        ];
        let absent = reasons.into_iter().fold(Cond::FALSE, |any, reason| algebra.conds.or(any, reason));
        for index in nulls {
            let occurs = algebra.conds.and(path, cases[index].0);
            if algebra.conds.implies(occurs, absent) {
                cases[index].1 = element;
            }
        }
    }
}
