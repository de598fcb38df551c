use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "give each dimension as many names as its extent, or `R_NilValue`, and set `dim` first";

pub const RULE: Rule = Rule {
    name: "dimnames-length",
    set: Set::Sizes,
    summary: "`dimnames` that don't fit the extents",
    docs: "\
R raises an error if the names of a dimension are more or fewer than its extent, if there are more dimensions in
`dimnames` than in `dim`, or if there is no `dim` yet.

It is an error where that is always so, a warning where it is for most inputs or for checked arguments, and a note where
it depends on what the caller passes.",
    faulty: "\
SEXP table(void)
{
    SEXP out = PROTECT(allocMatrix(STRSXP, 3, 2)), labels = PROTECT(allocVector(VECSXP, 2));
    SET_VECTOR_ELT(labels, 0, allocVector(STRSXP, 2));
    setAttrib(out, R_DimNamesSymbol, labels); //~ error: names 2, extent 3
    UNPROTECT(2);
    return out;
}",
    mended: "\
SEXP table(void)
{
    SEXP out = PROTECT(allocMatrix(STRSXP, 3, 2)), labels = PROTECT(allocVector(VECSXP, 2));
    SET_VECTOR_ELT(labels, 1, allocVector(STRSXP, 2));
    setAttrib(out, R_DimNamesSymbol, labels);
    UNPROTECT(2);
    return out;
}",
    tests: &[r#"static SEXP labelled_like(SEXP x, int rows, int columns)
{
    if (!isReal(x) || !isMatrix(x)) error("no matrix");
    SEXP out = PROTECT(allocMatrix(STRSXP, rows, columns));
    setAttrib(out, R_DimNamesSymbol, getAttrib(x, R_DimNamesSymbol)); //~ warning: for its rows
    UNPROTECT(1);
    return out;
}
SEXP transposed(SEXP x) { return labelled_like(x, ncols(x), nrows(x)); }
SEXP upright(SEXP x) { return labelled_like(x, nrows(x), ncols(x)); }
SEXP too_early(void)
{
    SEXP out = PROTECT(allocVector(STRSXP, 4));
    setAttrib(out, R_DimNamesSymbol, allocVector(VECSXP, 2)); //~ error: no `dim`
    UNPROTECT(1);
    return out;
}"#],
    check: |subject| findings(subject, Fault::DimnamesLength, HELP),
};
