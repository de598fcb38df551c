use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "R's `NULL` is `R_NilValue`";

pub const RULE: Rule = Rule {
    name: "c-null-object",
    set: Set::Types,
    summary: "C's `NULL` where a function of R's API needs an object",
    docs: "\
A `SEXP` is never the null pointer. R follows it and crashes, at once or when the object that holds it is next used.

It is an error where it is always null, and a note where it is null for some arguments.",
    faulty: "\
SEXP empty_slot(void)
{
    SEXP out = allocVector(VECSXP, 1);
    SET_VECTOR_ELT(out, 0, NULL); //~ error
    return out;
}",
    mended: "\
SEXP empty_slot(void)
{
    SEXP out = allocVector(VECSXP, 1);
    SET_VECTOR_ELT(out, 0, R_NilValue);
    return out;
}",
    tests: &["\
SEXP optional(SEXP wanted)
{
    SEXP extra = NULL;
    if (asLogical(wanted) == TRUE) extra = ScalarReal(1);
    return list1(extra); //~ note: `extra`
}
SEXP optional_mended(SEXP wanted)
{
    SEXP extra = NULL;
    int is_wanted = asLogical(wanted) == TRUE;
    if (is_wanted) extra = ScalarReal(1);
    R_CheckUserInterrupt();
    return is_wanted ? list1(extra) : R_NilValue;
}"],
    check: |subject| findings(subject, Fault::CNullObject, HELP),
};
