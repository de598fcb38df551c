//! How far the loops around an access take its index.

use super::{Example, RunView, Supposed, examples, inputs};
use sextant_shape::{Cond, Op, Range, Term};

/// The cases in which the variables of loops that a term rests on are known: the first iteration, and that in which the
/// data moves the cursors every time.
pub fn suppositions(run: &mut RunView, term: Term) -> Vec<Supposed> {
    let (symbols, terms) = (&run.cx.symbols, &mut run.cx.algebra.terms);
    let starts = terms.atoms(&[term]).into_iter().filter_map(|atom| symbols.start_of(atom));
    // Once a loop has ended, its variables stand for their last values.
    let is_open = |count: &Term| run.loops.get(count).is_some_and(|own| (own.start..own.end).contains(&run.now));
    let (mut first, mut fastest) = (Supposed::default(), Supposed { values: Vec::new(), is_fastest: true });
    for count in starts.map(|start| start.count).filter(is_open) {
        first.values.push((count, run.cx.zero));
        for (symbol, start) in symbols.starts_in(count) {
            first.values.push((symbol, start.first));
            fastest.values.extend(start.largest_step.map(|step| (symbol, terms.scale(count, step))));
        }
    }
    [first, fastest].into_iter().filter(|supposed| !supposed.values.is_empty()).collect()
}

/// What the arguments have to meet for the loops behind an index to get as far as they do in an example.
pub fn needed_for(run: &mut RunView, index: Term, example: &Example) -> Option<Cond> {
    let mut all = Cond::TRUE;
    for &count in inputs::variables(run, index)?.iter() {
        let (goes_on, before) = (run.loops.get(&count)?.goes_on, run.cx.algebra.terms.int(example.get(count)? - 1));
        let this = run.cx.algebra.substitute(goes_on, &|atom| (atom == count).then_some(before));
        all = run.cx.and(all, this);
    }
    Some(run.on_arguments(all))
}

/// A value that a loop's count doesn't get beyond.
pub struct Limit {
    pub term: Term,
    /// The loop moves by ones, and runs until it meets a value.
    pub is_met: bool,
}

/// Those that a condition sets. `more` is 1 if it is that under which another iteration follows.
pub fn limits(run: &mut RunView, count: Term, cond: Cond, more: i64) -> Vec<Limit> {
    let mut limits = Vec::new();
    for &term in run.tested(cond).iter() {
        let algebra = &mut run.cx.algebra;
        let is_newest = algebra.terms.newest_symbol(term) == algebra.terms.newest_symbol(count);
        let own = is_newest.then(|| algebra.terms.monomials(term).into_iter().find(|entry| entry.0 == [count]));
        let Some((_, step)) = own.flatten() else { continue };
        let (moving, alone) = (algebra.terms.scale(count, step), algebra.conds.about(cond, term));
        let rest = algebra.terms.sub(term, moving);
        let mut ranges = algebra.conds.intervals(alone);
        ranges.iter_mut().for_each(|range| *range = range.times(Range::point(step.signum())));
        ranges.sort_unstable();
        // A loop that runs until it meets a value never gets beyond it.
        let has_hole = more == 1 && ranges.len() == 2 && ranges[1].high == i64::MAX;
        let Some(highest) = (if has_hole { ranges.first() } else { ranges.last() }).map(|it| it.high) else { continue };
        if highest < i64::from(i32::MAX) && !algebra.terms.mentions(rest, |atom| atom == count) {
            let (lowered, stride) = (algebra.terms.scale(rest, -step.signum()), algebra.terms.int(step.abs()));
            let room = algebra.terms.shift(lowered, highest);
            let limit = algebra.terms.apply(Op::Quot, &[room, stride]);
            limits.push(Limit { term: algebra.terms.shift(limit, more), is_met: has_hole && step.abs() == 1 });
        }
    }
    limits
}

/// The highest value of a loop's count where a condition holds: of several limits, the one that an example meets.
pub fn last(run: &mut RunView, count: Term, cond: Cond, example: &Example) -> Option<Term> {
    let goes_on = run.loops.get(&count)?.goes_on;
    let mut all = Vec::new();
    for Limit { term, is_met } in [limits(run, count, cond, 0), limits(run, count, goes_on, 1)].into_iter().flatten() {
        let is_there = run.cx.algebra.equal(count, term);
        let has_left = is_met && !run.cx.intersects(cond, is_there);
        all.push(run.cx.algebra.terms.shift(term, -i64::from(has_left)));
    }
    let met = all.into_iter().filter_map(|limit| Some((examples::value(run, example, limit)?, limit)));
    met.min_by_key(|entry| entry.0).map(|entry| entry.1)
}

/// An index with each loop at the iteration that makes it highest or lowest, and the condition that those run.
pub fn furthest(
    run: &mut RunView,
    mut index: Term,
    path: Cond,
    example: &Example,
    lowest: bool,
) -> Option<(Term, Cond)> {
    let mut runs = Cond::TRUE;
    loop {
        let newest = inputs::variables(run, index)?.iter().copied().filter(|&own| run.is_count(own)).max();
        let Some(count) = newest else { return Some((index, runs)) };
        let terms = &mut run.cx.algebra.terms;
        let next = terms.shift(count, 1);
        let later = terms.substitute(index, &|atom| (atom == count).then_some(next));
        let growth = terms.sub(later, index);
        let last = self::last(run, count, path, example);
        let ends_there = (examples::value(run, example, growth)? < 0) == lowest;
        let iteration = if ends_there { last? } else { run.cx.zero };
        let algebra = &mut run.cx.algebra;
        if let Some(last) = last {
            let ran = algebra.within(last, Range::at_least(0));
            runs = algebra.conds.and(runs, ran);
        }
        let replace = |atom: Term| (atom == count).then_some(iteration);
        (index, runs) = (algebra.terms.substitute(index, &replace), algebra.substitute(runs, &replace));
    }
}
