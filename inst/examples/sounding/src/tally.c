#include "sounding.h"

/* Draws n rounds of hits and misses, with one row for each probability. */
SEXP tally(SEXP n, SEXP prob)
{
    int rounds = asInteger(n);
    if (rounds == NA_INTEGER || rounds < 0)
        error("'n' must be a count");
    prob = PROTECT(coerceVector(prob, REALSXP));
    int sites = length(prob);
    SEXP hits = PROTECT(allocMatrix(INTSXP, sites, rounds));

    GetRNGstate();
    for (R_xlen_t i = 0; i < XLENGTH(hits); i++)
        INTEGER(hits)[i] = unif_rand() < REAL(prob)[i % sites];
    PutRNGstate();
    UNPROTECT(2);
    return hits;
}
