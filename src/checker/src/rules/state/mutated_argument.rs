use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "change a `duplicate()` of it";

pub const RULE: Rule = Rule {
    name: "mutated-argument",
    set: Set::State,
    summary: "an argument that is changed in place",
    docs: "\
`.Call` passes the caller's own object, which other variables and even the constants in R code may share.
`coerceVector()` gives its argument back if that has the type already, and `shallow_duplicate()` shares the elements.

It is a warning where the code takes the object for a copy, and returns it. Otherwise it is a note, since some routines are meant to
change their argument. Code that asks `MAYBE_SHARED()` or its kin isn't reported.",
    faulty: "\
SEXP zero_first(SEXP x)
{
    SEXP out = coerceVector(x, REALSXP);
    if (XLENGTH(out) > 0) REAL(out)[0] = 0; //~ warning: the argument `x`
    return out;
}",
    mended: "\
SEXP zero_first(SEXP x)
{
    SEXP out = isReal(x) ? duplicate(x) : coerceVector(x, REALSXP);
    if (XLENGTH(out) > 0) REAL(out)[0] = 0;
    return out;
}",
    tests: &[
        "\
SEXP classed(SEXP x) { setAttrib(x, R_ClassSymbol, mkString(\"thing\")); return x; } //~ note: attributes
SEXP sorted(SEXP x) { R_rsort(REAL(x), LENGTH(x)); return x; } //~ note: elements
SEXP cleared(SEXP x) { memset(RAW(x), 0, XLENGTH(x)); return x; } //~ note
SEXP unless_shared(SEXP x)
{
    if (MAYBE_SHARED(x)) x = duplicate(x);
    SET_STRING_ELT(x, 0, NA_STRING);
    return x;
}
SEXP one_level_down(SEXP list)
{
    SEXP out = shallow_duplicate(list);
    INTEGER(VECTOR_ELT(out, 0))[0] = 1; //~ warning: `list[[1]]`
    return out;
}
SEXP one_level_down_mended(SEXP list)
{
    SEXP out = duplicate(list);
    INTEGER(VECTOR_ELT(out, 0))[0] = 1;
    return out;
}",
    ],
    check: |subject| findings(subject, Fault::MutatedArgument, HELP),
};
