use crate::evidence::{Draft, Repeats, RunView, TypeMismatch, TypeSource, require, types};
use crate::{Alone, Hook, Rule, Set, Severity};
use sextant_shape::Type;

pub const RULE: Rule = Rule {
    name: "loose-guard",
    set: Set::Types,
    summary: "a guard that lets through a type that the code can't read",
    docs: "\
`isNumeric()` accepts integer and logical vectors, `isVector()` accepts lists, and `isNewList()` accepts `NULL`. The
last branch of a dispatch gets all that the guard allows and the other branches don't take.

It is a warning, since the guard shows that the type is expected. It is a note where only `XLENGTH()` refuses `NULL`, or
where code that can't be followed may check more.",
    faulty: r#"SEXP total(SEXP x)
{
    if (!isNumeric(x)) error("'x' must be numeric");
    const double *values = REAL(x); //~ warning: may be logical or integer
    double sum = 0;
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) sum += values[i];
    return ScalarReal(sum);
}"#,
    mended: r#"SEXP total(SEXP x)
{
    if (!isNumeric(x)) error("'x' must be numeric");
    const double *values = REAL(coerceVector(x, REALSXP));
    double sum = 0;
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) sum += values[i];
    return ScalarReal(sum);
}"#,
    tests: &[r#"static void need_atomic(SEXP x) { if (!isVectorAtomic(x) || XLENGTH(x) < 1) error("no vector"); }
SEXP last_branch(SEXP x)
{
    need_atomic(x);
    if (isString(x)) return ScalarString(STRING_ELT(x, 0));
    return ScalarReal(isReal(x) ? REAL(x)[0] : INTEGER(x)[0]); //~ warning: complex or raw
}
SEXP last_branch_mended(SEXP x)
{
    if (!isNumeric(x) || XLENGTH(x) < 1) error("no numbers");
    return ScalarReal(isReal(x) ? REAL(x)[0] : INTEGER(x)[0]);
}
SEXP same_type(SEXP x)
{
    if (!isReal(x) && !isInteger(x)) error("no numbers");
    SEXP out = allocVector(TYPEOF(x), 1);
    REAL(out)[0] = 1; //~ warning: may be integer
    return out;
}
SEXP null_has_no_elements(SEXP list)
{
    if (!isNewList(list)) error("no list");
    R_xlen_t i = 0, total = 0;
    while (i < xlength(list)) total += xlength(VECTOR_ELT(list, i++));
    return ScalarReal(total);
}
SEXP each_element(SEXP list)
{
    double sum = 0;
    for (R_xlen_t i = 0; i < xlength(list); i++) {
        SEXP part = VECTOR_ELT(list, i);
        if (!isNumeric(part) || XLENGTH(part) != 1) error("no number");
        sum += REAL(part)[0]; //~ warning: `list[[i]]`
    }
    return ScalarReal(sum);
}"#],
    help: Some("test for the very type that is read, or convert with `coerceVector()`"),
    hooks: &[Hook::Type(check), Hook::Alone(Alone::Unreached(Severity::Warning))],
};

fn check(run: &mut RunView, mismatch: &TypeMismatch) -> Option<Draft> {
    require(mismatch.comes_from == TypeSource::Argument && mismatch.guard.is_some())?;
    // That `XLENGTH()` refuses `NULL` is as good as a check.
    let severity = Severity::warning_if(!types::is_lax(mismatch.suspect.wanted) || mismatch.found != [Type::Null]);
    let draft =
        mismatch.draft(run, RULE.name, severity, format!("but {} may be {}", mismatch.name, mismatch.types()))?;
    Some(Draft { repeats: Repeats::OnSameObject, ..draft })
}
