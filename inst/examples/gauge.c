/* A tide gauge, to show contracts: related lengths, an external pointer and a .C routine. */
#include <R.h>
#include <Rinternals.h>
#include <string.h>

typedef struct {
    double level;
} Gauge;

static void finalize(SEXP handle)
{
    Gauge *gauge = R_ExternalPtrAddr(handle);
    R_Free(gauge);
    R_ClearExternalPtr(handle);
}

SEXP gauge_open(SEXP level)
{
    double start = asReal(level);
    Gauge *gauge = R_Calloc(1, Gauge);
    gauge->level = start;
    SEXP handle = PROTECT(R_MakeExternalPtr(gauge, install("gauge"), R_NilValue));
    R_RegisterCFinalizer(handle, finalize);
    UNPROTECT(1);
    return handle;
}

SEXP gauge_read(SEXP handle)
{
    Gauge *gauge = R_ExternalPtrAddr(handle);
    if (gauge == NULL)
        error("the gauge is closed");
    return ScalarReal(gauge->level);
}

SEXP gauge_close(SEXP handle)
{
    finalize(handle);
    return R_NilValue;
}

/* The tides come as pairs of high and low water. */
SEXP clearance(SEXP depths, SEXP tides, SEXP unit)
{
    if (!isReal(depths))
        error("'depths' must be double");
    double scale = strcmp(CHAR(STRING_ELT(unit, 0)), "feet") == 0 ? 3.28 : 1;
    SEXP result = PROTECT(allocVector(REALSXP, XLENGTH(depths)));
    for (R_xlen_t i = 0; i < XLENGTH(depths); i++)
        REAL(result)[i] = scale * (REAL(depths)[i] + REAL(tides)[2 * i]);
    UNPROTECT(1);
    return result;
}

void accumulate(double *rises, int *n, double *levels)
{
    double level = 0;
    for (int i = 0; i < *n; i++)
        levels[i] = level += rises[i];
}
