use crate::evidence::{
    Absence, Draft, EventIndex, Reachability, Repeats, RunView, TypeMismatch, TypeSource, absences, guards, places,
    reach, require, returns, values,
};
use crate::{Alone, Hook, Rule, Set, Severity};
use sextant_ir::{Op as Instruction, Terminator};
use sextant_shape::{Cond, Op, Type};
use sextant_state::{Constant, Event, EventKind, Origin, Value};

pub const RULE: Rule = Rule {
    name: "type-switch-gap",
    set: Set::Types,
    summary: "a dispatch on types that leaves its result unset for some of them",
    docs: "\
For a type that no branch takes, the variable that the branches set stays C's `NULL`, `R_NilValue` or unassigned, or the
result's elements stay unwritten.

It is a warning if a guard lets that type through, and otherwise a note.",
    faulty: r#"SEXP blank(SEXP x)
{
    SEXP out = NULL;
    if (!isNumeric(x)) error("'x' must be numeric");
    switch (TYPEOF(x)) {
    case INTSXP: out = ScalarInteger(0); break;
    case REALSXP: out = ScalarReal(0); break;
    }
    copyMostAttrib(x, out); //~ warning: when `x` is logical
    return out;
}"#,
    mended: r#"SEXP blank(SEXP x)
{
    SEXP out = NULL;
    switch (TYPEOF(x)) {
    case INTSXP: out = ScalarInteger(0); break;
    case REALSXP: out = ScalarReal(0); break;
    default: error("'x' must be integer or double");
    }
    copyMostAttrib(x, out);
    return out;
}"#,
    tests: &[r#"SEXP unassigned(SEXP x)
{
    SEXP out;
    if (!isNumeric(x)) error("no numbers");
    if (TYPEOF(x) == INTSXP) out = ScalarInteger(0);
    else if (isReal(x)) out = ScalarReal(0);
    return out; //~ warning: when `x` is logical
}
SEXP unfilled(SEXP x)
{
    if (!isVectorAtomic(x)) error("no vector");
    R_xlen_t n = XLENGTH(x);
    SEXP out = allocVector(LGLSXP, n); //~ warning: complex, character or raw
    int *missing = LOGICAL(out);
    switch (TYPEOF(x)) {
    case LGLSXP: case INTSXP: for (R_xlen_t i = 0; i < n; i++) missing[i] = INTEGER(x)[i] == NA_INTEGER; break;
    case REALSXP: for (R_xlen_t i = 0; i < n; i++) missing[i] = ISNAN(REAL(x)[i]); break;
    }
    return out;
}
SEXP no_data(SEXP x)
{
    const int *data = NULL;
    if (!isNumeric(x) || XLENGTH(x) < 1) error("no numbers");
    if (TYPEOF(x) == INTSXP) data = INTEGER(x);
    else if (TYPEOF(x) == LGLSXP) data = LOGICAL(x);
    return ScalarInteger(data[0]); //~ warning: when `x` is double
}
SEXP left_null(SEXP x)
{
    SEXP out = R_NilValue;
    if (!isNumeric(x)) error("no numbers");
    switch (TYPEOF(x)) { //~ warning: left `NULL`
    case INTSXP: out = ScalarInteger(0); break;
    case REALSXP: out = ScalarReal(0); break;
    }
    return out;
}
SEXP complete(SEXP x)
{
    SEXP out;
    if (!isInteger(x) && !isReal(x)) error("no numbers");
    switch (TYPEOF(x)) {
    case INTSXP: out = ScalarInteger(0); break;
    case REALSXP: out = ScalarReal(0); break;
    }
    return out;
}"#],
    help: Some("add a `default` or an `else` that raises an error"),
    hooks: &[
        Hook::Type(nil_argument),
        Hook::NullAccess(null_access),
        Hook::Result(nil_result),
        Hook::Alone(Alone::Unreached(Severity::Warning)),
    ],
};

/// The finding on something that is missing. It is this rule's if a dispatch on a type leaves it so, or else `other`'s.
pub fn or_else(other: &Rule, run: &mut RunView, at: EventIndex, absence: Absence, message: String) -> Draft {
    let Absence { severity, dispatched, guard, when } = absence;
    let Some((object, types)) = dispatched else {
        return Draft { when, ..other.draft(severity, run.site(at), message) };
    };
    let code = run.cx.apply(Op::TypeOf, &[object]);
    let switch = guards::last_test(run, at, code);
    let draft = RULE.draft(severity, run.site(at), format!("{message} {types}"));
    let draft = draft.related(places::at(run, switch), "no branch here takes it");
    Draft {
        when,
        repeats: Repeats::ForSameInputs,
        ..draft.related(places::at(run, guard), "this test lets it through")
    }
}

fn nil_argument(run: &mut RunView, mismatch: &TypeMismatch) -> Option<Draft> {
    let TypeSource::Dispatch(object) = mismatch.comes_from else { return None };
    let rest = format!("but gets `R_NilValue` {}", mismatch.for_types_of(run, object));
    let draft = mismatch.draft(run, RULE.name, Severity::warning_if(mismatch.guard.is_some()), rest)?;
    Some(Draft { repeats: Repeats::ForSameInputs, ..draft })
}

/// The null pointer in general is the C compiler's business.
fn null_access(run: &mut RunView, at: EventIndex) -> Option<Draft> {
    let Event { site, guard, path, .. } = run.events[at];
    let is_access = matches!(run.op_at(site), Some(Instruction::Load { .. } | Instruction::Store { .. }));
    require(is_access && !run.cx.implies(path, guard) && reach::control(run, at) != Reachability::Blind)?;
    // The moment's own path already holds the case.
    let block = run.events[..at].iter().rposition(|earlier| earlier.guard == Cond::TRUE && earlier.path == path)?;
    let absence = absences::of(run, block, guard).filter(|absence| absence.dispatched.is_some())?;
    Some(or_else(&RULE, run, at, absence, "a null pointer is followed".into()))
}

/// A dispatch that leaves the result `R_NilValue` for a type that a guard lets through.
fn nil_result(run: &mut RunView, result: &Value) -> Option<Draft> {
    let objects = values::objects(run, result);
    let &(case, _) = objects.iter().find(|case| run.cx.origin(case.1) == Origin::Constant(Constant::Nil))?;
    let cond = run.cx.and(run.end.path, case);
    let edge = returns::way_out(run, cond, |_| true)
        .filter(|&edge| objects.len() > 1 && returns::skips_assignment(run, edge))?;
    let EventKind::Edge { from, .. } = run.events[edge].kind else { return None };
    require(matches!(run.code.body(run.site(edge).function)?[from].terminator, Terminator::Switch { .. }))?;
    let absence = absences::of(run, run.last(), case).filter(|absence| absence.guard.is_some())?;
    let code = run.cx.apply(Op::TypeOf, &[absence.dispatched.as_ref()?.0]);
    require(guards::types_under(run, code, cond) != [Type::Null])?;
    let draft = or_else(&RULE, run, run.last(), absence, "the result is left `NULL`".into());
    let draft = draft.related(returns::statement(run, case), "the routine returns here");
    Some(Draft { place: places::at(run, edge), ..draft })
}
