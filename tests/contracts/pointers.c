/* Where external pointers come from, and how they are released. */
#include <R.h>
#include <Rinternals.h>
#include <stdlib.h>

typedef struct {
    int count;
} Counter;

typedef struct Tree Tree;
Tree *tree_new(void);
void tree_delete(Tree *tree);

static Counter shared;

static void free_counter(SEXP handle)
{
    free(R_ExternalPtrAddr(handle));
    R_ClearExternalPtr(handle);
}

static void free_numbers(SEXP handle)
{
    double *numbers = R_ExternalPtrAddr(handle);
    R_Free(numbers);
}

static void free_tree(SEXP handle)
{
    tree_delete(R_ExternalPtrAddr(handle));
}

static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (memory == NULL)
        error("out of memory");
    return memory;
}

static SEXP wrap(void *address, const char *tag, R_CFinalizer_t finalizer)
{
    SEXP handle = PROTECT(R_MakeExternalPtr(address, install(tag), R_NilValue));
    R_RegisterCFinalizerEx(handle, finalizer, TRUE);
    UNPROTECT(1);
    return handle;
}

// > makes pointer: Counter *, from calloc, tag counter, finalizer free_counter, freed with free
SEXP from_calloc(void)
{
    Counter *counter = calloc(1, sizeof(Counter));
    return wrap(counter, "counter", free_counter);
}

// > makes pointer: Counter *, from malloc, tag counter, finalizer free_counter, freed with free
SEXP from_a_wrapper(void)
{
    Counter *counter = allocate(sizeof(Counter));
    counter->count = 0;
    return wrap(counter, "counter", free_counter);
}

// > makes pointer: double *, from R_Calloc, tag numbers, finalizer free_numbers, freed with R_Free
SEXP from_r_calloc(void)
{
    double *numbers = R_Calloc(8, double);
    return wrap(numbers, "numbers", free_numbers);
}

// > makes pointer: Tree *, from tree_new, tag tree, finalizer free_tree, freed with tree_delete
SEXP from_a_library(void)
{
    Tree *tree = tree_new();
    return wrap(tree, "tree", free_tree);
}

// > makes pointer: from R_alloc
SEXP from_r_alloc(void)
{
    return R_MakeExternalPtr(R_alloc(8, 1), R_NilValue, R_NilValue);
}

// > makes pointer: from global
SEXP from_a_global(void)
{
    return R_MakeExternalPtr(&shared, R_NilValue, R_NilValue);
}

// > makes pointer: from stack
SEXP from_the_stack(void)
{
    int local = 0;
    return R_MakeExternalPtr(&local, R_NilValue, R_NilValue);
}

// > x: assumes double
// > requires typeof(x) == "double"
// > makes pointer: from R object, protects x
SEXP from_an_object(SEXP x)
{
    return R_MakeExternalPtr(REAL(x), R_NilValue, x);
}

// > makes pointer: from null
SEXP from_nothing(void)
{
    return R_MakeExternalPtr(NULL, R_NilValue, R_NilValue);
}

// > makes pointer: Counter *, from calloc, tag counter, finalizer free_counter, freed with free
SEXP filled_later(void)
{
    SEXP handle = PROTECT(wrap(NULL, "counter", free_counter));
    Counter *counter = calloc(1, sizeof(Counter));
    R_SetExternalPtrAddr(handle, counter);
    UNPROTECT(1);
    return handle;
}

// > handle: assumes externalptr
// > uses pointer handle: Counter *, tag counter
// > may mutate handle
SEXP count(SEXP handle)
{
    if (R_ExternalPtrTag(handle) != install("counter"))
        error("not a counter");
    Counter *counter = R_ExternalPtrAddr(handle);
    return ScalarInteger(++counter->count);
}

// > handle: assumes externalptr
// > uses pointer handle: double *
SEXP first_number(SEXP handle)
{
    double *numbers = R_ExternalPtrAddr(handle);
    return ScalarReal(numbers[0]);
}

// > handle: assumes externalptr
// > releases pointer handle: Counter *, freed with free
// > mutates handle
SEXP release(SEXP handle)
{
    Counter *counter = R_ExternalPtrAddr(handle);
    free(counter);
    R_ClearExternalPtr(handle);
    return R_NilValue;
}

// > handle: assumes externalptr
// > makes pointer handle: Tree *, from tree_new
// > uses pointer handle
// > mutates handle
SEXP refill(SEXP handle)
{
    Tree *tree = tree_new();
    R_SetExternalPtrAddr(handle, tree);
    return R_NilValue;
}

void tree_visit(Tree *tree, void (*visit)(void *node, SEXP nodes), SEXP nodes);

static void keep_node(void *node, SEXP nodes)
{
    SET_VECTOR_ELT(nodes, 0, R_MakeExternalPtr(node, install("node"), R_NilValue));
}

// > nodes: any
// > makes pointer: from caller, tag node
// > may mutate nodes
SEXP from_a_callback(SEXP nodes)
{
    tree_visit(NULL, keep_node, nodes);
    return R_NilValue;
}

static void *aligned(size_t bytes)
{
    unsigned char *block = allocate(bytes + 64);
    return block + (64 - (size_t) block % 64);
}

// > makes pointer: Counter *, from malloc, tag counter
SEXP from_an_aligned_block(void)
{
    Counter *counter = aligned(sizeof(Counter));
    return R_MakeExternalPtr(counter, install("counter"), R_NilValue);
}
