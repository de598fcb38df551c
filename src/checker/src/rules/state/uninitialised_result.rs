use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "clear the vector after `allocVector()`, or write every element on every path";

pub const RULE: Rule = Rule {
    name: "uninitialised-result",
    set: Set::State,
    summary: "elements of a new vector that are read or returned before they are written",
    docs: "\
`allocVector()` clears lists and character vectors, but leaves numbers as it finds them in memory. That is often zero
in a new R session, so tests pass.

It is an error where an element is read before any is written. It is a warning where an ordinary input leaves an element
of the result unwritten, and a note where that takes arguments that don't fit each other.",
    faulty: "\
SEXP roots(SEXP x)
{
    SEXP out = allocVector(INTSXP, XLENGTH(x));
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        if (INTEGER(x)[i] >= 0) INTEGER(out)[i] = INTEGER(x)[i] / 2; //~ warning: left unwritten
    return out;
}",
    mended: "\
SEXP roots(SEXP x)
{
    SEXP out = allocVector(INTSXP, XLENGTH(x));
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        INTEGER(out)[i] = INTEGER(x)[i] >= 0 ? INTEGER(x)[i] / 2 : NA_INTEGER;
    return out;
}",
    tests: &[
        "\
static void add_rows(double *sums, const double *cells, int rows, int columns)
{
    for (int j = 0; j < columns; j++)
        for (int i = 0; i < rows; i++) sums[i] += cells[i + j * rows]; //~ error: read before
}
SEXP row_sums(SEXP x) { SEXP out = allocVector(REALSXP, nrows(x)); add_rows(REAL(out), REAL(x), nrows(x), ncols(x)); return out; }
SEXP row_sums_mended(SEXP x)
{
    SEXP out = allocVector(REALSXP, nrows(x));
    memset(REAL(out), 0, nrows(x) * sizeof(double));
    add_rows(REAL(out), REAL(x), nrows(x), ncols(x));
    return out;
}
SEXP bytes_for_elements(SEXP x)
{
    SEXP out = allocVector(REALSXP, XLENGTH(x)); //~ warning: never written
    memset(REAL(out), 0, XLENGTH(x));
    return out;
}
SEXP from_the_second(SEXP x)
{
    SEXP out = allocVector(REALSXP, XLENGTH(x)); //~ warning: index 0
    for (R_xlen_t i = 1; i < XLENGTH(x); i++) SET_REAL_ELT(out, i, REAL(x)[i - 1]);
    return out;
}
SEXP field_forgotten(void)
{
    SEXP list = PROTECT(allocVector(VECSXP, 1)), range = allocVector(INTSXP, 2); //~ warning: index 1
    SET_VECTOR_ELT(list, 0, range);
    INTEGER(range)[0] = 1;
    UNPROTECT(1);
    return list;
}
SEXP no_diagonal(SEXP x)
{
    int n = LENGTH(x);
    SEXP out = allocMatrix(REALSXP, n, n); //~ warning
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) REAL(out)[i + j * n] = REAL(out)[j + i * n] = REAL(x)[i] - REAL(x)[j];
    return out;
}
SEXP skips_missing(SEXP x)
{
    SEXP out = allocVector(REALSXP, XLENGTH(x));
    double *in = REAL(x), *halves = REAL(out);
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) {
        if (ISNAN(in[i])) continue;
        halves[i] = in[i] / 2; //~ warning
    }
    return out;
}
SEXP both_ways(SEXP x)
{
    SEXP out = allocVector(REALSXP, XLENGTH(x));
    double *in = REAL(x), *halves = REAL(out);
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) {
        if (ISNAN(in[i])) { halves[i] = NA_REAL; continue; }
        halves[i] = in[i] / 2;
    }
    return out;
}",
        "\
static SEXP positives(SEXP x, int cuts)
{
    R_xlen_t kept = 0;
    SEXP out = allocVector(REALSXP, XLENGTH(x));
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        if (REAL(x)[i] > 0) REAL(out)[kept++] = REAL(x)[i]; //~ warning
    return cuts ? xlengthgets(out, kept) : out;
}
SEXP uncut(SEXP x) { return positives(x, 0); }
SEXP marked(SEXP at, SEXP size)
{
    SEXP out = allocVector(LGLSXP, asInteger(size));
    for (int i = 0; i < LENGTH(at); i++) LOGICAL(out)[INTEGER(at)[i]] = TRUE; //~ warning: doesn't name
    return out;
}
SEXP inverted(SEXP order)
{
    SEXP out = allocVector(INTSXP, LENGTH(order));
    for (int i = 0; i < LENGTH(order); i++) INTEGER(out)[INTEGER(order)[i]] = i;
    return out;
}
SEXP cut(SEXP x)
{
    R_xlen_t kept = 0;
    SEXP out = allocVector(REALSXP, XLENGTH(x));
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        if (REAL(x)[i] > 0) REAL(out)[kept++] = REAL(x)[i];
    return xlengthgets(out, kept);
}",
    ],
    check: |subject| findings(subject, Fault::UninitialisedResult, HELP),
};
