//! Inputs for which a condition holds: lengths, extents and numbers that R objects can really have together.

use super::{RunView, inputs, limits, parts};
use sextant_library::attribute;
use sextant_shape::{Algebra, Cond, Example, Op, Range, Sought, Term, Type};
use std::collections::BTreeSet;
use std::rc::Rc;

/// How many values one search may try.
const SEARCH_TRIES: usize = 500;
/// Once a run's searches have tried this many, each gets only enough for a plain example.
const ROUTINE_TRIES: usize = 40_000;
const LATE_TRIES: usize = 25;
const MAX_VARIABLES: usize = 24;
/// An example has to be small enough for anyone to try.
const SIZES: Range = Range::new(0, 1 << 20);
const SMALL: [i64; 4] = [3, 2, 1, 0];
const PAST_PRODUCT: i64 = 12;
const SMALL_AND_LARGE: [i64; 3] = [3, 2, 60];

/// Values for the variables of `terms`, and for all that `cond` ties to those.
pub fn find(run: &mut RunView, cond: Cond, terms: &[Term]) -> Option<Example> {
    among(run, cond, terms, &SMALL)
}

/// Whether the solver refutes it, or a search that ran to its end found no example.
pub fn none_exists(run: &mut RunView, cond: Cond, terms: &[Term]) -> bool {
    cond == Cond::FALSE
        || (among(run, cond, terms, &SMALL_AND_LARGE).is_none() && run.memo.hopeless.get(&cond) == Some(&false))
}

pub fn among(run: &mut RunView, cond: Cond, terms: &[Term], preferred: &[i64]) -> Option<Example> {
    if cond == Cond::FALSE || (run.memo.hopeless.contains_key(&cond) && preferred[0] >= 0) {
        return None;
    }
    let variables = tied_variables(run, cond, terms)?;
    let goal = variables.iter().fold(cond, |goal, &variable| {
        let (law, reads) = (self::law(run, variable, cond, &variables), law_of_reads(run, variable, cond));
        let both = run.cx.and(law, reads);
        run.cx.and(goal, both)
    });
    let sizes = preferred.iter().fold(SIZES, |sizes, &value| sizes.hull(Range::point(value)));
    let further: Vec<_> = variables.iter().map(|&atom| further_value(run, atom, cond)).collect();
    // A loop gets to a late iteration only if its limit is past that.
    let latest = variables.iter().zip(&further).filter(|it| run.is_count(*it.0)).filter_map(|it| *it.1).max();
    let sought = variables.iter().zip(further).map(|(&atom, further)| {
        let (algebra, goes_on) = (&run.cx.algebra, run.loops.get(&atom).map(|looped| looped.goes_on));
        let mut preferred = match run.cx.op(atom) {
            Some(Op::TypeOf) => Type::ALL.iter().map(|&ty| algebra.types.code(ty)).collect(),
            _ if goes_on.is_some() => vec![0, 1, 2, 3],
            _ => preferred.to_vec(),
        };
        let is_limit = goes_on.is_none() && run.cx.op(atom) != Some(Op::TypeOf);
        preferred.extend(further.into_iter().chain(latest.filter(|_| is_limit).map(|latest| latest + 2)));
        Sought { atom, range: algebra.terms.range(atom).intersect(sizes), preferred, goes_on }
    });
    let tries = if run.memo.tries > ROUTINE_TRIES { LATE_TRIES } else { SEARCH_TRIES };
    let (sought, mut left) = (Vec::from_iter(sought), tries);
    let example = Example::find(&mut run.cx.algebra, goal, &sought, &mut left);
    run.memo.tries += tries - left + run.tested(goal).len();
    if example.is_none() {
        let is_undecided = left == 0 && !run.cx.algebra.refutes(goal);
        run.memo.hopeless.insert(cond, is_undecided);
    }
    example
}

/// A value that small ones and the edges of the tests wouldn't come to: a late iteration, or room for a product.
fn further_value(run: &mut RunView, variable: Term, cond: Cond) -> Option<i64> {
    if run.is_count(variable) {
        return Some(run.cx.algebra.range_under(variable, cond).low)
            .filter(|&least| least >= SMALL[0] && SIZES.contains(least));
    }
    let tested = (run.cx.op(variable) == Some(Op::Length)).then(|| run.tested(cond))?;
    let mut ties = tested.iter().filter_map(|&term| inputs::variables(run, term)).collect::<Vec<_>>();
    ties.retain(|tie| tie.contains(&variable));
    let scalars = |tie: &Rc<[Term]>| tie.iter().filter(|&&other| run.cx.op(other) == Some(Op::IntegerAt)).count();
    ties.iter().any(|tie| scalars(tie) > 1).then_some(PAST_PRODUCT)
}

/// An example in which the variables of all that decides a case have values too.
pub fn of_case(run: &mut RunView, path: Cond, case: Cond, terms: &[Term]) -> Option<Example> {
    let (cond, deciding) = (run.cx.and(path, case), run.cx.restrict(case, path));
    // That a loop is under way says that there is something to go through.
    let open = run.loops.iter().filter(|entry| (entry.1.start..entry.1.end).contains(&run.now));
    let mut terms: Vec<Term> =
        open.map(|entry| *entry.0).collect::<BTreeSet<_>>().into_iter().chain(terms.iter().copied()).collect();
    for &term in run.tested(deciding).iter() {
        // Tests of a type alone need no value, but bear on the length.
        let is_type = run.cx.op(term) == Some(Op::TypeOf);
        let term = if is_type { run.cx.apply(Op::Length, &[run.cx.child(term, 0)]) } else { term };
        terms.extend(inputs::variables(run, term).map(|_| term));
    }
    find(run, cond, &terms)
}

/// Those of the terms first, and each loop's count after what bounds it.
fn tied_variables(run: &mut RunView, cond: Cond, terms: &[Term]) -> Option<Vec<Term>> {
    let mut ties = inputs::ties(run, cond);
    ties.retain(|tie| tie.len() > 1);
    let (mut order, mut seen) = (Vec::new(), Vec::new());
    let own: Vec<Term> = terms.iter().map(|&term| inputs::variables(run, term)).collect::<Option<Vec<_>>>()?.concat();
    let (counts, inputs): (Vec<Term>, Vec<Term>) = own.into_iter().partition(|&variable| run.is_count(variable));
    inputs.into_iter().chain(counts).for_each(|variable| enlist(run, variable, cond, &mut order, &mut seen));
    let mut next = 0;
    while let Some(&variable) = order.get(next).filter(|_| order.len() <= MAX_VARIABLES) {
        next += 1;
        for &other in ties.iter().filter(|tie| tie.contains(&variable)).flat_map(|tie| tie.iter()) {
            enlist(run, other, cond, &mut order, &mut seen);
        }
    }
    (order.len() <= MAX_VARIABLES).then_some(order)
}

fn enlist(run: &mut RunView, variable: Term, cond: Cond, order: &mut Vec<Term>, seen: &mut Vec<Term>) {
    if seen.contains(&variable) {
        return;
    }
    seen.push(variable);
    let (mut first, mut then) = (Vec::new(), Vec::new());
    if let Some(looped) = run.loops.get(&variable).copied() {
        let bounds = inputs::ties(run, looped.goes_on);
        first = bounds.into_iter().filter(|bound| bound.contains(&variable)).collect::<Vec<_>>().concat();
    } else if let Some(op @ (Op::Length | Op::Rows | Op::Columns)) = run.cx.op(variable) {
        let object = run.child(variable);
        let [rows, columns, length] = [Op::Rows, Op::Columns, Op::Length].map(|op| run.cx.apply(op, &[object]));
        let ties = inputs::ties(run, cond);
        if op != Op::Length {
            then = vec![rows, columns, length];
        } else if ties.iter().any(|tie| tie.contains(&rows) || tie.contains(&columns)) {
            first = vec![rows, columns];
        }
    }
    let measured = run.owner(variable).filter(|_| run.cx.op(variable) == Some(Op::Length));
    first.extend(measured.and_then(|owner| parts::labelled_extent(run, owner)));
    first.into_iter().for_each(|other| enlist(run, other, cond, order, seen));
    order.push(variable);
    then.into_iter().for_each(|other| enlist(run, other, cond, order, seen));
}

/// What R sees to, of a variable and those beside it.
fn law(run: &mut RunView, variable: Term, cond: Cond, variables: &[Term]) -> Cond {
    if run.is_count(variable) {
        return law_of_loop(run, variable);
    }
    let (Some(op), Some(object)) = (run.cx.op(variable), run.owner(variable)) else {
        return same_datum(run, variable, variables);
    };
    let (tested, labelled) = (run.tested(cond), parts::labelled_extent(run, object));
    let algebra = &mut run.cx.algebra;
    let [length, code] = [Op::Length, Op::TypeOf].map(|op| algebra.terms.apply(op, &[object]));
    match op {
        Op::Length => {
            let extent =
                labelled.filter(|extent| variables.contains(extent)).map(|extent| algebra.equal(length, extent));
            let (is_null, is_filled) =
                (algebra.is_type(code, &[Type::Null]), algebra.within(length, Range::at_least(1)));
            let labels = extent.map_or(Cond::TRUE, |fits| {
                let present = algebra.conds.and(fits, is_filled);
                algebra.conds.or(present, is_null)
            });
            let is_typed = extent.is_some() || tested.contains(&code) || variables.contains(&code);
            let lengths = [
                (&[Type::Null][..], Range::point(0)),
                (Type::SINGLE, Range::point(1)),
                (Type::CHAINS, Range::at_least(1)),
            ];
            lengths.into_iter().filter(|_| is_typed).fold(labels, |all, (types, range)| {
                let (has_type, fits) = (algebra.is_type(code, types), algebra.within(length, range));
                let broken = algebra.conds.without(has_type, fits);
                algebra.conds.without(all, broken)
            })
        }
        Op::Rows => {
            let (columns, dim) = (algebra.terms.apply(Op::Columns, &[object]), algebra.terms.text(*attribute::DIM));
            let (cells, dim) =
                (algebra.terms.mul(variable, columns), algebra.terms.apply(Op::Attribute, &[object, dim]));
            let rank = algebra.terms.apply(Op::Length, &[dim]);
            let (is_flat, is_column) = (algebra.within(rank, Range::at_most(1)), algebra.is(columns, 1));
            let broken = if tested.contains(&rank) { algebra.conds.without(is_flat, is_column) } else { Cond::FALSE };
            let is_full = algebra.equal(length, cells);
            algebra.conds.without(is_full, broken)
        }
        _ => Cond::TRUE,
    }
}

/// A number that isn't `NA` was read from inside its vector.
fn law_of_reads(run: &mut RunView, length: Term, cond: Cond) -> Cond {
    let mut law = Cond::TRUE;
    for &read in run.tested(cond).iter() {
        if run.cx.op(length) == Some(Op::Length)
            && matches!(run.cx.op(read), Some(Op::IntegerAt | Op::LogicalAt))
            && run.owner(read) == run.owner(length)
        {
            let algebra = &mut run.cx.algebra;
            let (is_inside, missing) =
                (algebra.less(algebra.terms.child(read, 1), length), algebra.is(read, Algebra::NA));
            let this = algebra.conds.or(is_inside, missing);
            law = algebra.conds.and(law, this);
        }
    }
    law
}

/// What a completed iteration has found of the arguments still holds, though the path's condition has lost it.
fn law_of_loop(run: &mut RunView, count: Term) -> Cond {
    let (found, is_first) = (run.on_arguments(run.loops[&count].goes_on), run.cx.algebra.is(count, 0));
    let mut found = run.cx.algebra.conds.separated(found);
    // It doesn't step over the value that ends it.
    for limit in limits::of(run, count, run.loops[&count].goes_on, 1).into_iter().filter(|it| it.is_met) {
        let algebra = &mut run.cx.algebra;
        let (is_beyond, lies_ahead) = (algebra.less(limit.term, count), algebra.within(limit.term, Range::at_least(0)));
        let has_skipped = algebra.conds.and(is_beyond, lies_ahead);
        found = algebra.conds.without(found, has_skipped);
    }
    run.cx.or(is_first, found)
}

/// Two loads of one element give two symbols.
fn same_datum(run: &mut RunView, variable: Term, variables: &[Term]) -> Cond {
    let same = variables.iter().find(|&&other| run.is_datum(other) && run.datum(other) == run.datum(variable));
    same.copied().map_or(Cond::TRUE, |other| run.cx.algebra.equal(variable, other))
}

pub fn value(run: &RunView, example: &Example, term: Term) -> Option<i64> {
    example.value(&run.cx.algebra.terms, term)
}
