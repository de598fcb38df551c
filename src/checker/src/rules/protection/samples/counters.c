SEXP counted(SEXP x, SEXP y)
{
    int held = 0;
    if (!isReal(x)) { x = PROTECT(coerceVector(x, REALSXP)); held++; }
    for (int i = 0; i < 3; i++)
        if (isString(VECTOR_ELT(y, i))) { PROTECT(duplicate(y)); held++; }
    if (held > 0) UNPROTECT(held);
    return y;
}

SEXP not_counted(SEXP x, SEXP y)
{
    int held = 0;
    if (!isReal(x)) { PROTECT(coerceVector(x, REALSXP)); held++; }
    if (!isReal(y)) PROTECT(coerceVector(y, REALSXP));
    UNPROTECT(held);
    return y; //~ warning: 1 object still protected
}

SEXP out_of_a_loop(SEXP x)
{
    for (int i = 0; i < 3; i++) {
        PROTECT(duplicate(x));
        if (isNull(VECTOR_ELT(x, i))) continue;
        UNPROTECT(1);
    }
    return x; //~ warning: still protected
}

SEXP by_the_index(SEXP x, SEXP times)
{
    int n = asInteger(times);
    for (int i = 1; i <= n; i++) { PROTECT(x); PROTECT(x); }
    UNPROTECT(n);
    while (n > 0) { UNPROTECT(1); n--; }
    return x;
}

SEXP under_tests(SEXP x, SEXP flag)
{
    SEXP names = R_NilValue;
    if (LOGICAL(flag)[0]) PROTECT(x);
    if (TYPEOF(x) == VECSXP) names = PROTECT(allocVector(STRSXP, 1));
    if (!isNull(names)) UNPROTECT(1);
    if (LOGICAL(flag)[0]) UNPROTECT(1);
    return x;
}

SEXP one_too_many(SEXP x)
{
    PROTECT(x);
    UNPROTECT(2); //~ warning: 1 object more than it has protected
    return x;
}

SEXP for_a_while(SEXP x)
{
    UNPROTECT(1); //~ warning: so far
    return PROTECT(x);
}

SEXP by_pointer(SEXP x, SEXP y) { PROTECT(x); PROTECT(y); UNPROTECT_PTR(x); UNPROTECT(1); return x; }
SEXP to_an_error(SEXP x) { PROTECT(x); if (isNull(x)) error("no"); UNPROTECT(1); return x; }
SEXP unfollowed(SEXP x, SEXP n) { PROTECT(x); UNPROTECT(asInteger(n)); return x; } //~ note: is unchecked

SEXP if_converted(SEXP given)
{
    SEXP x = given;
    if (TYPEOF(x) != REALSXP) x = PROTECT(coerceVector(given, REALSXP));
    R_CheckStack();
    if (x != given) UNPROTECT(1);
    return given;
}

SEXP by_a_letter(SEXP x, const char *kind)
{
    switch (kind[0]) {
    case 'n': R_CheckStack(); break;
    case 'l': PROTECT(x); break;
    default: error("no");
    }
    UNPROTECT(kind[0] == 'n' ? 0 : 1);
    return x;
}

SEXP in_the_first_round(SEXP x)
{
    for (int i = 0; i < 5; i++)
        if (i == 0) PROTECT(x);
    UNPROTECT(1);
    return x;
}

SEXP under_other_tests(SEXP x, SEXP y)
{
    if (isMatrix(x)) PROTECT(x);
    if (isArray(y)) UNPROTECT(1);
    return x; //~ note: is unchecked
}

SEXP gone_already(SEXP x)
{
    PROTECT(x);
    SEXP copy = PROTECT(duplicate(x));
    UNPROTECT(1);
    UNPROTECT_PTR(copy); //~ warning: no longer on the protection stack
    return x;
}
