use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "return `R_NilValue`";

pub const RULE: Rule = Rule {
    name: "returned-c-null",
    set: Set::Types,
    summary: "a routine that returns C's `NULL`",
    docs: "\
R warns that it is \"converting NULL pointer to R NULL\". Other C code that calls the routine crashes.

It is an error where `return NULL` is sure to be reachable, a warning where the data decides or a helper returns it,
and a note where a variable may keep its first value.",
    faulty: "\
SEXP head_or_nothing(SEXP list)
{
    if (TYPEOF(list) != VECSXP || XLENGTH(list) == 0) return NULL; //~ error
    return VECTOR_ELT(list, 0);
}",
    mended: "\
SEXP head_or_nothing(SEXP list)
{
    if (TYPEOF(list) != VECSXP || XLENGTH(list) == 0) return R_NilValue;
    return VECTOR_ELT(list, 0);
}",
    tests: &[r#"static SEXP first(SEXP list)
{
    if (xlength(list) == 0) return NULL; //~ warning
    return VECTOR_ELT(list, 0);
}
SEXP passed_on(SEXP list) { return first(list); }
SEXP tested(SEXP list) { SEXP found = first(list); return found ? found : R_NilValue; }
SEXP greets(void) { Rprintf("hello\n"); return NULL; } //~ error
SEXP after_error(SEXP x)
{
    if (isReal(x)) return x;
    error("no doubles");
    return NULL;
}"#],
    check: |subject| findings(subject, Fault::ReturnedCNull, HELP),
};
