use crate::evidence::{Draft, RunView, TypeMismatch, TypeSource, guards};
use crate::{Hook, Rule, Set, Severity};
use sextant_shape::Type;

pub const RULE: Rule = Rule {
    name: "null-attribute",
    set: Set::Types,
    summary: "an attribute that is read though it may be absent",
    docs: "\
`getAttrib()` gives `R_NilValue` for an attribute that isn't there, and so does either element of `dimnames`. The
accessors raise an error on that.

It is a warning for the names, `dim`, `dimnames` or class of an argument whose type the routine checks, and otherwise a
note.",
    faulty: r#"SEXP first_name(SEXP x)
{
    if (!isReal(x) || XLENGTH(x) < 1) error("'x' must have a double");
    SEXP names = getAttrib(x, R_NamesSymbol);
    return ScalarString(STRING_ELT(names, 0)); //~ warning: `names(x)` may be NULL
}"#,
    mended: r#"SEXP first_name(SEXP x)
{
    if (!isReal(x) || XLENGTH(x) < 1) error("'x' must have a double");
    SEXP names = getAttrib(x, R_NamesSymbol);
    return ScalarString(isNull(names) ? NA_STRING : STRING_ELT(names, 0));
}"#,
    tests: &["\
static const int *extents(SEXP x) { return INTEGER(getAttrib(x, R_DimSymbol)); } //~ warning: `dim(x)`
SEXP rows(SEXP x) { if (!isReal(x)) error(\"no doubles\"); return ScalarInteger(extents(x)[0]); }
SEXP rows_mended(SEXP x) { if (!isMatrix(x)) error(\"no matrix\"); return ScalarInteger(extents(x)[0]); }
SEXP column_name(SEXP x)
{
    if (!isReal(x) || !isMatrix(x) || ncols(x) < 1) error(\"no matrix\");
    SEXP labels = getAttrib(x, R_DimNamesSymbol);
    if (isNull(labels)) return R_NilValue;
    return ScalarString(STRING_ELT(VECTOR_ELT(labels, 1), 0)); //~ warning: may be NULL
}
SEXP named_count(SEXP x)
{
    if (!isReal(x)) error(\"no doubles\");
    SEXP names = getAttrib(x, R_NamesSymbol);
    int count = 0;
    for (int i = 0; i < length(names); i++) count += STRING_ELT(names, i) != R_BlankString;
    return ScalarInteger(count);
}
SEXP same_length(SEXP list)
{
    SEXP names = getAttrib(list, R_NamesSymbol);
    if (!isNewList(list) || LENGTH(names) != LENGTH(list)) error(\"no named list\");
    int count = 0;
    for (int i = 0; i < LENGTH(list); i++) count += STRING_ELT(names, i) != R_BlankString;
    return ScalarInteger(count);
}
SEXP unit(SEXP x) { return ScalarString(STRING_ELT(getAttrib(x, install(\"unit\")), 0)); } //~ note"],
    help: Some("test the attribute with `isNull()` first"),
    hooks: &[Hook::Type(check)],
};

fn check(run: &mut RunView, mismatch: &TypeMismatch) -> Option<Draft> {
    let TypeSource::Attribute(owner, is_standard) = mismatch.comes_from else { return None };
    let is_expected = is_standard && guards::is_type_checked(run, mismatch.suspect.call.at, owner).is_some();
    let mut null = mismatch.clone();
    null.found = vec![Type::Null];
    null.draft(run, RULE.name, Severity::warning_if(is_expected), format!("but {} may be NULL", mismatch.name))
}
