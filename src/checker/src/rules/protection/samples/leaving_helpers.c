static SEXP held_copy(SEXP x) { return PROTECT(duplicate(x)); } //~ note: its callers allow for that
SEXP makes_up(SEXP x) { held_copy(x); UNPROTECT(1); return x; }
SEXP forgets(SEXP x) { held_copy(x); return x; } //~ warning: `forgets` returns with 1 object

static void careless(SEXP x)
{
    PROTECT(x);
    if (isNull(x))
        return; //~ warning: `careless` returns with 1 object
    UNPROTECT(1);
}
SEXP innocent(SEXP x) { for (int i = 0; i < LENGTH(x); i++) careless(VECTOR_ELT(x, i)); return x; }

static SEXP as_real(SEXP x, int *held)
{
    if (!isReal(x)) { x = PROTECT(coerceVector(x, REALSXP)); ++*held; }
    return x; //~ note: its callers allow for that
}
SEXP through_a_pointer(SEXP x)
{
    int held = 0;
    for (int i = 0; i < 3; i++) as_real(VECTOR_ELT(x, i), &held);
    if (isNull(x)) return x; //~ warning: may return with objects still protected
    UNPROTECT(held);
    return x;
}

static int how_many(SEXP x) { if (isNull(x)) return 0; PROTECT(x); return 1; } //~ note: its callers allow for that
SEXP through_the_result(SEXP x, SEXP y) { int held = how_many(x); held += how_many(y); UNPROTECT(held); return x; }

static int all_held;
static void count(void) { all_held++; }
static void drop_all(void) { UNPROTECT(all_held); all_held = 0; }
SEXP through_a_global(SEXP x) { PROTECT(x); count(); PROTECT(x); count(); drop_all(); return x; }

static int depth_of(SEXP x)
{
    PROTECT(x);
    if (!isNewList(x) || LENGTH(x) == 0)
        return 0; //~ warning: `depth_of` returns with 1 object
    int depth = 1 + depth_of(VECTOR_ELT(x, 0));
    UNPROTECT(1);
    return depth;
}
SEXP recursive(SEXP x) { return ScalarInteger(depth_of(x)); }

static void dips(SEXP x)
{
    UNPROTECT(1); //~ warning: so far
    PROTECT(duplicate(x));
}
SEXP loses_its_own(SEXP x) { SEXP copy = PROTECT(duplicate(x)); dips(x); UNPROTECT(1); return copy; }
