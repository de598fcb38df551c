#ifndef SOUNDING_H
#define SOUNDING_H

#include <R.h>
#include <Rinternals.h>

#define ZONE_COUNT 2

typedef enum { WANT_DEPTH = 1, WANT_POSITION } Wanted;

SEXP tally(SEXP n, SEXP prob);
SEXP summarise(SEXP depths);
SEXP deepest(SEXP depths, SEXP what);
SEXP classify(SEXP depths, SEXP limit);
SEXP rescale(SEXP args);
void smooth3(double *depths, int *n, double *out);

#endif
