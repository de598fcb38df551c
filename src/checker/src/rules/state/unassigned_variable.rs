use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "give it a first value, or raise an error on the path that skips the assignment";

pub const RULE: Rule = Rule {
    name: "unassigned-variable",
    set: Set::State,
    summary: "a variable that is read before it is assigned",
    docs: "\
The variable holds whatever the register or the stack held. For a `SEXP` that is usually a crash. Assignments through a
pointer in another function are followed too.

It is an error where it is never assigned, and a note where that depends on the arguments or the data. Where a type
decides, it is a `type-switch-gap`. A variable whose only assignment is of a constant is missed: the compiler takes it to
have that value, and its own `-Wall` reports it.",
    faulty: "\
SEXP last_length(SEXP list)
{
    int n;
    for (R_xlen_t i = 0; i < xlength(list); i++) n = length(VECTOR_ELT(list, i));
    return ScalarInteger(n); //~ note: `n` may be read
}",
    mended: "\
SEXP last_length(SEXP list)
{
    int n = 0;
    for (R_xlen_t i = 0; i < xlength(list); i++) n = length(VECTOR_ELT(list, i));
    return ScalarInteger(n);
}",
    tests: &[
        r#"static void measure(SEXP x, int *width) { if (XLENGTH(x) > 0) *width = LENGTH(STRING_ELT(x, 0)); }
SEXP through_pointer(SEXP x) { int width; measure(x, &width); return ScalarInteger(width); } //~ note: `width`
SEXP through_pointer_mended(SEXP x) { int width = 0; measure(x, &width); return ScalarInteger(width); }
static void add(int *sum, int more) { *sum += more; } //~ error: `sum`
SEXP never(SEXP x) { int sum; add(&sum, LENGTH(x)); return ScalarInteger(sum); }
SEXP by_option(SEXP method)
{
    SEXP out;
    switch (asInteger(method)) {
    case 1: out = mkString("one"); break;
    case 2: out = mkString("two"); break;
    }
    return list1(out); //~ note: `out`
}
SEXP never_cleared(SEXP x)
{
    double sum;
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) sum += REAL(x)[i];
    return ScalarReal(sum); //~ error: `sum`
}
SEXP position(SEXP x)
{
    int best;
    for (int i = 0; i < LENGTH(x); i++)
        if (REAL(x)[i] > 0) best = i;
    return ScalarInteger(best); //~ note: `best`
}
SEXP same_test(SEXP x, SEXP wanted)
{
    SEXP extra;
    int is_wanted = asLogical(wanted);
    if (is_wanted) extra = PROTECT(duplicate(x));
    SEXP out = allocVector(VECSXP, 1);
    if (is_wanted) { SET_VECTOR_ELT(out, 0, extra); UNPROTECT(1); }
    return out;
}"#,
    ],
    check: |subject| findings(subject, Fault::UnassignedVariable, HELP),
};
