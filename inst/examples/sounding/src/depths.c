#include "sounding.h"

static int position_of_deepest(SEXP depths)
{
    if (LENGTH(depths) == 0)
        error("there are no soundings");
    int best = 0;
    for (int i = 1; i < LENGTH(depths); i++)
        if (REAL(depths)[i] > REAL(depths)[best])
            best = i;
    return best;
}

SEXP deepest(SEXP depths, SEXP what)
{
    int best = position_of_deepest(depths);
    switch (asInteger(what)) {
    case WANT_DEPTH:
        return ScalarReal(REAL(depths)[best]);
    case WANT_POSITION:
        return ScalarInteger(best + 1);
    default:
        error("'what' must be 1 or 2");
    }
}

SEXP summarise(SEXP depths)
{
    const char *names[] = {"deepest", "clearance", ""};
    double most = REAL(depths)[position_of_deepest(depths)];
    SEXP result = PROTECT(mkNamed(VECSXP, names));
    SET_VECTOR_ELT(result, 0, ScalarReal(most));
    SEXP clearance = SET_VECTOR_ELT(result, 1, allocVector(REALSXP, LENGTH(depths)));
    for (int i = 0; i < LENGTH(depths); i++)
        REAL(clearance)[i] = most - REAL(depths)[i];
    UNPROTECT(1);
    return result;
}

SEXP classify(SEXP depths, SEXP limit)
{
    double edge = asReal(limit);
    SEXP zones = PROTECT(allocVector(INTSXP, XLENGTH(depths)));
    for (R_xlen_t i = 0; i < XLENGTH(depths); i++)
        INTEGER(zones)[i] = REAL(depths)[i] < edge ? 1 : 2;

    SEXP levels = PROTECT(allocVector(STRSXP, ZONE_COUNT));
    SET_STRING_ELT(levels, 0, mkChar("shallow"));
    SET_STRING_ELT(levels, 1, mkChar("deep"));
    setAttrib(zones, R_LevelsSymbol, levels);
    setAttrib(zones, R_ClassSymbol, PROTECT(mkString("factor")));
    UNPROTECT(3);
    return zones;
}

SEXP rescale(SEXP args)
{
    SEXP depths = CADR(args), factor = CADDR(args);
    SEXP scaled = PROTECT(allocVector(REALSXP, xlength(depths)));
    const double *from = REAL(PROTECT(coerceVector(depths, REALSXP)));
    for (R_xlen_t i = 0; i < XLENGTH(scaled); i++)
        REAL(scaled)[i] = from[i] * asReal(factor);
    UNPROTECT(2);
    return scaled;
}

void smooth3(double *depths, int *n, double *out)
{
    for (int i = 0; i < *n; i++)
        out[i] = i == 0 || i == *n - 1 ? depths[i] : (depths[i - 1] + depths[i] + depths[i + 1]) / 3;
}
