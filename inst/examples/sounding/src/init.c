#include "sounding.h"
#include <R_ext/Rdynload.h>

#define ROUTINE(name, arity) {#name, (DL_FUNC) &name, arity}

static const R_CallMethodDef calls[] = {
    ROUTINE(tally, 2), ROUTINE(summarise, 1), ROUTINE(deepest, 2), ROUTINE(classify, 2), {NULL, NULL, 0}};
static const R_ExternalMethodDef externals[] = {ROUTINE(rescale, 2), {NULL, NULL, 0}};
static const R_CMethodDef plain[] = {ROUTINE(smooth3, 3), {NULL, NULL, 0}};

void R_init_sounding(DllInfo *dll)
{
    R_registerRoutines(dll, plain, calls, NULL, externals);
    R_useDynamicSymbols(dll, FALSE);
}
