use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

pub const RULE: Rule = Rule {
    name: "external-first-cell",
    set: Set::Border,
    summary: "a `.External` routine that takes the first cell of its list for an argument",
    docs: "The first cell holds the routine's own name or address, and the arguments follow it. It is an error.",
    faulty: "\
SEXP twice(SEXP args)
{
    return ScalarReal(2 * asReal(CAR(args))); //~ error
}
static const R_ExternalMethodDef externals[] = {{\"twice\", (DL_FUNC) &twice, 1}, {NULL, NULL, 0}};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, NULL, NULL, NULL, externals); }",
    mended: "\
SEXP twice(SEXP args)
{
    return ScalarReal(2 * asReal(CADR(args)));
}
static const R_ExternalMethodDef externals[] = {{\"twice\", (DL_FUNC) &twice, 1}, {NULL, NULL, 0}};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, NULL, NULL, NULL, externals); }",
    tests: &["\
--- src/code.c
SEXP total(SEXP args)
{
    double sum = 0;
    for (; args != R_NilValue; args = CDR(args)) sum += asReal(CAR(args)); //~ error
    return ScalarReal(sum);
}
SEXP count(SEXP args) { return ScalarInteger(length(args) - 1); }
--- R/code.R
total <- function(...) .External(\"total\", ...) / .External(\"count\", ...)"],
    check: |subject| findings(subject, Fault::ExternalFirstCell, "start at CDR(args)"),
};
