SEXP children(SEXP x)
{
    SEXP out = PROTECT(allocVector(VECSXP, 2)), first = allocVector(REALSXP, 1);
    SET_VECTOR_ELT(out, 0, first);
    SEXP second = SET_VECTOR_ELT(out, 1, allocVector(INTSXP, 1)), dim = getAttrib(x, R_DimSymbol), symbol = install("a");
    SEXP element = VECTOR_ELT(x, 0), yes = ScalarLogical(1);
    setAttrib(out, symbol, allocVector(INTSXP, 1));
    REAL(first)[0] = INTEGER(second)[0] = LENGTH(dim) + LENGTH(element) + LENGTH(yes);
    UNPROTECT(1);
    return out;
}

SEXP protected_by_the_callee(SEXP x)
{
    SEXP out = duplicate(x);
    setAttrib(out, R_ClassSymbol, x);
    copyMostAttrib(x, out);
    return coerceVector(out, REALSXP); //~ note: does so only for an S4 object
}

SEXP under_one_flag(SEXP x, SEXP flag)
{
    int wants = asLogical(flag);
    SEXP extra = R_NilValue;
    if (wants) extra = allocVector(INTSXP, 1);
    if (wants) PROTECT(extra);
    SEXP out = PROTECT(allocVector(VECSXP, 1));
    if (extra != R_NilValue) SET_VECTOR_ELT(out, 0, extra);
    UNPROTECT(wants ? 2 : 1);
    return out;
}

SEXP only_if_new(SEXP x)
{
    SEXP numbers = coerceVector(x, REALSXP);
    if (numbers != x) PROTECT(numbers);
    SEXP out = allocVector(REALSXP, 1);
    REAL(out)[0] = REAL(numbers)[0];
    if (numbers != x) UNPROTECT(1);
    return out;
}

SEXP of_the_type_already(SEXP x)
{
    if (TYPEOF(x) != REALSXP) error("no");
    SEXP same = coerceVector(x, REALSXP), out = allocVector(REALSXP, 1);
    REAL(out)[0] = REAL(same)[0];
    return out;
}

SEXP chained(SEXP n)
{
    PROTECT_INDEX slot;
    SEXP list = R_NilValue;
    PROTECT_WITH_INDEX(list, &slot);
    for (int i = 0; i < asInteger(n); i++) REPROTECT(list = cons(ScalarInteger(i), list), slot);
    UNPROTECT(1);
    return list;
}

SEXP preserved(SEXP x)
{
    SEXP out = duplicate(x);
    R_PreserveObject(out);
    R_alloc(1, 1);
    R_ReleaseObject(out);
    return out;
}

SEXP part_protected(SEXP call, SEXP env)
{
    SEXP first = PROTECT(VECTOR_ELT(eval(call, env), 0)), out = allocVector(VECSXP, 1);
    SET_VECTOR_ELT(out, 0, first);
    UNPROTECT(1);
    return out;
}

SEXP new_each_round(SEXP x)
{
    for (int i = 0; i < LENGTH(x); i++) {
        SEXP text = mkChar("a");
        SET_STRING_ELT(x, i, text);
    }
    return x;
}

static SEXP value_of(SEXP x, SEXP env) { return eval(x, env); }
SEXP forced(SEXP x, SEXP env)
{
    if (TYPEOF(x) != PROMSXP) return x;
    SEXP value = value_of(x, env);
    R_alloc(1, 1); //~ note: if no variable or promise holds
    return value;
}

typedef struct { SEXP shelter; int count; } sheltered;
static sheltered *new_sheltered(void)
{
    SEXP shelter = allocVector(RAWSXP, sizeof(sheltered));
    sheltered *it = (sheltered *) RAW(shelter);
    it->shelter = shelter;
    return it;
}
SEXP through_its_shelter(void)
{
    sheltered *it = new_sheltered();
    PROTECT(it->shelter);
    R_alloc(1, 1);
    it->count = 1;
    UNPROTECT(1);
    return R_NilValue;
}

static void stop_with(SEXP call) { eval(call, R_BaseEnv); }
SEXP raised_in_r(SEXP x, SEXP call) { SEXP out = duplicate(x); if (isNull(x)) stop_with(call); return out; }

SEXP first_round_differs(SEXP x)
{
    SEXP out = NULL;
    int is_first = 0, held = 0;
    for (int i = 0; i < LENGTH(x); i++) {
        PROTECT(duplicate(x));
        if (out == NULL) { out = PROTECT(duplicate(x)); held++; is_first = 1; }
        int is_copied = isNull(VECTOR_ELT(x, i));
        if (is_copied) PROTECT(duplicate(x));
        R_CheckStack();
        if (is_copied) UNPROTECT(1);
        if (is_first) { held++; is_first = 0; } else UNPROTECT(1);
    }
    UNPROTECT(held);
    return out ? out : x;
}
