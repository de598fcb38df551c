//! How long each vector has to be for the accesses that are sure to happen.
//!
//! A need's guard is *sufficient* for its access, where a path's condition is only necessary for the path.

use crate::numbers;
use sextant_context::prelude::*;
use sextant_context::{needs, record};
use sextant_shape::Form;
use sextant_state::Need;
use std::sync::Arc;

/// Further needs on one path are dropped, which only says less.
const MAX_NEEDS: usize = 64;
pub const ELEMENT_BYTES: &[(&[Type], i64)] = &[
    (&[Type::Integer, Type::Logical], 4),
    (&[Type::Double, Type::Character, Type::List, Type::Expression], 8),
    (&[Type::Complex], 16),
    (&[Type::Raw], 1),
];

/// A way for a loop to end after a known number of iterations.
#[derive(Clone, Copy)]
pub struct Ending {
    pub reached: Cond,
    /// How many iterations were completed, if that is positive.
    pub limit: Term,
    /// The same, but never negative.
    pub trips: Term,
}

/// Notes a load or a store of one value.
pub fn access(cx: &mut Context, id: ObjectId, offset: Option<Term>, ty: Ty) {
    if !cx.trace.follows_accesses() || !is_vector_data(cx, id, offset) {
        return;
    }
    let is_first = cx.constant_offset(offset) == Some(layout::DATA);
    record::form(cx, id, if is_first { Form::Scalar } else { Form::Vector });
    record::raw_read(cx, id, ty);
    record::extent_read(cx, id, offset);
    if let Some(offset) = offset {
        let end = cx.algebra.terms.shift(offset, ty.bytes().into());
        note_extent(cx, id, end, Some(ty));
    }
}

/// Notes that so many bytes from a pointer on are read or written, if they are any.
pub fn span(cx: &mut Context, pointer: &Value, bytes: &Value) {
    if !cx.trace.follows_accesses() {
        return;
    }
    let any = cx.within(bytes, Range::at_least(1));
    cx.under(any, |cx| whole_span(cx, pointer, bytes));
}

pub fn whole_span(cx: &mut Context, pointer: &Value, bytes: &Value) {
    let spanned = |cx: &mut Context, id, offset: Option<Term>| {
        cx.map_numbers(bytes, |cx, bytes| {
            record::span(cx, id, offset, bytes);
            if let Some(offset) = offset.filter(|_| is_vector_data(cx, id, offset)) {
                let end = cx.algebra.terms.add(offset, bytes);
                record::form(cx, id, Form::Vector);
                note_extent(cx, id, end, None);
            }
            Value::Nothing
        })
    };
    numbers::through(cx, pointer, spanned);
}

fn is_vector_data(cx: &Context, id: ObjectId, offset: Option<Term>) -> bool {
    let in_header = cx.constant_offset(offset).is_some_and(|offset| offset < layout::DATA);
    !in_header && matches!(cx.origin(id), Origin::Made | Origin::Foreign(_, Role::Object))
}

fn note_extent(cx: &mut Context, id: ObjectId, end: Term, access: Option<Ty>) {
    if !is_countable(cx, end) || cx.identity(id).many {
        return;
    }
    let by_type = ELEMENT_BYTES.iter().find(|entry| cx.must_have_type(id, entry.0));
    // Where nothing has checked the type, the code takes it to be the one that it reads.
    let by_access = access.filter(|ty| matches!(ty, Ty::Int(32) | Ty::Float(8))).map(|ty| ty.bytes().into());
    let is_complex = cx.object_has_type(id, &[Type::Complex]);
    let Some(bytes) =
        by_type.map(|entry| entry.1).or(by_access.filter(|&bytes| bytes == 4 || !cx.possible(is_complex)))
    else {
        return;
    };
    let Some(least) = numbers::index_at(cx, end, bytes) else { return };
    let length = cx.object(id).length.clone();
    for (guard, length) in if length.is_loose() { Default::default() } else { cx.cases(&length) } {
        if let Leaf::Number(length) = length
            && is_countable(cx, length)
        {
            let guard = cx.under(guard, |cx| cx.case_guard());
            add_need(cx, Need { length, least }, guard);
        }
    }
}

/// Whether a term is over the parameters and the iteration counts of the loops that are open.
fn is_countable(cx: &Context, term: Term) -> bool {
    let terms = &cx.algebra.terms;
    let is_unknown =
        |atom: Term| matches!(terms.op(atom), Some(Op::Symbol(..))) && !cx.symbols.open_counts().contains(&atom);
    terms.newest_symbol(term) == 0
        || (terms.newest_symbol(term) <= needs::newest_count(cx) && !terms.mentions(term, is_unknown))
}

fn add_need(cx: &mut Context, need: Need, guard: Cond) {
    if cx.state.needs.iter().any(|entry| *entry == (need, guard) || *entry == (need, Cond::TRUE)) {
        return;
    }
    let is_met = cx.algebra.differ_by(need.length, need.least, Range::at_least(0));
    let unmet = cx.without(guard, is_met);
    if !cx.intersects(cx.state.path, unmet) {
        return;
    }
    let mut needs = Vec::clone(&cx.state.needs);
    let mut guard = guard;
    for (other, other_guard) in needs.iter_mut().filter(|entry| entry.0.length == need.length) {
        let gap = cx.algebra.terms.sub(other.least, need.least);
        match cx.literal(gap) {
            Some(0..) if cx.implies(guard, *other_guard) => return,
            Some(0) => guard = cx.algebra.conds.or(guard, std::mem::replace(other_guard, Cond::FALSE)),
            Some(..0) if cx.implies(*other_guard, guard) => *other_guard = Cond::FALSE,
            _ => {}
        }
    }
    needs.retain(|entry| entry.1 != Cond::FALSE);
    if needs.len() < MAX_NEEDS && needs::is_useful(cx, guard) {
        needs.push((need, guard));
        cx.state.needs = Arc::new(needs);
    }
}

fn at_iteration(cx: &mut Context, (need, guard): (Need, Cond), count: Term, iteration: Term) -> (Need, Cond) {
    let replace = |atom: Term| (atom == count).then_some(iteration);
    let [length, least] = [need.length, need.least].map(|term| cx.algebra.terms.substitute(term, &replace));
    let is_invariant = cx.algebra.conds.newest_symbol(guard) < cx.algebra.terms.newest_symbol(count);
    (Need { length, least }, if is_invariant { guard } else { cx.algebra.substitute(guard, &replace) })
}

/// The needs of every completed iteration, as those of the first and the last.
fn needs_of_iterations(cx: &mut Context, head: &State, back: &State, count: Term, ending: Ending) -> Vec<(Need, Cond)> {
    let (last, ran) = (cx.algebra.terms.shift(ending.limit, -1), cx.algebra.within(ending.limit, Range::at_least(1)));
    let mut found = Vec::new();
    for &(need, guard) in back.needs.iter().filter(|entry| !head.needs.contains(entry)) {
        let entry = (need, needs::for_all_after(cx, guard, cx.algebra.terms.newest_symbol(count), back.path));
        let next = cx.algebra.terms.shift(count, 1);
        let (later, _) = at_iteration(cx, (need, Cond::TRUE), count, next);
        let growth = cx.algebra.terms.sub(later.least, need.least);
        let is_steady = later.length == need.length;
        let [rises, falls] = [Range::at_least(0), Range::at_most(0)]
            .map(|range| is_steady && cx.algebra.proves(back.path, growth, range));
        let iterations =
            [(!rises).then_some(cx.zero), (rises || !falls).then_some(last), any_index(cx, need, count, ending, later)];
        for iteration in iterations.into_iter().flatten() {
            let (need, guard) = at_iteration(cx, entry, count, iteration);
            found.push((need, cx.and(guard, ran)));
        }
        // Code that looks one element ahead skips the last iteration.
        let at_last = at_iteration(cx, entry, count, last).1;
        if !falls && !cx.intersects(at_last, ran) {
            let (before, ran_twice) =
                (cx.algebra.terms.shift(last, -1), cx.algebra.within(ending.limit, Range::at_least(2)));
            let (need, guard) = at_iteration(cx, entry, count, before);
            found.push((need, cx.and(guard, ran_twice)));
        }
    }
    found
}

/// The index that stands for all, if a loop over a whole list needs the same of each element.
fn any_index(cx: &mut Context, need: Need, count: Term, ending: Ending, later: Need) -> Option<Term> {
    let terms = &mut cx.algebra.terms;
    let element = (terms.op(need.length) == Some(Op::Length) && later.least == need.least)
        .then(|| terms.child(need.length, 0))?;
    let list = (terms.op(element) == Some(Op::Element) && terms.child(element, 1) == count)
        .then(|| terms.child(element, 0))?;
    (terms.apply(Op::Length, &[list]) == ending.limit).then(|| terms.apply(Op::AnyIndex, &[]))
}

/// At a loop's exit, replaces the needs that speak of an iteration with those of the whole loop.
pub fn close_loop(cx: &mut Context, head: &State, back: &State, count: Term, ending: Option<Ending>) {
    let (mark, path) = (cx.algebra.terms.newest_symbol(count) - 1, cx.state.path);
    let current = std::mem::replace(&mut cx.state.needs, head.needs.clone());
    let reached = ending.map_or(Cond::FALSE, |ending| needs::for_all_after(cx, ending.reached, mark, path));
    // A loop that is sure to run to its end only where no iteration can finish promises nothing.
    let finishes = cx.algebra.conds.without_symbols_after(back.path, mark);
    let completing = ending.filter(|_| cx.intersects(finishes, reached));
    let completed = completing.map(|ending| needs_of_iterations(cx, head, back, count, ending));
    for &(need, guard) in current.iter().filter(|entry| !head.needs.contains(entry)) {
        let guard = needs::for_all_after(cx, guard, mark + 1, path);
        let moves = [need.length, need.least].iter().any(|&term| cx.algebra.terms.newest_symbol(term) > mark);
        if let Some(ending) = ending.filter(|_| moves || cx.algebra.conds.newest_symbol(guard) > mark) {
            let (need, guard) = at_iteration(cx, (need, guard), count, ending.trips);
            let guard = cx.and(guard, reached);
            add_need(cx, need, guard);
        } else if !moves {
            let guard = needs::for_all_after(cx, guard, mark, path);
            add_need(cx, need, guard);
        }
    }
    for (need, guard) in completed.unwrap_or_default() {
        let guard = cx.and(guard, reached);
        let guard = cx.restrict(guard, path);
        add_need(cx, need, guard);
    }
}
