// For the build that runs: turns undefined behaviour into an R error, since no claim covers such a call.
// The builds that are analysed have none of this.

#include <R.h>
#include <Rinternals.h>

#define UNASSIGNED 0x5EED5EED
#define MAX_LENGTH 200
#define MAX_DEPTH 12
#define MAX_STEPS 20000

static int steps;

static void need(int holds, const char *fault) {
    if (!holds) Rf_error("undefined: %s", fault);
}

static void step(void) { need(++steps < MAX_STEPS, "it takes too long"); }

SEXP start_call(void) {
    steps = 0;
    return R_NilValue;
}

long long overflowed(long long a, long long b, char operation, char bits) {
    need(0, "signed overflow");
    return 0;
}

static R_xlen_t modest(R_xlen_t length) {
    need(length <= MAX_LENGTH, "it takes too much memory");
    return length;
}

static int is_cell(SEXP x) { return TYPEOF(x) == LISTSXP || TYPEOF(x) == LANGSXP; }

static SEXP cell(SEXP x) {
    need(is_cell(x) || x == R_NilValue, "no cons cell");
    return x;
}

// R shares its symbols, its primitives and its three logical scalars with all other code.
static SEXP writable(SEXP x) {
    int is_shared = x == Rf_ScalarLogical(0) || x == Rf_ScalarLogical(1) || x == Rf_ScalarLogical(NA_LOGICAL);
    need(!is_shared && x != R_NilValue && x != R_BaseEnv && !Rf_isSymbol(x) && !Rf_isPrimitive(x), "a constant is changed");
    return x;
}

static R_xlen_t inside(SEXP x, R_xlen_t i) {
    need(Rf_isVector(x) && i >= 0 && i < XLENGTH(x), "out of bounds");
    return i;
}

static SEXP unassigned(SEXP x) {
    for (R_xlen_t i = 0; i < Rf_xlength(x); i++) {
        if (TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP) INTEGER(x)[i] = UNASSIGNED;
        if (TYPEOF(x) == REALSXP) REAL(x)[i] = UNASSIGNED;
        if (TYPEOF(x) == CPLXSXP) COMPLEX(x)[i].r = COMPLEX(x)[i].i = UNASSIGNED;
    }
    return x;
}

static double assigned(double value) {
    need(value != UNASSIGNED, "a number is read before it is assigned");
    return value;
}

static SEXP first_assigned(SEXP x) {
    if (Rf_length(x) > 0 && (TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP)) assigned(INTEGER(x)[0]);
    if (Rf_length(x) > 0 && TYPEOF(x) == REALSXP) assigned(REAL(x)[0]);
    return x;
}

static int to_int(double value) {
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
    if (x == R_NilValue || TYPEOF(x) == CHARSXP) return;
    step();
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

static SEXP checked_array(SEXPTYPE type, SEXP dim) {
    need(TYPEOF(dim) == INTSXP && LENGTH(dim) > 0 && LENGTH(dim) < 5, "no extents");
    for (int axis = 0; axis < LENGTH(dim); axis++) need(INTEGER(dim)[axis] >= 0 && INTEGER(dim)[axis] < 9, "a bad extent");
    return unassigned(Rf_allocArray(type, dim));
}

static SEXP checked_attribute(SEXP x, SEXP name, SEXP value) {
    return Rf_setAttrib(x == R_NilValue ? x : writable(x), name, first_assigned(value));
}

static SEXP shrinkable(SEXP x, R_xlen_t length) {
    need(Rf_isVector(x) && !ALTREP(x) && length >= 0 && length <= XLENGTH(x), "a vector grows in place");
    return writable(x);
}

// R only warns that it can't coerce a symbol, where its later versions raise an error.
static SEXP checked_coercion(SEXP x, SEXPTYPE type) {
    SEXP coerced = Rf_coerceVector(x, type);
    need(!Rf_isSymbol(x) || coerced != R_NilValue, "a symbol can't be coerced");
    return coerced;
}

static SEXP checked_reading(SEXP x, SEXP name) {
    SEXP value = Rf_getAttrib(x, name);
    need(value != Rf_install("\001NULL\001"), "a slot that holds NULL is read as an attribute");
    return value;
}

// The analysis sees only its declaration. It changes all that it is handed.
SEXP out_of_view(SEXP x, int *number) {
    SEXP part = Rf_isVectorList(x) && XLENGTH(x) > 0 ? VECTOR_ELT(x, 0) : x;
    if (Rf_isVector(part)) Rf_setAttrib(writable(part), Rf_install("note"), Rf_ScalarReal(1));
    *number = 3;
    return part;
}

#define CELL_AT(data, x, i) (data(x)[inside(x, i)])
#define READ_INTEGER(x, i) ((int) assigned(CELL_AT(INTEGER, x, i)))
#define READ_REAL(x, i) assigned(CELL_AT(REAL, x, i))
#define WRITE_AT(data, x, i) CELL_AT(data, writable(x), i)

#define Rf_allocVector(type, n) unassigned(Rf_allocVector(type, modest(n)))
#define Rf_allocMatrix(type, n, m) unassigned(Rf_allocMatrix(type, modest(n), modest(m)))
#define Rf_alloc3DArray(type, n, m, k) unassigned(Rf_alloc3DArray(type, modest(n), modest(m), modest(k)))
#define Rf_allocArray checked_array
#define Rf_allocList(n) Rf_allocList(modest(n))
#define Rf_mkNamed(type, names) unassigned(Rf_mkNamed(type, names))
#define Rf_lengthgets(x, n) Rf_lengthgets(x, modest(n))
#define Rf_xlengthgets(x, n) Rf_xlengthgets(x, modest(n))
#define Rf_asInteger(x) ((int) assigned(Rf_asInteger(first_assigned(x))))
#define Rf_asLogical(x) ((int) assigned(Rf_asLogical(first_assigned(x))))
#define Rf_asReal(x) assigned(Rf_asReal(first_assigned(x)))
#define Rf_coerceVector checked_coercion
#define Rf_getAttrib checked_reading
#define Rf_setAttrib checked_attribute
#define Rf_copyMostAttrib(from, to) Rf_copyMostAttrib(from, writable(to))
#define DUPLICATE_ATTRIB(to, from) DUPLICATE_ATTRIB(writable(to), from)
#define SHALLOW_DUPLICATE_ATTRIB(to, from) SHALLOW_DUPLICATE_ATTRIB(writable(to), from)
#define R_do_slot_assign(x, name, value) R_do_slot_assign(writable(x), name, value)
#define SETLENGTH(x, n) SETLENGTH(shrinkable(x, n), n)
#define VECTOR_ELT(x, i) VECTOR_ELT(x, inside(x, i))
#define STRING_ELT(x, i) STRING_ELT(x, inside(x, i))
#define SET_VECTOR_ELT(x, i, value) SET_VECTOR_ELT(x, inside(x, i), value)
#define SET_STRING_ELT(x, i, value) SET_STRING_ELT(x, inside(x, i), value)
#define CAR(x) CAR(cell(x))
#define CDR(x) CDR(cell(x))
#define TAG(x) TAG(cell(x))
#define CADR(x) CADR(cell(x))
#define SETCAR(x, value) SETCAR(cell(x), value)
#define SETCDR(x, value) SETCDR(cell(x), value)
#define SETCADR(x, value) SETCADR(cell(x), value)
#define SET_TAG(x, value) SET_TAG(writable(cell(x)), value)
