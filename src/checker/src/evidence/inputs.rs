//! Which numbers a caller of the routine is free to choose.

use super::{RunView, parts};
use sextant_library::{Operation, attribute, built_in};
use sextant_memory::ceilings;
use sextant_shape::{Cond, Op, Range, Term};
use sextant_state::Explanation;
use std::rc::Rc;

/// Any vector may come in an alternative representation, or not.
fn is_altrep_test(run: &mut RunView, symbol: Term) -> bool {
    let why = run.cx.why_unstated(symbol);
    let source = run.cx.reason(why).subject.and_then(|function| built_in(function.as_str()));
    source.is_some_and(|facts| facts.operation == Operation::IsAltrep)
}

/// The most that a count of some of a loop's iterations can be.
pub fn tally_limit(run: &mut RunView, term: Term) -> Option<Term> {
    let why = matches!(run.cx.op(term), Some(Op::Symbol(..))).then(|| run.cx.why_unstated(term))?;
    let is_tally = !run.is_count(term) && matches!(run.cx.reason(why).explanation, Explanation::Iterations);
    is_tally.then(|| ceilings::of(run.cx, term))?
}

/// The free variables of a term; `None` if it also rests on something that the analysis lost sight of.
pub fn variables(run: &mut RunView, term: Term) -> Option<Rc<[Term]>> {
    if let Some(known) = run.memo.variables.get(&term) {
        return known.clone();
    }
    let mut found = Vec::new();
    let is_clear = collect_variables(run, term, &mut found).is_some();
    found.sort_unstable();
    found.dedup();
    run.memo.variables.entry(term).or_insert(is_clear.then(|| found.into())).clone()
}

fn collect_variables(run: &mut RunView, term: Term, found: &mut Vec<Term>) -> Option<()> {
    for atom in run.cx.algebra.terms.monomials(term).into_iter().flat_map(|monomial| monomial.0) {
        match run.cx.op(atom)? {
            op if op.arithmetic().is_some() => {
                let children = run.cx.algebra.terms.children(atom);
                children.into_iter().try_for_each(|child| collect_variables(run, child, found))?
            }
            _ => found.push(variable(run, atom)?),
        }
    }
    Some(())
}

/// The variable that an atom reads. Examples are whole numbers, so a double is read as an integer.
pub fn variable(run: &mut RunView, atom: Term) -> Option<Term> {
    let is_of = |run: &RunView, name| run.cx.attribute_owner(run.child(atom), name).is_some();
    let is_free = match run.cx.op(atom)? {
        Op::Symbol(..) => run.is_count(atom) || run.is_datum(atom) || is_altrep_test(run, atom),
        Op::DoubleAt => {
            let children = run.cx.algebra.terms.children(atom);
            let whole = run.cx.apply(Op::IntegerAt, &children);
            return variable(run, whole);
        }
        // The further extents of an array are tied to its length in a way that isn't followed.
        Op::IntegerAt if is_of(run, *attribute::DIM) => false,
        Op::Length if is_of(run, *attribute::DIMNAMES) => false,
        Op::Length | Op::TypeOf | Op::Rows | Op::Columns | Op::IntegerAt | Op::LogicalAt | Op::Bytes => {
            parts::is_given(run, run.child(atom))
        }
        Op::IsS4 | Op::Inherits | Op::Spells => parts::is_given(run, run.child(atom)),
        _ => false,
    };
    is_free.then_some(atom)
}

/// The variables of some terms that aren't the counts of loops.
pub fn of(run: &mut RunView, terms: &[Term]) -> Option<Vec<Term>> {
    let mut all = Vec::new();
    for &term in terms {
        let variables = self::variables(run, term)?;
        variables.iter().filter(|&&variable| !run.is_count(variable)).for_each(|variable| {
            all.extend((!all.contains(variable)).then_some(*variable));
        });
    }
    Some(all)
}

/// The inputs that a condition tests.
pub fn deciding(run: &mut RunView, cond: Cond) -> Option<Vec<Term>> {
    let tested = run.tested(cond);
    of(run, &tested)
}

/// The variables of each test in a condition, which that test ties together.
pub fn ties(run: &mut RunView, cond: Cond) -> Vec<Rc<[Term]>> {
    run.tested(cond).iter().filter_map(|&term| variables(run, term)).collect()
}

/// Whether a condition tests only what a caller can choose.
pub fn is_clear(run: &mut RunView, cond: Cond) -> bool {
    run.tested(cond).iter().all(|&term| variables(run, term).is_some())
}

/// Whether a caller can choose a case of a value, among those that a path leaves.
pub fn is_chosen(run: &mut RunView, case: Cond, path: Cond) -> bool {
    let case = run.cx.restrict(case, path);
    is_clear(run, case)
}

/// The part of a case that holds whatever the analysis lost sight of.
pub fn surely(run: &mut RunView, case: Cond, path: Cond) -> Cond {
    let case = run.cx.restrict(case, path);
    let mut lost = run.tested(case).to_vec();
    lost.retain(|&term| variables(run, term).is_none());
    let other = run.cx.not(case);
    let other = run.cx.algebra.conds.without_terms(other, |term| lost.contains(&term));
    run.cx.not(other)
}

/// The condition that those of some variables that are sizes or integers lie in a range.
pub fn all_within(run: &mut RunView, variables: &[Term], range: Range) -> Cond {
    variables.iter().fold(Cond::TRUE, |all, &variable| {
        let is_number = run.is_size(variable) || run.cx.op(variable) == Some(Op::IntegerAt);
        let this = if is_number { run.cx.algebra.within(variable, range) } else { Cond::TRUE };
        run.cx.and(all, this)
    })
}
