#include <Rinternals.h>

SEXP heights(SEXP times)
{
    SEXP result = allocVector(REALSXP, XLENGTH(times));
    for (R_xlen_t i = 0; i < XLENGTH(times); i++)
        REAL(result)[i] = 2 + REAL(times)[i] / 6;
    return result;
}

SEXP latest(SEXP levels)
{
    R_xlen_t n = XLENGTH(levels);
    return ScalarReal(n > 0 ? REAL(levels)[n - 1] : NA_REAL);
}

SEXP rise(SEXP levels)
{
    if (XLENGTH(levels) < 2)
        error("too few levels");
    return ScalarReal(REAL(levels)[XLENGTH(levels) - 1] - REAL(levels)[0]);
}
