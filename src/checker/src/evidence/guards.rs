//! The tests that the code makes of its arguments, which show what it expects of them.

use super::{EventIndex, RunView, calls, inputs, reach, require};
use sextant_infer::RunKind;
use sextant_library::Operation;
use sextant_shape::{Cond, Op, Term, Type};
use sextant_state::EventKind;

/// A test that lets more types through than this doesn't say which are expected.
const MAX_TYPES: usize = 8;
/// R code never gets hold of these.
const INTERNAL: &[Type] = &[Type::Char, Type::Promise, Type::Dots, Type::Bytecode];

/// The first edge on the way to a moment that tests a term of some kind.
pub fn first_test(
    run: &mut RunView,
    at: EventIndex,
    mut is_wanted: impl FnMut(&mut RunView, EventIndex, Term) -> bool,
) -> Option<EventIndex> {
    (0..at).find(|&earlier| match run.events[earlier].kind {
        EventKind::Edge { cond, .. } if cond != Cond::TRUE && cond != Cond::FALSE => {
            run.tested(cond).iter().any(|&term| is_wanted(run, earlier, term)) && reach::comes_before(run, earlier, at)
        }
        _ => false,
    })
}

pub fn last_test(run: &mut RunView, at: EventIndex, term: Term) -> Option<EventIndex> {
    (0..at).rev().find(|&earlier| match run.events[earlier].kind {
        EventKind::Edge { cond, .. } => run.tested(cond).contains(&term),
        _ => false,
    })
}

/// A test of these variables and no loop's count, one of whose outcomes is an error.
pub fn check_of(run: &mut RunView, at: EventIndex, variables: &[Term]) -> Option<EventIndex> {
    first_test(run, at, |run, edge, term| {
        let is_about = |own: &[Term]| variables.iter().all(|variable| own.contains(variable));
        inputs::variables(run, term).is_some_and(|own| is_about(&own) && !own.iter().any(|&own| run.is_count(own)))
            && can_fail(run, edge)
    })
}

/// Whether no call that takes an edge returns.
fn can_fail(run: &mut RunView, edge: EventIndex) -> bool {
    let EventKind::Edge { to, cond, .. } = run.events[edge].kind else { return false };
    let taken = run.cx.and(run.events[edge].path, cond);
    let is_fatal = run.is_fatal(run.events[edge].site.function, to);
    taken != Cond::FALSE && (is_fatal || !run.cx.intersects(taken, run.end.path))
}

/// The types that something that R code passes can have, where a condition holds.
pub fn types_under(run: &mut RunView, code: Term, cond: Cond) -> Vec<Type> {
    let algebra = &mut run.cx.algebra;
    let codes = algebra.values_under(code, cond, usize::MAX).unwrap_or_default();
    let mut types: Vec<Type> = codes.into_iter().filter_map(|code| algebra.types.decode(code)).collect();
    types.retain(|ty| run.kind != RunKind::Routine || !INTERNAL.contains(ty));
    types.sort_unstable();
    types
}

/// The test that leaves an object few types, of which some meet a condition.
pub fn type_guard(run: &mut RunView, at: EventIndex, object: Term, cond: Cond) -> Option<EventIndex> {
    let code = run.cx.apply(Op::TypeOf, &[object]);
    let path = run.path(at);
    if types_under(run, code, path).len() > MAX_TYPES {
        return None;
    }
    first_test(run, at, |run, edge, term| {
        let EventKind::Edge { cond: own, .. } = run.events[edge].kind else { return false };
        let (before, taken) = (run.events[edge].path, if term == code { own } else { return false });
        let taken = run.cx.and(before, taken);
        run.cx.intersects(taken, cond)
            && types_under(run, code, taken).len() <= MAX_TYPES
            && types_under(run, code, before).len() > MAX_TYPES
    })
}

/// Whether the code makes sure of an argument's type, and so doesn't leave all checks to its callers.
pub fn is_type_checked(run: &mut RunView, at: EventIndex, object: Term) -> Option<EventIndex> {
    // A helper that checks a type may well leave the rest to the C code that calls it.
    require(run.kind == RunKind::Routine)?;
    let (path, code) = (run.path(at), run.cx.apply(Op::TypeOf, &[object]));
    let guard = type_guard(run, at, object, path);
    // What Rcpp and cpp11 check of every argument shows nothing of what the user leaves to callers.
    let guard = guard.filter(|&guard| run.is_param(object) && run.is_users(run.site(guard)))?;
    check_of(run, run.last(), &[code]).map(|_| guard)
}

/// Whether an earlier loop tested the same of every element, which a path's condition can't express.
pub fn is_checked_for_each(run: &mut RunView, at: EventIndex, variable: Term) -> bool {
    let Some(mut element) = run.owner(variable) else { return false };
    while matches!(run.cx.op(element), Some(Op::Attribute | Op::Named)) {
        element = run.child(element);
    }
    if run.cx.op(element) != Some(Op::Element) {
        return false;
    }
    let (list, is_type) = (run.child(element), run.cx.op(variable) == Some(Op::TypeOf));
    let test = first_test(run, at, |run, _, term| {
        let terms = &run.cx.algebra.terms;
        let is_other = |atom: Term| {
            terms.op(atom) == Some(Op::Element)
                && atom != element
                && terms.child(atom, 0) == list
                && terms.newest_symbol(atom) > 0
        };
        terms.mentions(term, is_other) && is_type == terms.mentions(term, |atom| terms.op(atom) == Some(Op::TypeOf))
    });
    test.is_some()
}

/// Whether the data decides some inputs, or an earlier loop has tested them.
pub fn are_vetted(run: &mut RunView, at: EventIndex, inputs: &[Term]) -> bool {
    inputs.iter().any(|&input| run.is_datum(input) || is_checked_for_each(run, at, input))
}

/// The check that shows a size to be any that it lets through.
pub fn expects_short(run: &mut RunView, at: EventIndex, inputs: &[Term], needs_several: bool) -> Option<EventIndex> {
    let &[input] = inputs else { return None };
    let object = run.owner(input).filter(|&object| run.is_param(object))?;
    let is_size = run.is_size(input);
    let own_check = first_test(run, at, |run, edge, term| term == input && rules_out_small(run, edge, input));
    own_check.or_else(|| {
        (is_size && !needs_several && is_measured(run, object)).then(|| is_type_checked(run, at, object))?
    })
}

/// Whether an edge leads to an error for the values of a variable below some limit.
fn rules_out_small(run: &mut RunView, edge: EventIndex, variable: Term) -> bool {
    let EventKind::Edge { to, cond, .. } = run.events[edge].kind else { return false };
    let least = run.cx.algebra.terms.range(variable).low.max(-1);
    let is_least = run.cx.algebra.is(variable, least);
    run.is_fatal(run.site(edge).function, to) && run.cx.implies(is_least, cond)
}

/// Whether the code asks for an argument's size, and so takes it for a vector of any.
fn is_measured(run: &RunView, object: Term) -> bool {
    let mut sizes = calls::before(run, run.last())
        .filter(|call| matches!(call.facts.operation, Operation::Length | Operation::Extent(_)));
    run.object_at(object).is_some_and(|id| sizes.any(|call| call.has(0, id)))
}
