use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "add a `default` or an `else` that raises an error";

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
    check: |subject| findings(subject, Fault::TypeSwitchGap, HELP),
};
