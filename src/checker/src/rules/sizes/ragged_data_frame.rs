use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "give every column, and the row names, one length";

pub const RULE: Rule = Rule {
    name: "ragged-data-frame",
    set: Set::Sizes,
    summary: "a data frame whose columns or row names differ in length",
    docs: "\
R checks nothing when C code sets the class. Printing or subsetting the result then warns of a corrupt data frame, or
gives wrong rows.

It is an error where the lengths always differ, a warning where they do for most inputs or for checked arguments, and a
note where it depends on what the caller passes.",
    faulty: r#"SEXP with_gaps(SEXP x)
{
    SEXP out = PROTECT(allocVector(VECSXP, 2));
    SET_VECTOR_ELT(out, 0, allocVector(STRSXP, XLENGTH(x) + 1));
    SET_VECTOR_ELT(out, 1, allocVector(STRSXP, XLENGTH(x))); //~ error: differ in length
    setAttrib(out, R_ClassSymbol, mkString("data.frame"));
    UNPROTECT(1);
    return out;
}"#,
    mended: r#"SEXP with_gaps(SEXP x)
{
    SEXP out = PROTECT(allocVector(VECSXP, 2));
    SET_VECTOR_ELT(out, 0, allocVector(STRSXP, XLENGTH(x)));
    SET_VECTOR_ELT(out, 1, allocVector(STRSXP, XLENGTH(x)));
    setAttrib(out, R_ClassSymbol, mkString("data.frame"));
    UNPROTECT(1);
    return out;
}"#,
    tests: &[r#"static SEXP frame(SEXP first, SEXP second, int rows)
{
    SEXP out = PROTECT(allocVector(VECSXP, 2)), numbers = PROTECT(allocVector(INTSXP, 2));
    SET_VECTOR_ELT(out, 0, first);
    SET_VECTOR_ELT(out, 1, second); //~ warning: `x` and `y`
    INTEGER(numbers)[0] = NA_INTEGER;
    INTEGER(numbers)[1] = -rows;
    setAttrib(out, R_RowNamesSymbol, numbers); //~ warning: row names
    classgets(out, mkString("data.frame"));
    UNPROTECT(2);
    return out;
}
SEXP unchecked(SEXP x, SEXP y) { if (!isReal(x) || !isReal(y)) error("no doubles"); return frame(x, y, LENGTH(x)); }
SEXP checked(SEXP x, SEXP y) { if (LENGTH(x) != LENGTH(y)) error("unlike"); return frame(x, y, LENGTH(y)); }
SEXP rows_by_columns(SEXP x) { return frame(x, x, 2); }"#],
    check: |subject| findings(subject, Fault::RaggedDataFrame, HELP),
};
