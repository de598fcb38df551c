use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "test the length first";

pub const RULE: Rule = Rule {
    name: "empty-input",
    set: Set::Sizes,
    summary: "an element of a vector that may be empty or too short",
    docs: "\
R has vectors of length 0, and a test of the type lets them through. Their element 0 is garbage or a crash, and a
length of `n - 1` is an error.

It is a warning if the routine checks the argument's type and asks for its length, or checks for too low a length.
Otherwise it is a note, as for a scalar that the caller is trusted to pass.",
    faulty: r#"SEXP last(SEXP x)
{
    if (!isReal(x)) error("'x' must be double");
    return ScalarReal(REAL(x)[XLENGTH(x) - 1]); //~ warning: when `length(x)` is 0
}"#,
    mended: r#"SEXP last(SEXP x)
{
    if (!isReal(x)) error("'x' must be double");
    return ScalarReal(XLENGTH(x) > 0 ? REAL(x)[XLENGTH(x) - 1] : NA_REAL);
}"#,
    tests: &[r#"SEXP running(SEXP x)
{
    if (!isInteger(x)) error("no integers");
    SEXP out = allocVector(INTSXP, XLENGTH(x));
    INTEGER(out)[0] = 0; //~ warning: `out`
    for (R_xlen_t i = 1; i < XLENGTH(x); i++) INTEGER(out)[i] = INTEGER(out)[i - 1] + INTEGER(x)[i];
    return out;
}
SEXP third(SEXP x)
{
    if (XLENGTH(x) < 2) error("too short");
    return VECTOR_ELT(x, 2); //~ warning: index 2
}
SEXP gaps(SEXP x)
{
    if (!isString(x)) error("no strings");
    return allocVector(STRSXP, XLENGTH(x) - 1); //~ warning: negative size
}
SEXP at_least_once(SEXP x)
{
    if (!isInteger(x)) error("no integers");
    int i = 0, sum = 0;
    do sum += INTEGER(x)[i]; while (++i < LENGTH(x)); //~ warning
    return ScalarInteger(sum);
}
SEXP scalar(SEXP k) { return ScalarInteger(INTEGER(k)[0]); } //~ note
SEXP scalar_mended(SEXP k) { return ScalarInteger(asInteger(k) == NA_INTEGER ? 0 : INTEGER(k)[0]); }"#],
    check: |subject| findings(subject, Fault::EmptyInput, HELP),
};
