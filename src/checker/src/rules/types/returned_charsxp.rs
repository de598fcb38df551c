use crate::rules::observed::string_findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "wrap it in `ScalarString()`, or make it with `mkString()`";

pub const RULE: Rule = Rule {
    name: "returned-charsxp",
    set: Set::Types,
    summary: "a routine that returns a CHARSXP",
    docs: "\
A CHARSXP is one string of a character vector. In R it prints as `<CHARSXP: \"a\">`, and nearly every function refuses it.

It is an error. It is a note in a package that has routines that take bare strings back.",
    faulty: r#"SEXP version(void)
{
    return mkChar("1.0"); //~ error
}"#,
    mended: r#"SEXP version(void)
{
    return mkString("1.0");
}"#,
    tests: &[
        r#"static SEXP last(SEXP x) { return STRING_ELT(x, XLENGTH(x) - 1); }
SEXP last_string(SEXP x)
{
    if (XLENGTH(x) == 0) return R_NilValue;
    return last(x); //~ error
}
SEXP last_string_mended(SEXP x) { return XLENGTH(x) ? ScalarString(last(x)) : R_NilValue; }
SEXP missing(SEXP x)
{
    if (XLENGTH(x) == 0) return NA_STRING; //~ error
    Rprintf("some\n");
    return ScalarString(last(x));
}"#,
    ],
    check: |subject| string_findings(subject, Fault::ReturnedCharsxp, HELP),
};
