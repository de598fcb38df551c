#include <R.h>
#include <Rinternals.h>
#include <stdlib.h>

/* R passes a SEXP, not an int. */
SEXP pad(SEXP x, int length)
{
    return lengthgets(x, length);
}

/* Nothing frees the memory when R drops the handle. */
SEXP new_counter(void)
{
    int *count = calloc(1, sizeof(int));
    return R_MakeExternalPtr(count, R_NilValue, R_NilValue);
}
