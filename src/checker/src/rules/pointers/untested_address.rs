use crate::handles::made;
use crate::rules::observed::findings;
use crate::{Finding, Rule, Set, Severity, Subject};
use crate::faults::Fault;

pub const RULE: Rule = Rule {
    name: "untested-address",
    set: Set::Pointers,
    summary: "the address in an external pointer, used with no test for the null pointer",
    docs: "\
R sets the address to null when a handle is saved and loaded, or sent to another process, as `R_ClearExternalPtr()` does.
The next use crashes R.

It is a warning. It is a note if the use depends on conditions that may rule the null pointer out, or if the package's
handles never outlive a call.",
    faulty: "\
SEXP tick(SEXP handle)
{
    if (TYPEOF(handle) != EXTPTRSXP) error(\"not a counter\");
    int *count = R_ExternalPtrAddr(handle);
    return ScalarInteger(++*count); //~ warning
}",
    mended: "\
SEXP tick(SEXP handle)
{
    if (TYPEOF(handle) != EXTPTRSXP) error(\"not a counter\");
    int *count = R_ExternalPtrAddr(handle);
    if (!count) error(\"this counter is no longer valid\");
    return ScalarInteger(++*count);
}",
    tests: &["\
typedef struct { double total; int count; } meter;
static meter *unchecked(SEXP h) { if (TYPEOF(h) != EXTPTRSXP) error(\"no\"); return R_ExternalPtrAddr(h); }
static meter *checked(SEXP h) { if (!R_ExternalPtrAddr(h)) error(\"gone\"); return unchecked(h); }
SEXP total(SEXP h) { return ScalarReal(unchecked(h)->total); } //~ warning
SEXP count(SEXP h) { return ScalarInteger(checked(h)->count); }
SEXP release(SEXP h) { free(unchecked(h)); R_ClearExternalPtr(h); return R_NilValue; }"],
    check,
};

fn check(subject: &Subject) -> Vec<Finding> {
    let stays_inside = subject.whole && made(subject).next().is_some() && made(subject).all(|made| made.is_lent());
    let found = findings(subject, Fault::UntestedAddress, "raise an error if the address is null").into_iter();
    found.map(|it| if stays_inside { Finding { severity: Severity::Note, ..it } } else { it }).collect()
}
