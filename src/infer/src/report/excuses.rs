//! The tests that go in front of a requirement, so that R can evaluate it in every call.
//!
//! The code may read `x[[3]]` on some paths only, and C computes with `NA` where R doesn't.

use sextant_context::prelude::*;
use sextant_shape::{Printer, RCode};

const SUBSETTABLE: &[Type] = &[Type::List, Type::Expression, Type::Character, Type::Pairlist, Type::Language];
const SEARCHABLE: &[Type] = &[Type::List, Type::Expression, Type::Pairlist, Type::Null];

pub(super) struct Excuses {
    /// A call for which one of these holds is excused.
    pub tests: Vec<RCode>,
    /// What holds where none of them does. It speaks only of what can then be evaluated.
    pub care: Cond,
}

fn is_read(algebra: &Algebra, atom: Term) -> bool {
    match algebra.terms.op(atom) {
        Some(Op::Element) => algebra.terms.op(algebra.terms.child(atom, 1)) != Some(Op::AnyIndex),
        op => matches!(op, Some(Op::Named | Op::IntegerAt | Op::LogicalAt | Op::DoubleAt)),
    }
}

fn is_attribute(algebra: &Algebra, object: Term, name: Name) -> bool {
    let terms = &algebra.terms;
    terms.op(object) == Some(Op::Attribute) && terms.op(terms.child(object, 1)) == Some(Op::Text(name))
}

/// R sees to it that an object's names and its class are strings, or absent.
fn nature(algebra: &mut Algebra, object: Term) -> Cond {
    let holds_strings =
        [*attribute::NAMES, *attribute::CLASS].into_iter().any(|name| is_attribute(algebra, object, name));
    if holds_strings { algebra.has_type(object, &[Type::Null, Type::Character]) } else { Cond::TRUE }
}

/// What must hold for R to read an atom as C does, in the order in which it can be tested.
fn demands(algebra: &mut Algebra, atom: Term, known: Cond) -> Vec<Cond> {
    let (op, [object, index]) = (algebra.terms.op(atom), [0, 1].map(|child| algebra.terms.child(atom, child)));
    let types = match op {
        Some(Op::Named) => return vec![algebra.has_type(object, SEARCHABLE)],
        Some(Op::Element) => {
            let subsettable = algebra.has_type(object, SUBSETTABLE);
            match () {
                _ if algebra.conds.implies(known, subsettable) => SUBSETTABLE,
                _ if nature(algebra, object) != Cond::TRUE => &[Type::Character],
                _ => Type::LISTS,
            }
        }
        _ => Type::ATOMIC,
    };
    let is_number = match op {
        Some(Op::Element) => None,
        Some(Op::DoubleAt) => {
            let is_nan = algebra.terms.apply(Op::IsNaN, &[atom]);
            Some(algebra.is(is_nan, 0))
        }
        _ => Some(algebra.within(atom, Range::at_least(Algebra::NA + 1))),
    };
    // Only a number that was read can be known not to be `NA`.
    if is_number.is_some_and(|is_number| algebra.conds.implies(known, is_number)) {
        return Vec::new();
    }
    let length = algebra.terms.apply(Op::Length, &[object]);
    let inside = [algebra.within(index, Range::at_least(0)), algebra.differ_by(length, index, Range::at_least(1))];
    // A logical value is tested with `isTRUE` and its kin, which allow for `NA`.
    let is_number = is_number.filter(|_| op != Some(Op::LogicalAt));
    [algebra.has_type(object, types)].into_iter().chain(inside).chain(is_number).collect()
}

/// Whether an atom is one of an object's names, and the object is known to have that many.
fn has_name(algebra: &mut Algebra, atom: Term, known: Cond) -> bool {
    let [strings, index] = [0, 1].map(|child| algebra.terms.child(atom, child));
    let Some(index) = algebra.terms.constant(index).filter(|_| is_attribute(algebra, strings, *attribute::NAMES))
    else {
        return false;
    };
    let length = algebra.terms.apply(Op::Length, &[algebra.terms.child(strings, 0)]);
    let demands = [algebra.has_type(strings, &[Type::Character]), algebra.within(length, Range::at_least(index + 1))];
    demands.into_iter().all(|demand| algebra.conds.implies(known, demand))
}

/// Excuses the calls in which some terms can't be evaluated. `known` holds in every call that matters, and `assumed`
/// is the part of it that the requirement needn't repeat.
pub(super) fn excuses(
    algebra: &mut Algebra,
    printer: &mut Printer,
    terms: &[Term],
    known: Cond,
    assumed: Cond,
) -> Option<Excuses> {
    let mut reads = algebra.terms.atoms(terms);
    reads.retain(|&atom| is_read(algebra, atom));
    let mut elsewhere = algebra.conds.terms(assumed);
    elsewhere.retain(|&term| algebra.terms.mentions(term, |atom| is_read(algebra, atom) && !reads.contains(&atom)));
    let care = algebra.conds.without_terms(assumed, |term| elsewhere.contains(&term));
    let (mut found, mut known) = (Excuses { tests: Vec::new(), care }, known);
    // An object comes before what is read from it.
    for &atom in reads.iter().rev() {
        let nature = nature(algebra, algebra.terms.child(atom, 0));
        known = algebra.conds.and(known, nature);
        for demand in demands(algebra, atom, known) {
            if !algebra.conds.implies(known, demand) && !has_name(algebra, atom, known) {
                let unmet = algebra.conds.not(demand);
                found.tests.push(printer.literally(algebra, unmet)?);
                known = algebra.conds.and(known, demand);
            }
            found.care = algebra.conds.and(found.care, demand);
        }
    }
    (known != Cond::FALSE).then_some(found)
}
