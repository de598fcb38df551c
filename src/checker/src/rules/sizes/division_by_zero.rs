use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "test the divisor first";

pub const RULE: Rule = Rule {
    name: "division-by-zero",
    set: Set::Sizes,
    summary: "a size or an index that is divided by what may be zero",
    docs: "\
Integer division by zero kills the R process on x86, and so does `%`. The usual causes are a count that may be 0, and
the recycling of an empty vector.

It is a warning if the routine checks the divisor, or the type of the vector whose length it is, and lets 0 through.
Otherwise it is a note.",
    faulty: r#"SEXP chunks(SEXP x, SEXP size)
{
    int width = asInteger(size);
    if (width < 0) error("'size' can't be negative");
    return allocVector(VECSXP, XLENGTH(x) / width); //~ warning: divided by zero
}"#,
    mended: r#"SEXP chunks(SEXP x, SEXP size)
{
    int width = asInteger(size);
    if (width < 1) error("'size' must be positive");
    return allocVector(VECSXP, XLENGTH(x) / width);
}"#,
    tests: &[r#"static SEXP recycle(SEXP x, R_xlen_t n)
{
    SEXP out = allocVector(STRSXP, n);
    for (R_xlen_t i = 0; i < n; i++) SET_STRING_ELT(out, i, STRING_ELT(x, i % XLENGTH(x))); //~ warning: `length(x)` is 0
    return out;
}
SEXP to_fit(SEXP x, SEXP y) { if (!isString(x)) error("no strings"); return recycle(x, XLENGTH(y)); }
SEXP twice(SEXP x) { if (!isString(x)) error("no strings"); return recycle(x, 2 * XLENGTH(x)); }
SEXP unchecked(SEXP x, SEXP by) { return allocVector(VECSXP, LENGTH(x) / asInteger(by)); } //~ note"#],
    check: |subject| findings(subject, Fault::DivisionByZero, HELP),
};
