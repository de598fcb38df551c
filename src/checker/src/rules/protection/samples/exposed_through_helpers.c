static SEXP made(int n) { SEXP out = PROTECT(allocVector(INTSXP, n)); UNPROTECT(1); return out; }
static void deep(void) { R_alloc(1, 1); }
static void shallow(void) { deep(); }
static void fails(int bad) { if (bad) error("%s", CHAR(mkChar("bad"))); }
static SEXP wraps(SEXP item) { SEXP out = allocVector(VECSXP, 1); SET_VECTOR_ELT(out, 0, item); return out; }
static SEXP guards(SEXP item) { PROTECT(item); SEXP out = wraps(item); UNPROTECT(1); return out; }
static SEXP reads_first(SEXP item) { return ScalarInteger(LENGTH(item)); }
static void fills(SEXP *into) { *into = made(1); }
static SEXP copied_if(SEXP x, int copies) { return copies ? duplicate(x) : x; }
static void keeps(SEXP list, SEXP item) { SET_VECTOR_ELT(list, 0, item); }

SEXP across_a_chain(void) { SEXP out = made(1); shallow(); return out; } //~ warning: while shallow() allocates
SEXP across_an_error(SEXP x) { SEXP out = made(1); fails(isNull(x)); return out; }
SEXP to_a_careless_helper(void) { return wraps(made(1)); } //~ warning: passed unprotected to wraps()
SEXP to_a_careful_helper(void) { return guards(made(1)); }
SEXP to_a_quick_helper(void) { return reads_first(made(1)); }
SEXP after_a_quick_helper(void) { SEXP out = made(1); reads_first(out); return out; } //~ warning: used afterwards
SEXP from_a_parameter(void) { SEXP out; fills(&out); shallow(); return out; } //~ warning: shallow()
SEXP not_copied(SEXP x) { SEXP out = copied_if(x, 0); shallow(); return out; }
SEXP copied(SEXP x) { SEXP out = copied_if(x, 1); shallow(); return out; } //~ warning: `out`
SEXP kept_by_a_helper(SEXP list) { SEXP item = made(1); keeps(list, item); shallow(); return item; }

static SEXP nested(int depth)
{
    if (depth == 0) return R_NilValue;
    SEXP left = nested(depth - 1);
    SEXP right = nested(depth - 1); //~ warning: `left`
    return cons(left, right);
}
SEXP tree(void) { return nested(3); }

#define MAYBE(i) SEXP v##i = x; if (INTEGER(flags)[i]) { v##i = PROTECT(duplicate(x)); held++; }
#define PUT(i) SET_VECTOR_ELT(out, i, v##i);
#define TWELVE(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11)
static SEXP under_many_names(SEXP x, SEXP flags)
{
    int held = 0;
    TWELVE(MAYBE)
    SEXP out = allocVector(VECSXP, 12);
    shallow(); //~ warning: `out`
    TWELVE(PUT)
    UNPROTECT(held);
    return out;
}
SEXP calls_it(SEXP x, SEXP flags) { return under_many_names(x, flags); }
