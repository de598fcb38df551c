use crate::evidence::{Draft, RunView, TypeMismatch, TypeSource};
use crate::{Alone, Hook, Rule, Set, Severity};

pub const RULE: Rule = Rule {
    name: "wrong-type",
    set: Set::Types,
    summary: "an accessor or a setter on an object of another type",
    docs: "\
`REAL()`, `INTEGER()`, `STRING_ELT()`, `SET_VECTOR_ELT()` and their kin raise an error on any other type than their own.
`REAL_ELT()` and the other `_ELT` accessors of numbers don't check, and read garbage.

It is an error where the type is always wrong, and a warning where it is wrong for a type of argument that a guard lets
through.",
    faulty: "\
SEXP halves(SEXP count)
{
    SEXP out = allocVector(INTSXP, 1);
    REAL(out)[0] = asReal(count) / 2; //~ error: `out` is integer
    return out;
}",
    mended: "\
SEXP halves(SEXP count)
{
    SEXP out = allocVector(REALSXP, 1);
    REAL(out)[0] = asReal(count) / 2;
    return out;
}",
    tests: &[r#"#define PUT(list, i, text) SET_VECTOR_ELT(list, i, mkString(text))
static void label(SEXP names) { PUT(names, 0, "a"); } //~ error: is character
SEXP by_macro(void) { SEXP names = allocVector(STRSXP, 1); label(names); return names; }
SEXP by_macro_mended(void) { SEXP names = allocVector(VECSXP, 1); label(names); return names; }
SEXP after_coercion(SEXP x) { return ScalarReal(REAL_ELT(coerceVector(x, INTSXP), 0)); } //~ error
SEXP in_a_case(SEXP x)
{
    switch (TYPEOF(x)) {
    case LGLSXP: return ScalarInteger(XLENGTH(x) ? INTEGER(x)[0] : 0);
    case INTSXP: return ScalarInteger(XLENGTH(x) ? LOGICAL(x)[0] : 0); //~ error: `x` is integer
    default: return R_NilValue;
    }
}
SEXP of_dim(SEXP x)
{
    if (!isMatrix(x)) error("no matrix");
    return ScalarReal(REAL(getAttrib(x, R_DimSymbol))[0]); //~ error: is integer
}
SEXP alike(SEXP x, SEXP y)
{
    if (!isReal(x) && !isInteger(x)) error("no numbers");
    if (TYPEOF(x) != TYPEOF(y) || XLENGTH(y) < 1) error("unlike");
    return isReal(x) ? ScalarReal(REAL(y)[0]) : ScalarInteger(INTEGER(y)[0]);
}"#],
    help: Some("use the accessor that goes with the type, or allocate the type that the accessor needs"),
    hooks: &[Hook::Type(check), Hook::Alone(Alone::Unreached(Severity::Warning))],
};

fn check(run: &mut RunView, mismatch: &TypeMismatch) -> Option<Draft> {
    let (severity, how_often) = match mismatch.comes_from {
        _ if mismatch.is_of_strings => return None,
        TypeSource::Certain => (Severity::Error, ""),
        TypeSource::Paths => (Severity::warning_if(mismatch.guard.is_some()), " on some paths"),
        _ => return None,
    };
    mismatch.draft(run, RULE.name, severity, format!("but {} is {}{how_often}", mismatch.name, mismatch.types()))
}
