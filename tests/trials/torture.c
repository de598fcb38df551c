// Runs trial routines while R's garbage collector is forced on them, and tells whether it found an object unreachable.

#include <Rinternals.h>
#include <limits.h>
#include <stdio.h>
#include <sys/time.h>

static int delay;
static SEXP watch, canary;
static int is_lost, has_collected;

// Setting it takes one allocation, which is added to the wait.
static void torture(int every, int first)
{
    SEXP gap = PROTECT(ScalarInteger(every)), wait = PROTECT(ScalarInteger(first + 1));
    SEXP call = PROTECT(lang4(install("gctorture2"), gap, wait, ScalarLogical(FALSE)));
    eval(PROTECT(lang2(install(".Internal"), call)), R_BaseEnv);
    UNPROTECT(4);
}

static void note_loss(SEXP key) { is_lost = 1; }
static void note_collection(SEXP key) { has_collected = 1; }

static SEXP weakly(SEXP key, R_CFinalizer_t finalizer)
{
    SEXP reference = R_MakeWeakRefC(R_BaseEnv, R_NilValue, finalizer, FALSE);
    // R takes only environments and pointers as keys, but its collector minds no type. A key outlives its loss.
    // SET_VECTOR_ELT would count a reference, and some functions would then take a copy.
    ((SEXP *) DATAPTR_RO(reference))[0] = key;
    return reference;
}

// One collection comes at the chosen allocation from here on. Earlier ones would age the object, and so hide its loss.
void start_watch(SEXP object)
{
    PROTECT(object);
    watch = weakly(object, note_loss);
    canary = weakly(PROTECT(allocVector(RAWSXP, 1)), note_collection);
    R_PreserveObject(watch);
    R_PreserveObject(canary);
    is_lost = has_collected = 0;
    torture(INT_MAX, delay);
    UNPROTECT(2);
}

void end_watch(void)
{
    R_RunPendingFinalizers();
    int was_lost = is_lost, had_collected = has_collected;
    torture(0, 0);
    R_RunWeakRefFinalizer(watch);
    R_RunWeakRefFinalizer(canary);
    is_lost = was_lost, has_collected = had_collected;
    R_ReleaseObject(canary);
    R_ReleaseObject(watch);
}

// A name that no symbol or string has yet.
const char *new_name(void)
{
    static char name[32];
    static int count;
    snprintf(name, sizeof name, "unheard_of_%d", ++count);
    return name;
}

static int stack_depth(void)
{
    PROTECT_INDEX index;
    PROTECT_WITH_INDEX(R_NilValue, &index);
    UNPROTECT(1);
    return index;
}

typedef SEXP (*routine)(SEXP);

// Whether a collection came, and whether the watched object was unreachable in it.
SEXP watched_call(SEXP address, SEXP given, SEXP allocation)
{
    delay = asInteger(allocation);
    ((routine) R_ExternalPtrAddrFn(address))(given);
    SEXP seen = allocVector(LGLSXP, 2);
    LOGICAL(seen)[0] = has_collected, LOGICAL(seen)[1] = is_lost;
    return seen;
}

// With a collection at the allocation `first`, and at each `every`th after it. There is none if `every` is 0.
SEXP tortured_call(SEXP address, SEXP given, SEXP every, SEXP first)
{
    enum { SLACK = 64, SECONDS = 3 };
    // A damaged heap may send R round in circles. The limit is on CPU time, so a busy machine doesn't trip it.
    setitimer(ITIMER_VIRTUAL, &(struct itimerval) {.it_value.tv_sec = SECONDS}, NULL);
    for (int i = 0; i < SLACK; i++) PROTECT(R_NilValue);
    int depth = stack_depth();
    torture(asInteger(every), asInteger(first));
    SEXP result = ((routine) R_ExternalPtrAddrFn(address))(given);
    if (stack_depth() != depth) error("stack imbalance");
    PROTECT(result);
    torture(0, 0);
    UNPROTECT(SLACK + 1);
    return result;
}
