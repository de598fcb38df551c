// The tests that checks.h declares. They are a library of their own, which R loads before the trial routines.

#include <math.h>
#include <stdarg.h>

#include "checks.h"

#define UNASSIGNED 0x5EED5EED
#define MAX_DEPTH 12
#define MAX_STEPS 400
#define MAX_PARTS 20000
#define MAX_COLLECTIONS 3

static int steps, parts, collections, is_undefined;

// The routine may catch the error, so the fault is noted too.
void need(int holds, const char *fault) {
    if (holds) return;
    is_undefined = 1;
    Rf_error("undefined: %s", fault);
}

void count_step(void) { need(++steps < MAX_STEPS, "it takes too long"); }

SEXP start_routine(void) {
    collections = 0;
    return R_NilValue;
}

SEXP start_call(void) {
    steps = parts = is_undefined = 0;
    GetRNGstate();
    return R_NilValue;
}

// Whether the call was defined. Afterwards .Random.seed has the generator's own state.
SEXP end_call(void) {
    PutRNGstate();
    return Rf_ScalarLogical(!is_undefined);
}

// What -fsanitize=signed-integer-overflow calls.
#define ON_OVERFLOW(operation) void __ubsan_handle_##operation##_overflow(void *place, void *a, void *b) { need(0, "signed overflow"); }
ON_OVERFLOW(add)
ON_OVERFLOW(sub)
ON_OVERFLOW(mul)
ON_OVERFLOW(divrem)
void __ubsan_handle_negate_overflow(void *place, void *a) { need(0, "signed overflow"); }

void checked_collection(void) {
    need(++collections <= MAX_COLLECTIONS, "it takes too long");
    R_gc();
}

int known_ints(const int *cells, R_xlen_t count) {
    for (R_xlen_t i = 0; i < count; i++) assigned(cells[i]);
    return 1;
}

// So that a search for a small byte finds the start of a cell.
int small_ints(const int *cells, R_xlen_t count) {
    for (R_xlen_t i = 0; i < count; i++) need(cells[i] >= 0 && cells[i] < 256, "a cell is written out of line");
    return 1;
}

int known_reals(const double *cells, R_xlen_t count) {
    for (R_xlen_t i = 0; i < count; i++) need(isfinite(assigned(cells[i])), "a sort is given NaN");
    return 1;
}

R_xlen_t modest(R_xlen_t length) {
    need(length <= MAX_LENGTH, "it takes too much memory");
    return length;
}

static int is_cell(SEXP x) { return TYPEOF(x) == LISTSXP || TYPEOF(x) == LANGSXP; }

SEXP cell(SEXP x) {
    need(is_cell(x) || x == R_NilValue, "no cons cell");
    return x;
}

// R shares its symbols, its primitives and its three logical scalars with all other code.
SEXP writable_object(SEXP x) {
    int is_shared = x == Rf_ScalarLogical(0) || x == Rf_ScalarLogical(1) || x == Rf_ScalarLogical(NA_LOGICAL);
    need(!is_shared && x != R_NilValue && x != R_BaseEnv && !Rf_isSymbol(x) && !Rf_isPrimitive(x), "a constant is changed");
    return x;
}

R_xlen_t inside(SEXP x, R_xlen_t i) {
    need(Rf_isVector(x) && i >= 0 && i < XLENGTH(x), "out of bounds");
    return i;
}

SEXP unassigned(SEXP x) {
    for (R_xlen_t i = 0; i < Rf_xlength(x); i++) {
        if (TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP) INTEGER(x)[i] = UNASSIGNED;
        if (TYPEOF(x) == REALSXP) REAL(x)[i] = UNASSIGNED;
        if (TYPEOF(x) == CPLXSXP) COMPLEX(x)[i].r = COMPLEX(x)[i].i = UNASSIGNED;
    }
    return x;
}

double assigned(double value) {
    need(value != UNASSIGNED, "a number is read before it is assigned");
    return value;
}

SEXP first_assigned(SEXP x) {
    if (Rf_length(x) > 0 && (TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP)) assigned(INTEGER(x)[0]);
    if (Rf_length(x) > 0 && TYPEOF(x) == REALSXP) assigned(REAL(x)[0]);
    return x;
}

int to_int(double value) {
    need(value > -2147483648.0 && value < 2147483648.0, "a double doesn't fit in an int");
    return value;
}

static int fits_extents(SEXP dim, R_xlen_t length, SEXP dimnames) {
    double cells = 1;
    if (TYPEOF(dim) != INTSXP || LENGTH(dim) == 0) return 0;
    if (dimnames != R_NilValue && (TYPEOF(dimnames) != VECSXP || LENGTH(dimnames) != LENGTH(dim))) return 0;
    for (int axis = 0; axis < LENGTH(dim); axis++) {
        SEXP labels = dimnames == R_NilValue ? dimnames : VECTOR_ELT(dimnames, axis);
        if (labels != R_NilValue && (!Rf_isString(labels) || LENGTH(labels) != INTEGER(dim)[axis])) return 0;
        if (INTEGER(dim)[axis] < 0) return 0;
        cells *= INTEGER(dim)[axis];
    }
    return cells == length;
}

// R takes it for granted that no object holds itself, and that the special attributes fit their owner.
static void well_formed(SEXP x, int depth) {
    static const char *names[] = {"names", "dimnames", "dim", "class", "levels", "row.names", "tsp", "comment", "unit", "note"};
    if (x == NULL || x == R_NilValue || TYPEOF(x) == CHARSXP) return;
    need(++parts < MAX_PARTS, "it takes too long");
    need(depth < MAX_DEPTH, "an object holds itself");
    if (is_cell(x)) {
        well_formed(CAR(x), depth + 1);
        well_formed(cell(CDR(x)), depth + 1);
        need(TAG(x) == R_NilValue || Rf_isSymbol(TAG(x)), "a tag is no symbol");
    }
    for (R_xlen_t i = 0; Rf_isVectorList(x) && i < XLENGTH(x); i++) well_formed(VECTOR_ELT(x, i), depth + 1);
    SEXP dim = Rf_getAttrib(x, R_DimSymbol), dimnames = Rf_getAttrib(x, R_DimNamesSymbol);
    need(dim == R_NilValue ? dimnames == R_NilValue : fits_extents(dim, Rf_xlength(x), dimnames), "dim doesn't fit");
    for (int i = 0; i < 10; i++) {
        SEXP value = PROTECT(Rf_getAttrib(x, Rf_install(names[i])));
        need(i > 0 || value == R_NilValue || (Rf_isString(value) && XLENGTH(value) == Rf_xlength(x)), "names don't fit");
        modest(Rf_xlength(value));
        well_formed(value, depth + 1);
        UNPROTECT(1);
    }
}

void all_well_formed(int count, ...) {
    va_list objects;
    va_start(objects, count);
    while (count-- > 0) well_formed(va_arg(objects, SEXP), 0);
    va_end(objects);
}

SEXP checked_array(SEXPTYPE type, SEXP dim) {
    need(TYPEOF(dim) == INTSXP && LENGTH(dim) > 0 && LENGTH(dim) < 5, "no extents");
    for (int axis = 0; axis < LENGTH(dim); axis++) need(INTEGER(dim)[axis] >= 0 && INTEGER(dim)[axis] < 9, "a bad extent");
    return unassigned(Rf_allocArray(type, dim));
}

SEXP checked_attribute(SEXP x, SEXP name, SEXP value) {
    return Rf_setAttrib(x == R_NilValue ? x : writable_object(x), name, first_assigned(value));
}

SEXP shrinkable(SEXP x, R_xlen_t length) {
    need(Rf_isVector(x) && !ALTREP(x) && length >= 0 && length <= XLENGTH(x), "a vector grows in place");
    return writable_object(x);
}

// R only warns that it can't coerce a symbol, where its later versions raise an error.
SEXP checked_coercion(SEXP x, SEXPTYPE type) {
    SEXP coerced = Rf_coerceVector(x, type);
    need(!Rf_isSymbol(x) || coerced != R_NilValue, "a symbol can't be coerced");
    return coerced;
}

// The analysis sees only its declaration. It changes all that it is handed.
SEXP out_of_view(SEXP x, int *number) {
    SEXP part = Rf_isVectorList(x) && XLENGTH(x) > 0 ? VECTOR_ELT(x, 0) : x;
    if (Rf_isVector(part)) Rf_setAttrib(writable_object(part), Rf_install("note"), Rf_ScalarReal(1));
    *number = 3;
    return part;
}
