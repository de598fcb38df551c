use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "give every path the same type";

pub const RULE: Rule = Rule {
    name: "unstable-type",
    set: Set::Types,
    summary: "a result whose type depends on the data",
    docs: "\
Callers that bind results together, or hand them to `vapply()`, fail for the rare input that takes the other path. A
type that follows an argument's type or an option isn't reported, nor is `NULL`.

It is a warning where only the shortcut for an empty result has another type, and otherwise a note.",
    faulty: "\
SEXP lengths_of(SEXP list)
{
    R_xlen_t n = xlength(list);
    if (n == 0) return allocVector(LGLSXP, 0); //~ warning: logical or integer
    SEXP out = allocVector(INTSXP, n);
    for (R_xlen_t i = 0; i < n; i++) INTEGER(out)[i] = length(VECTOR_ELT(list, i));
    return out;
}",
    mended: "\
SEXP lengths_of(SEXP list)
{
    R_xlen_t n = xlength(list);
    SEXP out = allocVector(INTSXP, n);
    for (R_xlen_t i = 0; i < n; i++) INTEGER(out)[i] = length(VECTOR_ELT(list, i));
    return out;
}",
    tests: &["\
SEXP first_positive(SEXP x)
{
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        if (REAL(x)[i] > 0) return ScalarReal(REAL(x)[i]); //~ note
    return ScalarLogical(NA_LOGICAL);
}
SEXP by_type(SEXP x) { return isReal(x) ? ScalarReal(0) : ScalarInteger(0); }
SEXP by_option(SEXP exact) { return asLogical(exact) ? ScalarInteger(0) : ScalarReal(0); }"],
    check: |subject| findings(subject, Fault::UnstableType, HELP),
};
