use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "allocate it with `allocMatrix()`, which sets both";

pub const RULE: Rule = Rule {
    name: "dim-product",
    set: Set::Sizes,
    summary: "a `dim` whose product isn't the length",
    docs: "\
R raises the error \"dims do not match the length of object\".

It is an error where they always differ, a warning where they do for most inputs or for checked arguments, and a note
where it depends on what the caller passes.",
    faulty: "\
SEXP grid(void)
{
    SEXP out = PROTECT(allocVector(STRSXP, 6)), dim = allocVector(INTSXP, 2);
    INTEGER(dim)[0] = INTEGER(dim)[1] = 3;
    setAttrib(out, R_DimSymbol, dim); //~ error: product 9, length 6
    UNPROTECT(1);
    return out;
}",
    mended: "\
SEXP grid(void)
{
    return allocMatrix(STRSXP, 3, 2);
}",
    tests: &[r#"static SEXP shaped_like(SEXP x, R_xlen_t n)
{
    SEXP out = PROTECT(allocVector(STRSXP, n));
    setAttrib(out, R_DimSymbol, getAttrib(x, R_DimSymbol)); //~ warning
    UNPROTECT(1);
    return out;
}
SEXP per_row(SEXP x) { if (!isReal(x)) error("no doubles"); return shaped_like(x, nrows(x)); }
SEXP per_cell(SEXP x) { return shaped_like(x, XLENGTH(x)); }
SEXP by_extents(SEXP x) { return shaped_like(x, (R_xlen_t) nrows(x) * ncols(x)); }"#],
    check: |subject| findings(subject, Fault::DimProduct, HELP),
};
