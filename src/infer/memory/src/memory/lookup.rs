//! Lookup by name, recognised by what a loop does: it goes on only while `names(x)[[i]]` isn't some string.
//!
//! Where it stops at that string, `x[[i]]` is `x[["string"]]`. Where it runs out, `x[["string"]]` is `NULL`.

use crate::numbers;
use sextant_context::prelude::*;
use sextant_state::Lookup;

/// How many of a loop's first iterations may have been moved out of it.
const MAX_PEELED: i64 = 4;

/// If a term that a loop's back edge tests makes it a lookup: what then holds at each of its exits.
pub fn note_lookup(cx: &mut Context, tested: Term, count: Term, back: Cond) -> Option<Cond> {
    let (list, index, name) = name_test(cx, tested)?;
    // An optimiser may have moved the first tests out of the loop.
    let skipped = cx.algebra.terms.sub(index, count);
    let found = cx.algebra.is(tested, 1);
    // The loop may search this list for some arguments only, and for others what it is converted to.
    let goes_past = cx.and(back, found);
    let elsewhere = cx.algebra.conds.without_symbols_after(goes_past, 0);
    let back = cx.without(back, elsewhere);
    if back == Cond::FALSE || !none_before(cx, list, skipped, name, back) {
        return None;
    }
    let found_here = cx.without(found, elsewhere);
    cx.lookups.add(Lookup { list, index, name, found: found_here });
    let algebra = &mut cx.algebra;
    let (length, named) = (algebra.terms.apply(Op::Length, &[list]), algebra.terms.apply(Op::Named, &[list, name]));
    let [past_end, at_last] = [0, -1].map(|gap| algebra.differ_by(index, length, Range::at_least(gap)));
    let missed_last = algebra.conds.without(at_last, found);
    let (missed, is_null) = (algebra.conds.or(past_end, missed_last), algebra.has_type(named, &[Type::Null]));
    let excused = algebra.conds.or(is_null, elsewhere);
    let contradiction = algebra.conds.without(missed, excused);
    Some(algebra.conds.not(contradiction))
}

/// The list, the index and the name, if a term tests one of a list's names.
fn name_test(cx: &Context, tested: Term) -> Option<(Term, Term, Term)> {
    let terms = &cx.algebra.terms;
    let (string, name) =
        (terms.op(tested) == Some(Op::Spells)).then(|| (terms.child(tested, 0), terms.child(tested, 1)))?;
    let names = (terms.op(string) == Some(Op::Element)).then(|| terms.child(string, 0))?;
    let list = cx.attribute_owner(names, *attribute::NAMES)?;
    // R's `[[` never finds the empty name.
    (terms.op(name) != Some(Op::Text("".into()))).then(|| (list, terms.child(string, 1), name))
}

/// Whether a list's first few names all differ from one, where `given` holds.
fn none_before(cx: &mut Context, list: Term, count: Term, name: Term, given: Cond) -> bool {
    let (Some(count @ 0..=MAX_PEELED), names) = (cx.literal(count), cx.names_of(list)) else {
        return false;
    };
    (0..count).all(|index| {
        let index = cx.algebra.terms.int(index);
        let string = cx.apply(Op::Element, &[names, index]);
        let matches = cx.algebra.fact(Op::Spells, &[string, name]);
        !cx.intersects(given, matches)
    })
}

/// The name that tests outside any loop have found first at a constant index.
fn found_at_start(cx: &mut Context, list: Term, index: Term) -> Option<Term> {
    let (here, mut tests) = (cx.here(), Vec::new());
    if cx.lookups.of(list).next().is_some() {
        tests = cx.algebra.conds.terms(here);
    }
    tests.into_iter().find_map(|tested| {
        let name = name_test(cx, tested).filter(|test| (test.0, test.1) == (list, index))?.2;
        let found = cx.algebra.is(tested, 1);
        (cx.certain(found) && none_before(cx, list, index, name, here)).then_some(name)
    })
}

/// The name that a lookup is known to have found at an index.
fn found_name(cx: &mut Context, list: Term, index: Term) -> Option<Term> {
    if cx.literal(index).is_some() {
        return found_at_start(cx, list, index);
    }
    // Optimised code counts in 64 bits, and cuts the index down once it has found it.
    let terms = &cx.algebra.terms;
    let is_masked =
        matches!(terms.op(index), Some(Op::Rem | Op::Modulo)) && terms.constant(terms.child(index, 1)) == Some(1 << 32);
    let index = if is_masked || terms.op(index) == Some(Op::Narrow) { terms.child(index, 0) } else { index };
    let lookup = cx.lookups.of(list).find(|lookup| lookup.index == index)?;
    cx.certain(lookup.found).then_some(lookup.name)
}

/// Whether an object is the copy of an element that a lookup for another name found, and so isn't at this offset.
pub(crate) fn was_found_elsewhere(cx: &mut Context, copy: ObjectId, offset: Option<Term>) -> bool {
    let Some(path) = cx.lookups.copied(copy) else { return false };
    let (list, name) = (cx.child(path, 0), cx.child(path, 1));
    let index = offset.and_then(|offset| numbers::index_at(cx, offset, layout::POINTER));
    index.and_then(|index| found_name(cx, list, index)).is_some_and(|found| found != name)
}

/// Notes that what a lookup has searched is used as an atomic vector, if it is.
pub fn note_atomic_search(cx: &mut Context, object: &Value, types: &[Type]) {
    if !types.iter().all(|ty| Type::ATOMIC.contains(ty)) {
        return;
    }
    for id in object.objects() {
        if let Origin::Foreign(path, _) = cx.origin(id) {
            cx.lookups.note_atomic(path);
        }
    }
}

/// Drops what a condition says about the named elements of atomic vectors, where R's `[[` fails on a missing name.
pub fn without_atomic_lookups(cx: &mut Context, cond: Cond) -> Cond {
    if cx.lookups.atomic().is_empty() {
        return cond;
    }
    let (terms, vectors) = (&cx.algebra.terms, cx.lookups.atomic());
    let is_lookup = |atom: Term| terms.op(atom) == Some(Op::Named) && vectors.contains(&terms.child(atom, 0));
    cx.algebra.conds.without_terms(cond, |term| terms.mentions(term, is_lookup))
}

/// An element of a foreign list.
pub(crate) fn entry_element(cx: &mut Context, list: Term, index: Term) -> Value {
    match found_name(cx, list, index) {
        Some(name) => cx.foreign_reference(Op::Named, &[list, name], Role::Object),
        None => cx.foreign_reference(Op::Element, &[list, index], Role::Object),
    }
}
