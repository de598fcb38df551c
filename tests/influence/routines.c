// A comment such as `loop: a b` lists all the inputs of the decision on its line; `?f` is an unknown one.
#include <R.h>
#include <Rinternals.h>
#include <R_ext/Rdynload.h>
#include <stdarg.h>
#include <string.h>

static int verbosity;
static SEXP label;

static int first_of(int count, ...)
{
    va_list rest;
    va_start(rest, count);
    int first = va_arg(rest, int); // branch:
    va_end(rest);
    return first;
}

static SEXP vectors(SEXP x, SEXP y, SEXP n)
{
    if (!isReal(x)) error("not double"); // branch: x
    SEXP result = PROTECT(allocVector(REALSXP, asInteger(n)));
    REAL(result)[0] = asReal(y);
    for (int i = 0; i < LENGTH(result); i++) Rprintf("."); // loop: n
    if (REAL(result)[0] > 0) Rprintf("positive"); // branch: y
    SEXP list = PROTECT(allocVector(VECSXP, 2));
    SET_VECTOR_ELT(list, 0, x);
    SET_VECTOR_ELT(list, 1, y);
    for (int i = 0; i < length(VECTOR_ELT(list, 1)); i++) Rprintf("."); // loop: y
    if (!strcmp(CHAR(asChar(y)), "all")) Rprintf("all"); // branch: y
    if (getAttrib(x, label) != R_NilValue) Rprintf("labelled"); // branch: x
    if (first_of(1, asInteger(y))) Rprintf("first"); // branch: y
    UNPROTECT(2);
    return result;
}

static SEXP state(SEXP call, SEXP env, SEXP level)
{
    if (verbosity) Rprintf("loud"); // branch: ?verbosity
    verbosity = asInteger(level);
    if (asLogical(eval(call, env))) Rprintf("true"); // branch: call env ?eval()
    while (unif_rand() < 0.5) Rprintf("again"); // loop: ?unif_rand()
    return R_NilValue;
}

static SEXP listed(SEXP args)
{
    args = CDR(args);
    SEXP x = CAR(args);
    int times = asInteger(CADR(args));
    for (int i = 0; i < times; i++) Rprintf("."); // loop: times
    if (isNull(x)) Rprintf("null"); // branch: x
    for (SEXP rest = CDDR(args); rest != R_NilValue; rest = CDR(rest)) Rprintf("more"); // loop: args
    return x;
}

static void clip(double *x, int *n, double *top)
{
    for (int i = 0; i < *n; i++) // loop: n
        if (x[i] > *top) x[i] = *top; // branch: n top x
}

void R_init_routines(DllInfo *library)
{
    static const R_CMethodDef plain[] = {{"clip", (DL_FUNC) clip, 3}, {0}};
    static const R_CallMethodDef calls[] = {{"vectors", (DL_FUNC) vectors, 3}, {"state", (DL_FUNC) state, 3}, {0}};
    static const R_ExternalMethodDef externals[] = {{"listed", (DL_FUNC) listed, -1}, {0}};
    R_registerRoutines(library, plain, calls, NULL, externals);
    label = install("label");
}
