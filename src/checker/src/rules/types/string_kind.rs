use crate::rules::observed::string_findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str =
    "`mkChar()` and `STRING_ELT()` give a CHARSXP; `mkString()` and `ScalarString()` give a character vector";

pub const RULE: Rule = Rule {
    name: "string-kind",
    set: Set::Types,
    summary: "a CHARSXP where a character vector is needed, or the other way round",
    docs: "\
A character vector (STRSXP) holds strings (CHARSXP). `SET_STRING_ELT()`, `CHAR()` and `ScalarString()` take a string.
Lists, attributes and variables hold vectors, and R code never passes a bare string. Both are a `SEXP` to the compiler.

It is an error, or a warning for an argument whose type isn't tested. It is a note for a list that isn't returned, and in
a package that both returns bare strings and takes them back.",
    faulty: r#"SEXP first_letter(SEXP text)
{
    if (!isString(text) || XLENGTH(text) != 1) error("'text' must be one string");
    return ScalarInteger(CHAR(text)[0]); //~ error: `text` is character
}"#,
    mended: r#"SEXP first_letter(SEXP text)
{
    if (!isString(text) || XLENGTH(text) != 1) error("'text' must be one string");
    return ScalarInteger(CHAR(STRING_ELT(text, 0))[0]);
}"#,
    tests: &[
        r#"SEXP unguarded(SEXP name) { return install(translateChar(name)); } //~ warning
SEXP through_as_char(SEXP name) { return install(translateChar(asChar(name))); }
SEXP nested(SEXP x) { return ScalarString(mkString("a")); } //~ error: is character
SEXP twice(SEXP x) { return ScalarString(STRING_ELT(STRING_ELT(x, 0), 0)); } //~ error: is a CHARSXP
SEXP classed(void)
{
    SEXP out = PROTECT(allocVector(VECSXP, 0));
    setAttrib(out, R_ClassSymbol, mkChar("thing")); //~ error
    UNPROTECT(1);
    return out;
}
SEXP split(SEXP x)
{
    SEXP out = PROTECT(allocVector(VECSXP, XLENGTH(x))), fine = PROTECT(allocVector(VECSXP, XLENGTH(x)));
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) {
        SET_VECTOR_ELT(out, i, STRING_ELT(x, i)); //~ error
        SET_VECTOR_ELT(fine, i, ScalarString(STRING_ELT(x, i)));
    }
    out = list2(out, fine);
    UNPROTECT(2);
    return out;
}"#,
    ],
    check: |subject| string_findings(subject, Fault::StringKind, HELP),
};
