/* Copies of vectors that end where unreadable memory starts, so that an access past the end kills R on the spot.
   Valgrind can't see that of a small vector, which R keeps in a pool. The copies last as long as their fork. */
#include <Rinternals.h>
#include <R_ext/Rdynload.h>
#include <R_ext/Altrep.h>
#include <string.h>
#include <sys/mman.h>

/* The first is a whole number of pages. */
enum { FENCE_BYTES = 1 << 16, DEEPEST_LIST = 3 };

static struct kind {
    int type;
    size_t element_bytes;
    R_altrep_class_t (*make_class)(const char *, const char *, DllInfo *);
    R_altrep_class_t class;
} kinds[] = {
    {LGLSXP, sizeof(int), R_make_altlogical_class, {0}},
    {INTSXP, sizeof(int), R_make_altinteger_class, {0}},
    {REALSXP, sizeof(double), R_make_altreal_class, {0}},
    {CPLXSXP, sizeof(Rcomplex), R_make_altcomplex_class, {0}},
    {RAWSXP, sizeof(Rbyte), R_make_altraw_class, {0}},
};
static struct kind *const kinds_end = kinds + sizeof kinds / sizeof *kinds;

static R_xlen_t length_of(SEXP copy)
{
    return XLENGTH(R_altrep_data2(copy));
}

static void *data_of(SEXP copy, Rboolean writable)
{
    (void) writable;
    return R_ExternalPtrAddr(R_altrep_data1(copy));
}

static SEXP fenced_vector(SEXP x, const struct kind *kind)
{
    size_t bytes = XLENGTH(x) * kind->element_bytes, room = (bytes / FENCE_BYTES + 1) * FENCE_BYTES;
    char *block = mmap(NULL, room + FENCE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (block == MAP_FAILED || mprotect(block, room, PROT_READ | PROT_WRITE) != 0) return x;
    char *data = block + room - bytes;
    if (bytes > 0) memcpy(data, DATAPTR_RO(x), bytes);
    SEXP address = PROTECT(R_MakeExternalPtr(data, R_NilValue, R_NilValue));
    SEXP copy = PROTECT(R_new_altrep(kind->class, address, x));
    SHALLOW_DUPLICATE_ATTRIB(copy, x);
    UNPROTECT(2);
    return copy;
}

static SEXP fenced_within(SEXP x, int depth)
{
    for (struct kind *kind = kinds; kind < kinds_end; kind++) {
        if (TYPEOF(x) == kind->type) return fenced_vector(x, kind);
    }
    if (TYPEOF(x) != VECSXP || depth == 0) return x;
    SEXP copy = PROTECT(shallow_duplicate(x));
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) SET_VECTOR_ELT(copy, i, fenced_within(VECTOR_ELT(x, i), depth - 1));
    UNPROTECT(1);
    return copy;
}

SEXP fenced(SEXP arguments)
{
    return fenced_within(arguments, DEEPEST_LIST);
}

void R_init_sextantjobs(DllInfo *dll)
{
    for (struct kind *kind = kinds; kind < kinds_end; kind++) {
        kind->class = kind->make_class(type2char(kind->type), "sextantjobs", dll);
        R_set_altrep_Length_method(kind->class, length_of);
        R_set_altvec_Dataptr_method(kind->class, data_of);
    }
}
