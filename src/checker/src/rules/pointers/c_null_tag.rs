use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

pub const RULE: Rule = Rule {
    name: "c-null-tag",
    set: Set::Pointers,
    summary: "C's null pointer as an external pointer's tag or protected value",
    docs: "\
Both fields hold R objects, and \"none\" is `R_NilValue`. R crashes when it follows a null pointer there, as in
`object.size()` or `saveRDS()`. It is an error.",
    faulty: "\
static int count;
SEXP counter(void)
{
    return R_MakeExternalPtr(&count, NULL, R_NilValue); //~ error
}",
    mended: "\
static int count;
SEXP counter(void)
{
    return R_MakeExternalPtr(&count, R_NilValue, R_NilValue);
}",
    tests: &["\
SEXP empty(void) { return R_MakeExternalPtr(NULL, R_NilValue, R_NilValue); }
SEXP clear(SEXP handle) { R_SetExternalPtrProtected(handle, 0); return handle; } //~ error"],
    check: |subject| findings(subject, Fault::CNullTag, "write R_NilValue"),
};
