use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "indices run from 0 to one less than the length";

pub const RULE: Rule = Rule {
    name: "index-out-of-range",
    set: Set::Sizes,
    summary: "an index outside its vector",
    docs: "\
`SET_VECTOR_ELT()` and `SET_STRING_ELT()` raise an error. A pointer from `REAL()` or `INTEGER()` reads garbage or
corrupts the heap, and so do `memcpy()`, `memset()` and BLAS. Blocks from `R_alloc()` and `malloc()` are checked too.

It is an error where the index is always outside, and a warning where a loop takes it outside for every ordinary input,
or a check is off by one. An index that comes from the data with no check at all is a note. Arrays on the stack aren't
checked.",
    faulty: r#"SEXP steps(SEXP x)
{
    if (!isReal(x) || XLENGTH(x) < 1) error("'x' must have a double");
    R_xlen_t n = XLENGTH(x);
    SEXP out = allocVector(REALSXP, n - 1);
    for (R_xlen_t i = 1; i < n; i++)
        REAL(out)[i] = REAL(x)[i] - REAL(x)[i - 1]; //~ warning: index length(x) - 1, length length(x) - 1
    return out;
}"#,
    mended: r#"SEXP steps(SEXP x)
{
    if (!isReal(x) || XLENGTH(x) < 1) error("'x' must have a double");
    R_xlen_t n = XLENGTH(x);
    SEXP out = allocVector(REALSXP, n - 1);
    for (R_xlen_t i = 1; i < n; i++)
        REAL(out)[i - 1] = REAL(x)[i] - REAL(x)[i - 1];
    return out;
}"#,
    tests: &[
        r#"SEXP constant(void)
{
    const char *fields[] = {"a", "b", ""};
    SEXP out = mkNamed(VECSXP, fields);
    SET_VECTOR_ELT(out, 2, R_NilValue); //~ error: index 2, length 2
    return out;
}
SEXP last(SEXP x) { return ScalarInteger(INTEGER_ELT(x, XLENGTH(x))); } //~ error
SEXP backwards(SEXP x)
{
    int i = LENGTH(x), sum = 0;
    while (i > 0) sum += INTEGER(x)[i--]; //~ warning: past its end
    return ScalarInteger(sum);
}
SEXP backwards_mended(SEXP x)
{
    int i = LENGTH(x), sum = 0;
    while (i > 0) sum += INTEGER(x)[--i];
    return ScalarInteger(sum);
}
SEXP lagged(SEXP x)
{
    double sum = 0, *values = REAL(x);
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) sum += values[i - 1]; //~ warning: before its start
    return ScalarReal(sum);
}
SEXP walked(SEXP x)
{
    int sum = 0;
    for (const int *p = INTEGER(x), *end = p + XLENGTH(x); p <= end; p++) sum += *p; //~ warning
    return ScalarInteger(sum);
}
SEXP walked_mended(SEXP x)
{
    int sum = 0;
    for (const int *p = INTEGER(x), *end = p + XLENGTH(x); p != end; p++) sum += *p;
    return ScalarInteger(sum);
}
SEXP searched(SEXP x)
{
    int i, n = LENGTH(x);
    for (i = 0; i < n; i++) if (INTEGER(x)[i] > 0) break;
    return i == n ? R_NilValue : ScalarInteger(INTEGER(x)[i]);
}"#,
        r#"static void ramp(double *out, int n) { for (int i = 0; i <= n; i++) out[i] = i / 2.0; } //~ warning
SEXP in_numerical_code(SEXP count) { SEXP out = allocVector(REALSXP, asInteger(count)); ramp(REAL(out), LENGTH(out)); return out; }
SEXP with_room(SEXP x) { SEXP out = allocVector(REALSXP, LENGTH(x) + 1); ramp(REAL(out), LENGTH(x)); return out; }
SEXP cleared(SEXP x)
{
    SEXP out = allocVector(INTSXP, XLENGTH(x));
    memset(INTEGER(out), 0, XLENGTH(x) * sizeof(double)); //~ error
    return out;
}
SEXP scratch(SEXP x)
{
    int n = LENGTH(x), *starts = (int *) R_alloc(n, sizeof(int));
    starts[n] = 0; //~ error: `starts`
    return R_NilValue;
}
SEXP chosen(SEXP x, SEXP at)
{
    int i = asInteger(at);
    if (i < 0 || i > LENGTH(x)) error("out of range");
    return ScalarReal(REAL(x)[i]); //~ warning
}
SEXP counted(SEXP codes, SEXP bins)
{
    int n = asInteger(bins);
    SEXP out = allocVector(INTSXP, n);
    memset(INTEGER(out), 0, n * sizeof(int));
    for (R_xlen_t i = 0; i < XLENGTH(codes); i++) {
        int code = INTEGER(codes)[i];
        if (code >= 1 && code <= n) INTEGER(out)[code]++; //~ warning
    }
    return out;
}
SEXP cells(SEXP x)
{
    int rows = nrows(x), columns = ncols(x);
    double sum = 0;
    for (int j = 1; j <= columns; j++)
        for (int i = 0; i < rows; i++) sum += REAL(x)[i + j * rows]; //~ warning
    return ScalarReal(sum);
}"#,
        r#"SEXP from_below(SEXP x, SEXP at)
{
    int i = asInteger(at);
    if (i >= LENGTH(x)) error("too large");
    return ScalarReal(REAL(x)[i]); //~ warning: before its start
}
SEXP gathered(SEXP x, SEXP at)
{
    SEXP out = allocVector(STRSXP, LENGTH(at));
    for (int i = 0; i < LENGTH(at); i++) SET_STRING_ELT(out, i, STRING_ELT(x, INTEGER(at)[i] - 1)); //~ note: that `at` holds
    return out;
}
SEXP gathered_mended(SEXP x, SEXP at)
{
    SEXP out = allocVector(STRSXP, LENGTH(at));
    for (int i = 0; i < LENGTH(at); i++)
        if (INTEGER(at)[i] < 1 || INTEGER(at)[i] > LENGTH(x)) error("out of range");
    for (int i = 0; i < LENGTH(at); i++) SET_STRING_ELT(out, i, STRING_ELT(x, INTEGER(at)[i] - 1));
    return out;
}
SEXP leading(SEXP x)
{
    const double *values = REAL(x);
    int i = 0;
    while (values[i] < 0) i++; //~ note: if no element ends the loop
    return ScalarInteger(i);
}
SEXP under_a_test_of_the_data(SEXP x)
{
    SEXP out = duplicate(x);
    double *values = REAL(out);
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        if (ISNAN(values[i])) values[i] = values[i + 1]; //~ note
    return out;
}"#,
    ],
    check: |subject| findings(subject, Fault::IndexOutOfRange, HELP),
};
