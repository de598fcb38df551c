use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "allocate a new object with `allocVector()`, or copy the string";

pub const RULE: Rule = Rule {
    name: "mutated-constant",
    set: Set::State,
    summary: "an object that all of R shares is changed",
    docs: "\
`ScalarLogical()` returns R's own `TRUE`, `FALSE` or `NA`, and R keeps one copy of each string. A change to one of them
shows everywhere in the session.

It is an error. It is a warning if the object is one that the package made as it loaded, and that the routine returns.",
    faulty: "\
SEXP verdict(SEXP x)
{
    SEXP out = ScalarLogical(FALSE);
    LOGICAL(out)[0] = isReal(x); //~ error: R's own
    return out;
}",
    mended: "\
SEXP verdict(SEXP x)
{
    return ScalarLogical(isReal(x));
}",
    tests: &["\
static void explain(SEXP flag) { setAttrib(flag, install(\"why\"), mkString(\"because\")); } //~ error: attributes
SEXP explained(void) { SEXP out = ScalarLogical(TRUE); explain(out); return out; }
SEXP explained_mended(void) { SEXP out = duplicate(ScalarLogical(TRUE)); explain(out); return out; }
SEXP capital(SEXP x) { *(char *) CHAR(STRING_ELT(x, 0)) = 'A'; return x; } //~ error: each string
static SEXP kept;
void R_init_sample(DllInfo *dll) { R_PreserveObject(kept = allocVector(INTSXP, 1)); }
SEXP reused(SEXP x) { INTEGER(kept)[0] = LENGTH(x); return kept; } //~ warning: every call"],
    check: |subject| findings(subject, Fault::MutatedConstant, HELP),
};
