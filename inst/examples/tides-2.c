/* The next version of tides-1.c. */
#include <Rinternals.h>

SEXP heights(SEXP hours)
{
    SEXP result = allocVector(REALSXP, XLENGTH(hours));
    for (R_xlen_t i = 0; i < XLENGTH(hours); i++)
        REAL(result)[i] = 2 + REAL(hours)[i] / 6;
    return result;
}

SEXP latest(SEXP levels)
{
    R_xlen_t n = XLENGTH(levels);
    return n > 0 ? ScalarReal(REAL(levels)[n - 1]) : R_NilValue;
}

SEXP rise(SEXP levels)
{
    if (XLENGTH(levels) < 3)
        error("too few levels");
    return ScalarReal(REAL(levels)[XLENGTH(levels) - 1] - REAL(levels)[0]);
}

SEXP datum(void)
{
    return mkString("chart datum");
}
