SEXP through_data(SEXP x)
{
    double *values = REAL(coerceVector(x, REALSXP));
    SEXP out = allocVector(REALSXP, 1); //~ warning: `SEXP held = PROTECT(coerceVector(x, REALSXP));`
    REAL(out)[0] = values[0];
    return out;
}

SEXP through_element(SEXP call, SEXP env)
{
    const char *text = CHAR(STRING_ELT(eval(call, env), 0));
    char *copy = R_alloc(100, 1); //~ warning: the result of eval()
    strncpy(copy, text, 99);
    return R_NilValue;
}

SEXP assigned_over(SEXP x)
{
    SEXP out = PROTECT(allocVector(STRSXP, 4));
    out = lengthgets(out, 2);
    SET_STRING_ELT(out, 0, mkChar("a")); //~ warning: PROTECT_WITH_INDEX
    UNPROTECT(1);
    return out;
}

SEXP regrown(SEXP n)
{
    PROTECT_INDEX slot;
    SEXP out = allocVector(VECSXP, 1);
    PROTECT_WITH_INDEX(out, &slot);
    for (int i = 1; i < INTEGER(n)[0]; i++) {
        out = lengthgets(out, i + 1);
        SET_VECTOR_ELT(out, i, ScalarReal(i)); //~ warning: `REPROTECT(out = lengthgets(out, i + 1), slot);`
    }
    UNPROTECT(1);
    return out;
}

SEXP replaced(SEXP x)
{
    PROTECT_INDEX slot;
    SEXP out = duplicate(x);
    PROTECT_WITH_INDEX(out, &slot);
    int *old = INTEGER(out);
    REPROTECT(out = allocVector(VECSXP, 1), slot);
    SET_VECTOR_ELT(out, 0, allocVector(INTSXP, 1)); //~ warning: REPROTECT
    INTEGER(VECTOR_ELT(out, 0))[0] = old[0];
    UNPROTECT(1);
    return out;
}

SEXP released_early(void)
{
    GetRNGstate();
    SEXP out = PROTECT(ScalarReal(unif_rand()));
    UNPROTECT(1);
    PutRNGstate(); //~ warning: (`UNPROTECT(1);`) ends its protection
    return out;
}

SEXP released_by_counter(SEXP x)
{
    int held = 0;
    if (!isReal(x)) { x = PROTECT(coerceVector(x, REALSXP)); held++; }
    UNPROTECT(held);
    warning("converted"); //~ warning: `x`
    return x;
}

SEXP evaluated(SEXP f, SEXP env) { return eval(lang1(f), env); } //~ warning: passed unprotected to eval()

SEXP child_alone(SEXP x)
{
    SEXP list = PROTECT(allocVector(VECSXP, 1)), child = allocVector(REALSXP, 1);
    SET_VECTOR_ELT(list, 0, child);
    UNPROTECT(1);
    SEXP out = allocVector(REALSXP, 1); //~ warning: `list`
    REAL(out)[0] = REAL(child)[0];
    return out;
}

SEXP in_a_struct(SEXP x)
{
    struct { SEXP first, second; } both[2];
    both[1].first = duplicate(x);
    both[1].second = duplicate(x); //~ warning
    return cons(both[1].first, both[1].second);
}

SEXP names_of(SEXP x)
{
    SEXP names = getAttrib(x, R_NamesSymbol);
    SEXP out = PROTECT(allocVector(VECSXP, 1)); //~ note: only for the names of a pairlist
    SET_VECTOR_ELT(out, 0, names);
    UNPROTECT(1);
    return out;
}

SEXP row_names_of(SEXP x)
{
    SEXP names = getAttrib(x, R_RowNamesSymbol);
    SEXP out = PROTECT(allocVector(VECSXP, 1)); //~ warning: `names`
    SET_VECTOR_ELT(out, 0, names);
    UNPROTECT(1);
    return out;
}

SEXP printed(SEXP x)
{
    SEXP out = duplicate(x);
    Rprintf("done\n"); //~ note: while output is captured
    return out;
}

SEXP tail_of_a_dummy(SEXP x)
{
    SEXP head = PROTECT(cons(R_NilValue, R_NilValue)), tail = head;
    for (int i = 0; i < 3; i++) { SETCDR(tail, cons(x, R_NilValue)); tail = CDR(tail); }
    SEXP out = CDR(head);
    UNPROTECT(1);
    PROTECT(out);
    R_alloc(1, 1);
    UNPROTECT(1);
    R_alloc(1, 1); //~ warning: `head`
    return out;
}

SEXP converted(SEXP call, SEXP env) { return asChar(eval(call, env)); } //~ note: for an argument that is no string

SEXP filled_with_warnings(SEXP x)
{
    SEXP out = allocVector(REALSXP, 2);
    double *values = REAL(out);
    for (int i = 0; i < 2; i++) values[i] = asReal(x); //~ note: only if it warns
    return out;
}

SEXP moved_down(SEXP x)
{
    PROTECT(x);
    SEXP lower = PROTECT(duplicate(x)), upper = PROTECT(duplicate(x));
    UNPROTECT_PTR(lower);
    R_alloc(1, 1);
    UNPROTECT(1);
    PROTECT(x);
    R_alloc(1, 1); //~ warning: `upper`
    UNPROTECT(2);
    return upper;
}
