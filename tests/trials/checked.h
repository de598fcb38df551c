// For the C that runs: sends R's API through the tests of checks.h.

#include "checks.h"

#define R_gc checked_collection
#define CELL_AT(data, x, i) (data(x)[inside(x, i)])
#define READ_INTEGER(x, i) ((int) assigned(CELL_AT(INTEGER, x, i)))
#define READ_REAL(x, i) assigned(CELL_AT(REAL, x, i))
#define WRITE_AT(data, x, i) CELL_AT(data, writable_object(x), i)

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
#define Rf_setAttrib checked_attribute
#define Rf_copyMostAttrib(from, to) Rf_copyMostAttrib(from, writable_object(to))
#define DUPLICATE_ATTRIB(to, from) DUPLICATE_ATTRIB(writable_object(to), from)
#define SHALLOW_DUPLICATE_ATTRIB(to, from) SHALLOW_DUPLICATE_ATTRIB(writable_object(to), from)
#define R_do_slot_assign(x, name, value) R_do_slot_assign(writable_object(x), name, value)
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
#define SET_TAG(x, value) SET_TAG(writable_object(cell(x)), value)
