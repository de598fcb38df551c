use crate::evidence::{
    Draft, EventIndex, LibraryCall, Overrun, RunView, Subscript, Suspect, TypeMismatch, TypeSource, calls, guards,
    places, values,
};
use crate::{Alone, Hook, Rule, Set, Severity};
use sextant_library::{Operation, layout};
use sextant_models::objects;
use sextant_shape::Op;
use sextant_state::{ObjectId, Origin, Role};

pub const RULE: Rule = Rule {
    name: "callback-result",
    set: Set::Types,
    summary: "a result of R code whose type or length isn't checked",
    docs: "\
A function that the user passes can return anything: an integer for a double, `NULL`, or a shorter vector.

It is a warning if the code tests or converts the result, but not enough. It is a note if the code trusts it wholly.",
    faulty: r#"SEXP at_zero(SEXP f, SEXP env)
{
    SEXP call = PROTECT(lang2(f, ScalarReal(0))), value = eval(call, env);
    UNPROTECT(1);
    if (!isReal(value)) error("'f' must return a double");
    return ScalarReal(REAL(value)[0]); //~ warning: past its end
}"#,
    mended: r#"SEXP at_zero(SEXP f, SEXP env)
{
    SEXP call = PROTECT(lang2(f, ScalarReal(0))), value = eval(call, env);
    UNPROTECT(1);
    if (!isReal(value) || XLENGTH(value) != 1) error("'f' must return one double");
    return ScalarReal(REAL(value)[0]);
}"#,
    tests: &[r#"SEXP count_true(SEXP list, SEXP test, SEXP env)
{
    int count = 0;
    for (R_xlen_t i = 0; i < xlength(list); i++) {
        SEXP verdict = eval(lang2(test, VECTOR_ELT(list, i)), env);
        if (xlength(verdict) == 1) count += LOGICAL(verdict)[0]; //~ warning: `verdict` comes from R code
    }
    return ScalarInteger(count);
}
SEXP copied(SEXP call, SEXP x, SEXP env)
{
    SEXP value = PROTECT(eval(call, env)), out = allocVector(REALSXP, XLENGTH(x));
    if (!isReal(value)) error("no doubles");
    memcpy(REAL(out), REAL(value), XLENGTH(x) * sizeof(double)); //~ warning: past its end
    UNPROTECT(1);
    return out;
}
SEXP clock_time(void)
{
    SEXP now = eval(lang1(install("Sys.time")), R_BaseEnv);
    return ScalarReal(xlength(now) == 1 ? REAL(now)[0] : 0); //~ note
}"#],
    help: Some("test the result's type and length, or read it with `asReal()` or its kin"),
    hooks: &[Hook::Type(wrong_type), Hook::Overrun(too_short), Hook::Alone(Alone::Unreached(Severity::Note))],
};

fn wrong_type(run: &mut RunView, mismatch: &TypeMismatch) -> Option<Draft> {
    let (TypeSource::Callback(evaluation), Suspect { call, object, .. }) = (mismatch.comes_from, mismatch.suspect)
    else {
        return None;
    };
    let is_distrusted = !mismatch.is_compared && is_distrusted(run, call.at, object, evaluation);
    let rest = format!("but {} comes from R code and may be {}", mismatch.name, mismatch.types());
    let draft =
        mismatch.draft(run, RULE.name, Severity::warning_if(is_distrusted || mismatch.guard.is_some()), rest)?;
    Some(given_at(run, evaluation, draft))
}

fn too_short(run: &mut RunView, access: Subscript, overrun: &Overrun) -> Option<Draft> {
    let &Overrun::Callback(ref witness, evaluation) = overrun else { return None };
    let severity = Severity::warning_if(is_distrusted(run, access.at, access.object, evaluation));
    witness.draft(run, RULE.name, severity, false).map(|draft| given_at(run, evaluation, draft))
}

fn given_at(run: &RunView, evaluation: EventIndex, mut draft: Draft) -> Draft {
    draft.related.insert(0, (places::at(run, evaluation), "R code gives it here".into()));
    draft
}

/// Whether the result of a function that the caller chooses is checked or converted, though not enough.
fn is_distrusted(run: &mut RunView, at: EventIndex, object: ObjectId, evaluation: EventIndex) -> bool {
    let Some((path, _)) = run.cx.argument_behind(object) else { return false };
    let [code, length] = [Op::TypeOf, Op::Length].map(|op| run.cx.apply(op, &[path]));
    let result = run.cx.foreign(path, Role::Object);
    let is_converted = calls::last_on(run, at, &[Operation::Coerce], result).is_some();
    let is_tested = guards::first_test(run, at, |_, _, term| term == code || term == length).is_some();
    (is_converted || is_tested) && run.glance_at(evaluation, |run| calls_users_function(run, evaluation))
}

/// Whether what is evaluated is an argument, or a call of one.
fn calls_users_function(run: &mut RunView, evaluation: EventIndex) -> bool {
    let Some(call) = LibraryCall::at(run, evaluation) else { return false };
    let head = run.cx.map_objects(&call.arguments[0], |cx, id| match cx.origin(id) {
        Origin::Cons => objects::link(cx, &cx.reference(id), layout::CAR),
        _ => cx.reference(id),
    });
    values::objects(run, &head).iter().any(|case| run.argument_path(case.1).is_some_and(|path| run.is_param(path)))
}
