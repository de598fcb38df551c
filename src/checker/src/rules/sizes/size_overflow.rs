use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "cast one factor to `R_xlen_t` before the multiplication";

pub const RULE: Rule = Rule {
    name: "size-overflow",
    set: Set::Sizes,
    summary: "a size that is multiplied in 32 bits",
    docs: "\
The product of two `int`s is an `int`, whatever it is assigned to. Two extents of 50,000 overflow it, and the allocation
fails or is too small. A product that only arguments of several gigabytes overflow isn't reported.

It is a warning for an R vector, if the routine checks both factors but not their product. Otherwise it is a note.",
    faulty: r#"SEXP pairs(SEXP x, SEXP y)
{
    if (!isString(x) || !isString(y)) error("need two character vectors");
    return allocVector(STRSXP, LENGTH(x) * LENGTH(y)); //~ warning: length(x) * length(y)
}"#,
    mended: r#"SEXP pairs(SEXP x, SEXP y)
{
    if (!isString(x) || !isString(y)) error("need two character vectors");
    return allocVector(STRSXP, XLENGTH(x) * XLENGTH(y));
}"#,
    tests: &[r#"static R_xlen_t triangle(int n) { return n * (n - 1) / 2; } //~ warning
SEXP distances(SEXP size) { int n = asInteger(size); if (n < 1) error("too few"); return allocVector(STRSXP, triangle(n)); }
SEXP limited(SEXP size) { int n = asInteger(size); if (n < 1 || n > 1000) error("out of range"); return allocVector(STRSXP, triangle(n)); }
SEXP tested_as_double(SEXP rows, SEXP columns)
{
    int m = asInteger(rows), n = asInteger(columns);
    if (m < 0 || n < 0 || (double) m * n > INT_MAX) error("out of range");
    return allocVector(STRSXP, m * n);
}
SEXP tested_by_division(SEXP rows, SEXP columns)
{
    int m = asInteger(rows), n = asInteger(columns);
    if (m < 1 || n < 1 || m > INT_MAX / n) error("out of range");
    return allocVector(STRSXP, m * n);
}
SEXP of_one_matrix(SEXP x) { return allocVector(STRSXP, nrows(x) * ncols(x)); }
SEXP scratch(SEXP size) { R_alloc(asInteger(size) * asInteger(size), 8); return R_NilValue; } //~ note"#],
    check: |subject| findings(subject, Fault::SizeOverflow, HELP),
};
