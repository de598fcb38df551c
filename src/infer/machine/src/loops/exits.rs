//! What follows from every completed iteration of a loop having met the condition on its back edge.

use crate::loops::counters::{self, MemoryCounter};
use sextant_context::gather;
use sextant_context::join::Flow;
use sextant_context::prelude::*;
use sextant_context::widen::Watermark;
use sextant_memory::extents::{self, Ending};
use sextant_memory::{memory, numbers};
use std::sync::Arc;

/// An arbitrary iteration of a loop.
pub(crate) struct Iteration {
    pub marks: Watermark,
    /// How many iterations came before.
    pub count: Term,
    /// The totals of the counters that don't always move alike, each with its largest step.
    pub partial_counts: Vec<(Term, i64)>,
}

/// A list in which each iteration sets the next element.
struct Sweep {
    object: ObjectId,
    offset: Term,
    /// The index that the first iteration sets.
    first: Term,
    upward: bool,
}

pub(crate) fn conclude(
    cx: &mut Context,
    iteration: &Iteration,
    counters: &[MemoryCounter],
    head: &State,
    back: &State,
    exits: &mut [Option<Flow>],
) {
    let tested = cx.algebra.conds.terms(back.path);
    let tested: Vec<Term> =
        tested.into_iter().filter(|&term| cx.algebra.terms.newest_symbol(term) > iteration.marks.symbols).collect();
    let endings: Vec<(Ending, bool)> =
        tested.iter().filter_map(|&term| self::ending(cx, iteration, term, head.path, back.path)).collect();
    let trips = endings.iter().find(|ending| ending.1).map(|ending| ending.0.trips);
    if let Some(trips) = trips {
        for &(total, step) in iteration.partial_counts.iter().chain(&[(iteration.count, 1)]) {
            let ceiling = cx.algebra.terms.scale(trips, step.max(0));
            cx.symbols.limit(total, vec![ceiling]);
        }
    }
    let searches: Vec<Cond> =
        tested.iter().filter_map(|&term| memory::note_lookup(cx, term, iteration.count, back.path)).collect();
    let sweeps: Vec<Sweep> =
        head.heap.differences(&back.heap).into_iter().filter_map(|id| self::sweep(cx, iteration, back, id)).collect();
    for exit in exits.iter_mut().flatten() {
        cx.state = exit.state.clone();
        searches.iter().for_each(|&fact| cx.assume(fact));
        sweeps.iter().for_each(|sweep| finish_sweep(cx, iteration, sweep));
        let reached = endings.iter().map(|ending| ending.0).find(|ending| cx.certain(ending.reached));
        if let Some(ending) = reached {
            exit.values.iter_mut().for_each(|value| *value = with_count(cx, value, iteration.count, ending.trips));
            counters::close(cx, counters, iteration.count, ending.trips);
        }
        if cx.trace.follows_accesses() {
            let ending = reached.or(endings.first().map(|ending| ending.0));
            extents::close_loop(cx, head, back, iteration.count, ending);
        }
        exit.state = cx.state.clone();
    }
}

/// `term` without `sign * count`, if nothing else in it changes.
fn invariant_part(cx: &mut Context, iteration: &Iteration, term: Term, sign: i64) -> Option<Term> {
    let moving = cx.algebra.terms.scale(iteration.count, sign);
    let rest = cx.algebra.terms.sub(term, moving);
    (cx.algebra.terms.newest_symbol(rest) <= iteration.marks.symbols).then_some(rest)
}

/// How one term that the back edge tests ends the loop, and whether no more iterations than that can be completed.
fn ending(cx: &mut Context, iteration: &Iteration, term: Term, entry: Cond, back: Cond) -> Option<(Ending, bool)> {
    let step = cx.algebra.terms.monomials(term).into_iter().find(|entry| entry.0 == [iteration.count])?.1;
    let rest = invariant_part(cx, iteration, term, step)?;
    let stays = cx.algebra.conds.about(back, term);
    let intervals = cx.algebra.conds.intervals(stays);
    let (sign, terms) = (step.signum(), &mut cx.algebra.terms);
    let (lowered, rising) = (terms.scale(rest, -sign), terms.scale(term, sign));
    // A loop that goes on until `count + sign * rest` is one value has then run exactly so often.
    if let ([below, above], 1) = (&intervals[..], step.abs())
        && below.high.checked_add(2) == Some(above.low)
    {
        let (limit, reached) = (terms.shift(lowered, sign * (below.high + 1)), cx.algebra.is(term, below.high + 1));
        return Some((Ending { reached, limit, trips: limit }, cx.algebra.proves(entry, limit, Range::at_least(0))));
    }
    // Here `|step| * count + sign * rest <= highest` whenever another iteration follows.
    let highest = intervals.into_iter().reduce(Range::hull)?.times(Range::point(sign)).high;
    let beyond = terms.shift(lowered, highest.checked_add(step.abs())?);
    let (stride, reached) = (terms.int(step.abs()), cx.algebra.within(rising, Range::at_least(highest + 1)));
    let entry = cx.algebra.with_least_lengths(entry, beyond);
    let is_natural = cx.algebra.proves(entry, beyond, Range::at_least(0));
    let limit = cx.apply(if is_natural || step.abs() == 1 { Op::Quot } else { Op::FloorQuot }, &[beyond, stride]);
    let trips = if is_natural { limit } else { cx.apply(Op::Max, &[limit, cx.zero]) };
    Some((Ending { reached, limit, trips }, true))
}

/// Where a loop has run to its limit, its counters have closed forms.
pub(crate) fn with_count(cx: &mut Context, value: &Value, count: Term, trips: Term) -> Value {
    let mut cases = value.cases();
    for (_, leaf) in &mut cases {
        if let Leaf::Number(term) | Leaf::Pointer(_, term) = leaf {
            *term = cx.algebra.terms.substitute(*term, &|atom| (atom == count).then_some(trips));
        }
    }
    gather::cases(cx, cases, value.is_loose())
}

fn sweep(cx: &mut Context, iteration: &Iteration, back: &State, object: ObjectId) -> Option<Sweep> {
    let offset = back.heap.get(object)?.cells.latest.as_ref()?.0;
    let index = numbers::index_at(cx, offset, layout::POINTER)?;
    let (first, upward) =
        [1, -1].into_iter().find_map(|sign| Some((invariant_part(cx, iteration, index, sign)?, sign > 0)))?;
    (object.0 < iteration.marks.objects && cx.identity(object).is_r_object()).then_some(Sweep {
        object,
        offset,
        first,
        upward,
    })
}

/// Where every element has been set, none still has its first value.
fn finish_sweep(cx: &mut Context, iteration: &Iteration, sweep: &Sweep) {
    let mut object = Object::clone(&cx.object(sweep.object));
    let set_again = object.cells.latest.as_ref().is_some_and(|latest| latest.0 == sweep.offset);
    let done = cx.algebra.terms.shift(iteration.count, set_again.into());
    let offsets = object.cells.known.iter().map(|cell| cell.offset - layout::DATA);
    let leading = offsets.zip(0..).take_while(|&(offset, index)| offset == index * layout::POINTER).count();
    let covered = cx.test(&object.length, |cx, leaf| {
        let Leaf::Number(length) = leaf else { return Cond::FALSE };
        let algebra = &mut cx.algebra;
        let (from_start, to_end) = if sweep.upward {
            let end = algebra.terms.add(sweep.first, done);
            (
                algebra.within(sweep.first, Range::at_most(leading as i64)),
                algebra.differ_by(end, length, Range::at_least(0)),
            )
        } else {
            (
                algebra.differ_by(sweep.first, done, Range::at_most(-1)),
                algebra.differ_by(sweep.first, length, Range::at_least(-1)),
            )
        };
        algebra.conds.and(from_start, to_end)
    });
    let mut left = object.cells.initial.cases();
    left.iter_mut().for_each(|case| case.0 = cx.without(case.0, covered));
    left.retain(|case| cx.possible(case.0));
    object.cells.initial = gather::cases(cx, left, true);
    cx.state.heap.set(sweep.object, Some(Arc::new(object)));
}
