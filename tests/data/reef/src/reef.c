#include <Rinternals.h>
#include <R_ext/Rdynload.h>
#include <stdlib.h>

SEXP every(SEXP x, SEXP by)
{
    return allocVector(RAWSXP, LENGTH(x) / asInteger(by));
}

SEXP pick(SEXP x, SEXP at)
{
    double sum = 0;
    for (int i = 0; i < LENGTH(at); i++) sum += REAL(x)[INTEGER(at)[i]];
    return ScalarReal(sum);
}

SEXP pair(SEXP n)
{
    SEXP first = ScalarInteger(asInteger(n) + 1);
    SEXP both = PROTECT(allocVector(VECSXP, 2));
    SET_VECTOR_ELT(both, 1, ScalarInteger(7));
    SET_VECTOR_ELT(both, 0, first);
    UNPROTECT(1);
    return both;
}

SEXP doubled(SEXP n)
{
    SEXP result = PROTECT(ScalarInteger(2 * asInteger(n)));
    return result;
}

SEXP flagged(SEXP flag)
{
    return ScalarLogical(LOGICAL(flag)[0] > 0);
}

SEXP twice(SEXP n)
{
    volatile int *cell = malloc(sizeof(int));
    if (!cell) error("no memory");
    *cell = asInteger(n);
    free((void *) cell);
    return ScalarInteger(2 * *cell);
}

#define ROUTINE(name, count) {#name, (DL_FUNC) name, count}
static const R_CallMethodDef routines[] = {
    ROUTINE(every, 2), ROUTINE(pick, 2), ROUTINE(pair, 1), ROUTINE(doubled, 1), ROUTINE(flagged, 1), ROUTINE(twice, 1),
    {NULL, NULL, 0}
};

void R_init_reef(DllInfo *dll)
{
    R_registerRoutines(dll, NULL, routines, NULL, NULL);
    R_useDynamicSymbols(dll, FALSE);
}
