// Tests for the build that runs. They turn undefined behaviour into an R error, since no claim covers such a call.
// The builds that are analysed have none of this.

#include <R.h>
#include <Rinternals.h>

#define MAX_LENGTH 200

#ifdef __cplusplus
extern "C" {
#endif

void need(int holds, const char *fault);
void count_step(void);
void all_well_formed(int count, ...);
void checked_collection(void);
int known_ints(const int *cells, R_xlen_t count);
int small_ints(const int *cells, R_xlen_t count);
int known_reals(const double *cells, R_xlen_t count);
int to_int(double value);
double assigned(double value);
R_xlen_t modest(R_xlen_t length);
R_xlen_t inside(SEXP x, R_xlen_t i);
SEXP cell(SEXP x);
SEXP writable_object(SEXP x);
SEXP unassigned(SEXP x);
SEXP first_assigned(SEXP x);
SEXP shrinkable(SEXP x, R_xlen_t length);
SEXP checked_array(SEXPTYPE type, SEXP dim);
SEXP checked_attribute(SEXP x, SEXP name, SEXP value);
SEXP checked_coercion(SEXP x, SEXPTYPE type);

#ifdef __cplusplus
}
#endif
