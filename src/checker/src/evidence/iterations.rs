//! How far the loops around an access take its index.

use super::limits::{self, Limit};
use super::{Example, RunView, Supposed, examples, inputs};
use sextant_shape::{Cond, Range, Term};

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

/// The highest value of a loop's count where a condition holds: of several limits, the one that an example meets.
pub fn last(run: &mut RunView, count: Term, cond: Cond, example: &Example) -> Option<Term> {
    let goes_on = run.loops.get(&count)?.goes_on;
    let mut all = Vec::new();
    for Limit { term, is_met } in
        [limits::of(run, count, cond, 0), limits::of(run, count, goes_on, 1)].into_iter().flatten()
    {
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
