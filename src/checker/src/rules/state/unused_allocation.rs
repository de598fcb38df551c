use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "return it or attach it to the result, or else remove it";

pub const RULE: Rule = Rule {
    name: "unused-allocation",
    set: Set::State,
    summary: "an object that is made but never read, stored or returned",
    docs: "\
Usually a line is missing: the names are never set, or the argument is returned in place of its copy. `coerceVector()`
and `lengthgets()` leave their argument as it is, so their result has to be kept.

It is a warning if the object is filled in, or is such a result. Otherwise it is a note.",
    faulty: r#"SEXP labelled(void)
{
    SEXP out = PROTECT(ScalarReal(1)), names = PROTECT(allocVector(STRSXP, 1)); //~ warning: `names` is filled in
    SET_STRING_ELT(names, 0, mkChar("one"));
    UNPROTECT(2);
    return out;
}"#,
    mended: r#"SEXP labelled(void)
{
    SEXP out = PROTECT(ScalarReal(1)), names = PROTECT(allocVector(STRSXP, 1));
    SET_STRING_ELT(names, 0, mkChar("one"));
    setAttrib(out, R_NamesSymbol, names);
    UNPROTECT(2);
    return out;
}"#,
    tests: &["\
SEXP wrong_one(SEXP x)
{
    SEXP out = allocVector(REALSXP, XLENGTH(x)); //~ warning
    double *doubled = REAL(out);
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) doubled[i] = 2 * REAL(x)[i];
    return x;
}
SEXP dropped(SEXP x) { PROTECT(coerceVector(x, REALSXP)); UNPROTECT(1); return x; } //~ warning: is dropped
SEXP replaced(SEXP x)
{
    SEXP out = allocVector(VECSXP, 1); //~ note: never used
    out = duplicate(x);
    return out;
}
static void fill(double *into, R_xlen_t n) { while (n--) into[n] = 1; }
SEXP through_helper(SEXP x)
{
    SEXP out = allocVector(REALSXP, XLENGTH(x)); //~ warning
    fill(REAL(out), XLENGTH(x));
    return x;
}
SEXP scratch(SEXP x)
{
    double *work = REAL(allocVector(REALSXP, 1));
    fill(work, 1);
    return ScalarReal(work[0]);
}"],
    check: |subject| findings(subject, Fault::UnusedAllocation, HELP),
};
